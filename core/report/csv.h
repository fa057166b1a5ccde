// Tables that a spreadsheet reads alike in every locale: no number has a decimal mark, and no text is a
// formula.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace cltare {

/// Takes a document piece by piece, so that none has to fit in memory.
using TextSink = std::function<void(std::string_view)>;

class CsvWriter {
 public:
  /// `has_unicode` adds the mark without which Excel takes UTF-8 for another encoding.
  CsvWriter(TextSink sink, char separator, bool has_unicode);

  CsvWriter& text(std::string_view value);
  CsvWriter& integer(std::int64_t value);
  /// To six decimals, as "1250000E-6".
  CsvWriter& decimal(double value);
  void end_row();

 private:
  CsvWriter& add(std::string_view cell);

  TextSink sink_;
  char separator_;
  std::string row_;
};

bool has_unicode(std::string_view text);

}  // namespace cltare
