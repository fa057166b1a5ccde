// The tables of calls and of kernels, for the report and the window.
#pragma once

#include "core/analysis/budgets/totals.h"
#include "core/model/words.h"

namespace cltare {

/// Kernels have all but the last.
enum class TotalsColumn : std::uint8_t { name, device, count, total, first, median, p99, failures, waiting };
constexpr auto words_of(TotalsColumn /*tag*/) {
  return word_list("name", "device", "count", "total", "first", "median", "p99", "failures", "waiting");
}

constexpr bool is_text(TotalsColumn column) {
  return column == TotalsColumn::name || column == TotalsColumn::device;
}

/// Printable.
std::string cell_text(const std::vector<DeviceInfo>& devices, const Total& row, TotalsColumn column);

/// Text rises from A, and numbers fall from the largest.
void sort_totals(const std::vector<DeviceInfo>& devices, std::vector<Total>& totals, TotalsColumn column);

}  // namespace cltare
