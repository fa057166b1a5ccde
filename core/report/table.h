#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cltare {

/// A default report, with cltare's own messages around it, takes no more than this.
constexpr std::size_t lines_of_a_screen = 40;

using TableRow = std::vector<std::string>;

/// Lines of aligned columns, indented by two spaces. `alignment` has an 'l' or an 'r' for each column.
std::string format_table(const std::vector<TableRow>& rows, std::string_view alignment);

/// With a part cut out, if it has more characters than that. A figure is kept whole or not at all, and the
/// line of a place such as "heat.cpp:73" stays.
std::string shortened(std::string text, std::size_t characters);

/// Breaks a paragraph at spaces to fit a terminal, and indents each line but the first.
std::string wrapped(std::string_view paragraph, std::size_t indent = 0);

std::size_t lines_in(std::string_view text);

/// The line below a table that shows only some of its rows. Empty if it shows all.
std::string more_rows_line(std::size_t all, std::size_t shown);

}  // namespace cltare
