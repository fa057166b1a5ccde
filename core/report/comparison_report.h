#pragma once

#include "core/analysis/comparison/comparison.h"
#include "core/report/answer.h"
#include "core/report/table.h"

namespace cltare {

/// The change in wall time and its largest cause, or why there is no comparison.
std::string headline(const Comparison& comparison);

/// The counts that changed and the settings that differ, in one line.
std::string describe_differences(const Comparison& comparison);

/// Before, after, and the change. The comparison has changes.
std::vector<KeyFigure> key_figures(const Comparison& comparison);

/// For a gate whose limit the judged time has passed.
std::string describe_verdict(const Comparison& comparison, bool is_regression);

TableRow change_header();
TableRow change_row(const Change& change);
constexpr std::string_view change_alignment = "llrrrlrl";

/// Whether it is too small to be worth a row of its own.
bool is_trivial(const Comparison& comparison, const Change& change);
/// "12 changes under 1% of the wall time".
std::string describe_trivial(std::int64_t count);

std::string comparison_text(const Comparison& comparison);
/// `error` may be null.
std::string comparison_json(const Comparison& comparison, bool is_regression, const Error* error);

}  // namespace cltare
