#include "core/report/table.h"

#include <algorithm>

#include "core/model/text.h"

namespace cltare {
namespace {

std::size_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

constexpr std::string_view digits = "0123456789";

/// For text that has been cut, where a number near the end may lack digits or its unit.
std::string_view without_last_figure(std::string_view text) {
  constexpr std::size_t longest_unit = 4;
  while (true) {
    const std::size_t last = text.find_last_of(digits);
    if (last == std::string_view::npos) return text;
    const std::string_view rest = text.substr(last + 1);
    if (characters_in(rest) > longest_unit || rest.find(' ', 1) != std::string_view::npos) return text;
    text = text.substr(0, text.find_last_not_of("0123456789.,", last) + 1);
  }
}

}  // namespace

std::string format_table(const std::vector<TableRow>& rows, std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (const TableRow& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], characters_in(row[column]));
    }
  }
  std::string text;
  for (const TableRow& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - characters_in(row[column]), ' ');
      line += "  " + (alignment[column] == 'r' ? padding + row[column] : row[column] + padding);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string shortened(std::string text, std::size_t characters) {
  if (characters_in(text) <= characters) return text;
  const std::size_t colon = text.find_last_not_of(digits);
  const bool ends_with_line =
      colon < text.size() - 1 && text[colon] == ':' && text.size() - colon < characters;
  const std::string tail = ends_with_line ? text.substr(colon) : "";
  std::size_t end = 0;
  for (std::size_t count = tail.size(); (count += characters_in(text.substr(end, 1))) < characters;) ++end;
  text.resize(end);
  return std::string(without_last_figure(text)) + "…" + tail;
}

std::string wrapped(std::string_view paragraph, std::size_t indent) {
  constexpr std::size_t width = 100;
  std::string text;
  std::size_t column = indent;
  std::string_view previous;
  for (const std::string_view piece : split(paragraph, ' ')) {
    // A figure stays with its unit.
    const bool follows_figure = !previous.empty() && previous.back() >= '0' && previous.back() <= '9';
    if (!text.empty()) {
      const bool breaks = column + 1 + characters_in(piece) > width && !follows_figure;
      text += breaks ? "\n" + std::string(indent, ' ') : " ";
      column = breaks ? indent : column + 1;
    }
    text += piece;
    column += characters_in(piece);
    previous = piece;
  }
  return text + "\n";
}

std::size_t lines_in(std::string_view text) {
  return std::ranges::count(text, '\n');
}

std::string more_rows_line(std::size_t all, std::size_t shown) {
  return all > shown ? "  and " + std::to_string(all - shown) + " more, which --json lists\n" : "";
}

}  // namespace cltare
