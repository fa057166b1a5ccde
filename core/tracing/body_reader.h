#pragma once

#include <string>

#include "core/io/pool_records.h"

namespace cltare {

/// Takes values out of a record's body. Past its end they are zero, since the program can overwrite the
/// pool.
class BodyReader {
 public:
  explicit BodyReader(std::span<const std::uint64_t> words) : words_(words) {}

  [[nodiscard]] bool is_empty() const { return words_.empty(); }

  template <class Value = std::uint64_t>
  Value take() {
    Value value{};
    if (words_.size() < pool::words_in<Value>) {
      words_ = {};
      return value;
    }
    std::memcpy(static_cast<void*>(&value), words_.data(), sizeof value);
    words_ = words_.subspan(pool::words_in<Value>);
    return value;
  }

  std::string take_text() {
    const std::size_t claimed = take();
    const std::size_t size = std::min(claimed, words_.size_bytes());
    std::string text(reinterpret_cast<const char*>(words_.data()), size);
    words_ = words_.subspan((size + 7) / 8);
    return text;
  }

 private:
  std::span<const std::uint64_t> words_;
};

}  // namespace cltare
