// A rough lexer for OpenCL C, which needs no compiler.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cltare {

bool is_word_character(char one);

/// Spaces take the comments' place, so that all else stays where it is.
std::string without_comments(std::string_view source);

/// Words, and each other character but spaces.
std::vector<std::string> tokens_in(std::string_view text);

/// What follows `#name` on that line.
std::optional<std::string_view> directive(std::string_view line, std::string_view name);

}  // namespace cltare
