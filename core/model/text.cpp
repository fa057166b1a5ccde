#include "core/model/text.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

namespace cltare {
namespace {

struct CodePoint {
  char32_t value;
  std::size_t length;
};

std::optional<CodePoint> first_code_point(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return CodePoint{lead, 1};
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return std::nullopt;
  char32_t value = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return std::nullopt;
    value = (value << 6) | (next & 0x3F);
  }
  constexpr std::array<char32_t, 5> smallest_of_length{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = value >= 0xD800 && value <= 0xDFFF;
  if (value < smallest_of_length[length] || value > 0x10FFFF || surrogate) return std::nullopt;
  return CodePoint{value, length};
}

bool steers_display(char32_t value) {
  return value < 0x20 || (value >= 0x7F && value < 0xA0) || (value >= 0x2028 && value <= 0x202E) ||
         (value >= 0x2066 && value <= 0x2069);
}

std::string printable_except(std::string_view text, std::string_view kept) {
  std::string result;
  while (!text.empty()) {
    const auto point = first_code_point(text);
    const std::size_t length = point ? point->length : 1;
    const bool safe =
        (point && !steers_display(point->value)) || kept.find(text[0]) != std::string_view::npos;
    result += safe ? text.substr(0, length) : "\uFFFD";
    text.remove_prefix(length);
  }
  return result;
}

std::string in_best_unit(double value, double step, std::span<const char* const> units) {
  std::size_t unit = 0;
  for (; std::abs(value) >= step - 0.5 && unit + 1 < units.size(); ++unit) value /= step;
  return (unit == 0 ? format_fixed(value, 0) : format_number(value)) + " " + units[unit];
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks(" \t\r\n\0", 5);
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (const auto& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

std::optional<std::vector<ShellWord>> split_shell_words(std::string_view text) {
  std::vector<ShellWord> words;
  bool is_in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote == 0 && (letter == ' ' || letter == '\t')) {
      is_in_word = false;
      continue;
    }
    if (!is_in_word) words.push_back({"", letter == '"' || letter == '\'' || letter == '\\'});
    is_in_word = true;
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    const bool escapes =
        letter == '\\' && (quote == 0 ? next != '\0' : quote == '"' && (next == '"' || next == '\\'));
    if (escapes) {
      words.back().text += text[++at];
    } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back().text += letter;
    }
  }
  return quote == 0 ? std::optional(words) : std::nullopt;
}

std::optional<std::vector<std::string>> split_words(std::string_view text) {
  const auto words = split_shell_words(text);
  if (!words) return std::nullopt;
  std::vector<std::string> texts(words->size());
  std::ranges::transform(*words, texts.begin(), &ShellWord::text);
  return texts;
}

std::string list_of_choices(std::vector<std::string> choices) {
  if (choices.size() < 2) return join(choices, "");
  const std::string last = choices.back();
  choices.pop_back();
  return join(choices, ", ") + " or " + last;
}

std::string printable(std::string_view text) {
  return printable_except(text, "");
}

std::string printable_lines(std::string_view text) {
  return printable_except(text, "\n\t");
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 300;
  return "'" + printable(text.substr(0, longest)) + (text.size() > longest ? "…'" : "'");
}

std::string format_fixed(double value, int decimals) {
  std::array<char, 400> digits{};  // The largest double has 309 whole digits.
  const auto written = std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, decimals);
  return {digits.data(), written.ptr};
}

std::string format_number(double value) {
  const double size = std::abs(value);
  if (size >= 99.95 || size == 0) return format_fixed(value, 0);
  if (size >= 9.995) return format_fixed(value, 1);
  int decimals = 2;
  for (double scaled = size; scaled < 0.9995 && decimals < 20; scaled *= 10) ++decimals;
  return format_fixed(value, decimals);
}

std::string format_duration(Nanos time) {
  constexpr std::array units{"ns", "µs", "ms", "s"};
  return in_best_unit(static_cast<double>(time), 1000, units);
}

std::string format_prediction(Nanos time, Nanos change) {
  Nanos step = 1;
  while (std::min(change, time) / step >= 100) step *= 10;
  const std::string text = format_duration((time + step / 2) / step * step);
  const std::size_t space = text.find(' ');
  std::string number = text.substr(0, space);
  // Zeros after the point would claim the digits that were rounded away.
  while (number.find('.') != std::string::npos && (number.back() == '0' || number.back() == '.'))
    number.pop_back();
  return number + text.substr(space);
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  return in_best_unit(bytes, 1024, units);
}

std::string format_factor(double factor) {
  return format_number(factor) + "×";
}

std::string format_percent(double share) {
  if (share > 0 && share < 0.005) return "<1%";
  if (share < 1 && share >= 0.995) return ">99%";
  return format_fixed(share * 100, 0) + "%";
}

std::string how_often(std::int64_t count) {
  return count == 1 ? "once" : format_count(count, "time");
}

std::string format_count(std::int64_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

}  // namespace cltare
