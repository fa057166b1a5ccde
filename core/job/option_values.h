// Reads one option's value. The parsers throw a Failure that names the value and what is allowed.
#pragma once

#include "core/model/error.h"
#include "core/model/plan.h"
#include "core/model/text.h"

namespace cltare {

/// Kernels index with `int`, and pad each side.
constexpr std::int64_t largest_side = std::int64_t{1} << 30;

/// The one form of message for a value that a user may not give.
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

std::uint32_t parse_count(std::string_view option, std::string_view text, std::uint32_t least,
                          std::uint32_t most);
/// 0 for "all".
std::uint32_t parse_cores(std::string_view text);
std::int64_t parse_launch_number(std::string_view text);

/// Kernel::file for anything that looks like a path.
Kernel parse_kernel(std::string_view text);

/// Whole numbers with an x between them. It doesn't throw, but gives nothing if one is out of range.
std::vector<std::int64_t> parse_sides(std::string_view text);
Shape parse_size(std::string_view text);

Nanos parse_seconds(std::string_view option, std::string_view text, double least = 0.1);

/// A number from 0 up, with or without %.
double parse_percent(std::string_view option, std::string_view text);

bool is_auto(const std::optional<std::string>& split);
/// The percentages of a split as they are written, however many devices there are.
std::vector<double> parse_percents(std::string_view text);
/// One percentage for each device.
std::vector<double> parse_split(std::string_view text, std::size_t device_count);

}  // namespace cltare
