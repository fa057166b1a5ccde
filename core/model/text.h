// Small text helpers. None depends on the locale, which Qt changes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/time.h"

namespace cltare {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
std::string replaced(std::string text, std::string_view from, std::string_view to);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// What follows a path's last slash.
constexpr std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

struct ShellWord {
  std::string text;
  bool begins_quoted = false;  ///< Then a ~ or a < at its start is only that character.
};

// Both split at spaces, with quotes and backslashes as in a shell, and nothing expanded. They give none if a
// quote is left open.
std::optional<std::vector<ShellWord>> split_shell_words(std::string_view text);
std::optional<std::vector<std::string>> split_words(std::string_view text);

/// "a, b or c".
std::string list_of_choices(std::vector<std::string> choices);

/// Valid UTF-8 that cannot steer a terminal: control characters, direction overrides and broken bytes
/// become U+FFFD.
std::string printable(std::string_view text);
/// The same, but keeping line breaks and tabs.
std::string printable_lines(std::string_view text);
/// In single quotes, printable, and cut short if it is long.
std::string in_quotes(std::string_view text);

std::string format_fixed(double value, int decimals);
/// Three significant digits, or all whole digits if there are more: "1.23", "45.6", "7890".
std::string format_number(double value);
std::string format_duration(Nanos time);
/// A predicted time, rounded to the second digit of the `change` that leads to it.
std::string format_prediction(Nanos time, Nanos change);
std::string format_bytes(double bytes);
/// "37%" for 0.37. Only nothing reads "0%", and only everything "100%".
std::string format_percent(double share);

/// "2.35×".
std::string format_factor(double factor);

/// "once", "2 times".
std::string how_often(std::int64_t count);

/// "1 row", "2 rows".
std::string format_count(std::int64_t count, std::string_view noun);

}  // namespace cltare
