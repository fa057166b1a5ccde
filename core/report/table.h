#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cltare {

using TableRow = std::vector<std::string>;

/// Lines of aligned columns, indented by two spaces. `alignment` has an 'l' or an 'r' for each column.
std::string format_table(const std::vector<TableRow>& rows, std::string_view alignment);

/// With its end cut off, if it has more characters than that.
std::string shortened(std::string text, std::size_t characters);

/// Breaks a paragraph at spaces to fit a terminal, and indents each line but the first.
std::string wrapped(std::string_view paragraph, std::size_t indent = 0);

}  // namespace cltare
