#include "core/report/csv.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/text.h"

namespace cltare {

CsvWriter::CsvWriter(TextSink sink, char separator, bool has_unicode)
    : sink_(std::move(sink)), separator_(separator) {
  if (has_unicode) sink_("\xEF\xBB\xBF");
}

CsvWriter& CsvWriter::text(std::string_view value) {
  const std::string plain = (trimmed(value).find_first_of("=+-@") == 0 ? "'" : "") + printable(value);
  return add(plain.find_first_of(",;\"") == std::string::npos ? plain
                                                              : "\"" + replaced(plain, "\"", "\"\"") + "\"");
}

CsvWriter& CsvWriter::integer(std::int64_t value) {
  return add(std::to_string(value));
}

CsvWriter& CsvWriter::decimal(double value) {
  return add(fmt::format("{:.0f}E-6", value * 1e6));
}

CsvWriter& CsvWriter::add(std::string_view cell) {
  row_.append(cell) += separator_;
  return *this;
}

void CsvWriter::end_row() {
  row_.back() = '\n';
  sink_(row_);
  row_.clear();
}

bool has_unicode(std::string_view text) {
  return std::ranges::any_of(text, [](char byte) { return static_cast<unsigned char>(byte) > 127; });
}

}  // namespace cltare
