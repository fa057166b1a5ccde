#pragma once

#include "core/analysis/comparison.h"
#include "core/report/table.h"

namespace cltare {

/// The change in wall time and its largest cause, or why there is no comparison.
std::string headline(const Comparison& comparison);

/// The names of the columns, and then a row for each change.
std::vector<TableRow> change_rows(const Comparison& comparison);
constexpr std::string_view change_alignment = "llrrrrl";

std::string comparison_text(const Comparison& comparison);
/// `error` may be null.
std::string comparison_json(const Comparison& comparison, bool is_regression, const Error* error);

}  // namespace cltare
