// The words for an enum's values. An enum takes part by declaring `words_of(Enum)`, in the enum's order.
// Files store the numbers, so new values go at the end.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace cltare {

template <class... Text>
constexpr auto word_list(Text... text) {
  return std::array<std::string_view, sizeof...(Text)>{text...};
}

/// A newer version's file can hold values that this one has no word for.
template <class Enum>
constexpr std::string_view word(Enum value) {
  const auto words = words_of(Enum{});
  const auto index = static_cast<std::size_t>(value);
  return index < words.size() ? words[index] : "unknown";
}

template <class Enum>
constexpr std::optional<Enum> from_word(std::string_view text) {
  const auto words = words_of(Enum{});
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (words[index] == text) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

}  // namespace cltare
