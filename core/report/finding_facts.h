#pragma once

#include <algorithm>

#include "core/report/finding_words.h"

namespace cltare {

/// For a figure from a file, which may be absurdly large.
inline std::int64_t as_count(double value) {
  return static_cast<std::int64_t>(std::min<double>(value, latest_time));
}

/// Takes each name and then its value. Empty text and an empty optional are values that aren't known.
inline FindingWords::Facts facts() {
  return {};
}
template <class Value>
FindingWords::Facts facts(std::string_view name, const Value& value, const auto&... more) {
  FindingWords::Facts all = facts(more...);
  FindingWords::Value& entry = all.emplace_front(name, nullptr).second;
  if constexpr (requires { value.has_value(); }) {
    if (value) entry = *value;
  } else if constexpr (std::is_convertible_v<Value, std::string_view>) {
    if (!value.empty()) entry = std::string(value);
  } else {
    entry = value;
  }
  return all;
}

}  // namespace cltare
