// The one form of message for a value that a user may not give.
#pragma once

#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {

[[noreturn]] inline void reject_option(std::string_view option, std::string_view value,
                                       const std::string& allowed) {
  throw Failure(ErrorCode::bad_argument,
                "The " + std::string(option) + " " + in_quotes(value) + " is not allowed: " + allowed + ".");
}

/// In any letter case.
template <class Enum>
Enum parse_word(std::string_view option, std::string_view text) {
  if (const auto value = from_word<Enum>(lower_case(trimmed(text)))) return *value;
  const auto words = words_of(Enum{});
  reject_option(option, text, "use " + list_of_choices({words.begin(), words.end()}));
}

}  // namespace cltare
