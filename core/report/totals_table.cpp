#include "core/report/totals_table.h"

#include <algorithm>

#include "core/model/short_name.h"
#include "core/model/text.h"

namespace cltare {
namespace {

using enum TotalsColumn;

/// Below 0 where it is not known.
std::int64_t number_of(const Total& row, TotalsColumn column) {
  const Durations time = row.time.value_or(Durations{-1, -1, -1, -1});
  switch (column) {
    case count: return row.count;
    case total: return time.total;
    case first: return time.first;
    case median: return time.median;
    case p99: return time.tail;
    case failures: return row.failed;
    default: return row.waiting;
  }
}

}  // namespace

std::string cell_text(const std::vector<DeviceInfo>& devices, const Total& row, TotalsColumn column) {
  if (column == name) return printable(row.name);
  if (column == device) return row.device < devices.size() ? short_name(devices[row.device], devices) : "";
  const std::int64_t number = number_of(row, column);
  if (column == count) return std::to_string(number);
  if (number < 0 || (number == 0 && column >= failures)) return "-";
  return column == failures ? std::to_string(number) : format_duration(number);
}

void sort_totals(const std::vector<DeviceInfo>& devices, std::vector<Total>& totals, TotalsColumn column) {
  if (is_text(column)) {
    std::ranges::stable_sort(totals, {}, [&](const Total& row) { return cell_text(devices, row, column); });
  } else {
    std::ranges::stable_sort(totals, std::greater{},
                             [&](const Total& row) { return number_of(row, column); });
  }
}

}  // namespace cltare
