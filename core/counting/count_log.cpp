#include "core/counting/count_log.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/counting/access_patterns.h"
#include "core/model/error.h"
#include "core/workload/capture/launch_shape.h"
#include "kernels/sources.h"

namespace cltare {
namespace {

constexpr std::size_t usual_log_slots = std::size_t{4} << 20;
constexpr std::size_t most_log_slots = 8 * usual_log_slots;
constexpr std::size_t least_counted_groups = 16;
constexpr std::size_t most_lines = 2000;
/// In the share of the work that idle work-items do, an access counts as that many statements.
constexpr double statements_per_access = 10;

/// Each slot's sum over the whole launch.
struct SlotTotals {
  std::vector<double> all;
  std::vector<double> of_idle_items;
  std::vector<double> of_warps;
};

SlotTotals total_slots(const CountLog& log, const RewrittenKernel& kernel) {
  const std::size_t slots = log.layout.row_slots;
  SlotTotals totals{std::vector<double>(slots), std::vector<double>(slots), std::vector<double>(slots)};
  const auto touches = [&](std::span<const std::uint64_t> row, bool local_memory) {
    return std::ranges::any_of(kernel.accesses, [&](const RewrittenKernel::Access& one) {
      return (one.counted.space == CountedAccess::Space::local) == local_memory && row[one.slot] > 0;
    });
  };
  for (std::size_t group = 0; group < log.layout.counted_groups(); ++group) {
    bool is_busy = false;
    bool shares = false;
    for (std::size_t item = 0; item < log.layout.group_items; ++item) {
      is_busy = is_busy || touches(log.row(group, item), false);
      shares = shares || touches(log.row(group, item), true);
    }
    std::vector<double> most_in_warp;
    for (std::size_t item = 0; item < log.layout.group_items; ++item) {
      if (item % warp_items == 0) most_in_warp.assign(slots, 0);
      const std::span row = log.row(group, item);
      const bool is_idle = shares ? !is_busy : !touches(row, false);
      for (std::size_t slot = 0; slot < slots; ++slot) {
        const double count = static_cast<double>(row[slot]) * log.layout.weight(group);
        totals.all[slot] += count;
        totals.of_idle_items[slot] += is_idle ? count : 0;
        totals.of_warps[slot] += std::max(count - most_in_warp[slot], 0.0);
        most_in_warp[slot] = std::max(most_in_warp[slot], count);
      }
    }
  }
  return totals;
}

class LineList {
 public:
  LineList(std::vector<CountedLine>& lines, const RewrittenKernel& kernel) : lines_(lines) {
    for (const auto& [first, last] : kernel.functions) {
      for (SourcePlace place = first; place.file == last.file && place <= last && lines.size() < most_lines;
           ++place.line)
        at(place);
    }
  }

  CountedLine& at(const SourcePlace& place) {
    const auto [entry, is_new] = positions_.try_emplace(place, lines_.size());
    if (is_new) lines_.push_back({place.file, place.line});
    return lines_[entry->second];
  }

  /// A line with several statements has run as often as the most frequent.
  CountedLine& ran(const SourcePlace& place, double count) {
    CountedLine& line = at(place);
    line.executions = std::max(line.executions.value_or(0), count);
    return line;
  }

 private:
  std::vector<CountedLine>& lines_;
  std::map<SourcePlace, std::size_t> positions_;
};

void add_idle_items(KernelCounts& counts, LineList& lines, const RewrittenKernel& kernel,
                    const SlotTotals& totals) {
  const auto work_of = [&](const std::vector<double>& sums) {
    double work = sums[0];
    for (const auto& one : kernel.statements) work += sums[one.slot];
    for (const auto& one : kernel.accesses)
      work += sums[one.slot] * (one.counted.space == CountedAccess::Space::local ? 1 : statements_per_access);
    return work;
  };
  counts.idle_items = totals.of_idle_items[0] / totals.all[0];
  counts.idle_work = work_of(totals.of_idle_items) / work_of(totals.all);
  const RewrittenKernel::Statement* guard = nullptr;
  for (const auto& one : kernel.statements) {
    if (one.is_guard && 2 * totals.of_idle_items[one.slot] > totals.of_idle_items[0]) guard = &one;
  }
  if (guard != nullptr) lines.at(guard->place).is_guard = true;
}

}  // namespace

LogLayout::LogLayout(const CapturedLaunch& launch, const RewrittenKernel& kernel, double share)
    : row_slots(kernel.row_slots) {
  Grid::Sides sides = LaunchShape(launch, {}).group();
  Grid::Sides groups{};
  for (std::size_t side = 0; side < sides.size(); ++side) {
    sides[side] = std::max<std::size_t>(sides[side], 1);
    groups[side] = (std::max<std::size_t>(launch.grid.global[side], 1) - 1) / sides[side] + 1;
    group_items *= sides[side];
    all_groups *= groups[side];
  }
  const std::size_t group_slots = group_items * row_slots;
  const auto wanted = static_cast<std::size_t>(static_cast<double>(all_groups) * std::min(share, 1.0));
  const std::size_t counted =
      std::min(std::max(std::min(wanted, usual_log_slots / group_slots), least_counted_groups),
               most_log_slots / group_slots);
  if (counted == 0)
    throw Failure(ErrorCode::build_failed, "one work-group's log would be larger than 256 MiB");
  span = (all_groups - 1) / counted + 1;
  prelude = fmt::format(
      "#define CLTARE_SIDES {}\n#define CLTARE_GROUPS {}\n#define CLTARE_OFFSETS {}\n#define CLTARE_SPAN {}\n"
      "#define CLTARE_ROW {}\n#define CLTARE_TURNS {}\n{}",
      fmt::join(sides, ", "), fmt::join(groups, ", "), fmt::join(launch.offset, ", "), span, row_slots,
      logged_turns, kernels::counting);
}

KernelCounts read_log(std::span<const std::uint64_t> slots, const LogLayout& layout,
                      const RewrittenKernel& kernel, const CapturedLaunch& launch) {
  const CountLog log{slots, layout};
  const SlotTotals totals = total_slots(log, kernel);
  if (totals.all[0] == 0) throw Failure(ErrorCode::wrong_result, "the rewritten kernel counted nothing");
  KernelCounts counts{.groups = static_cast<std::int64_t>(layout.all_groups),
                      .counted_groups = static_cast<std::int64_t>(layout.counted_groups()),
                      .group_items = static_cast<std::int64_t>(layout.group_items),
                      .declares_doubles = kernel.declares_doubles,
                      .uncounted_calls = kernel.uncounted_calls};
  LineList lines(counts.lines, kernel);
  for (const auto& one : kernel.statements) {
    double& in_warps = lines.ran(one.place, totals.all[one.slot]).warp_executions;
    in_warps = std::max(in_warps, totals.of_warps[one.slot]);
  }
  // These can lie on a statement's later lines.
  const auto line_of = [&](const auto& one) -> CountedLine& {
    return lines.at(one.place).executions ? lines.at(one.place) : lines.ran(one.place, totals.all[one.slot]);
  };
  for (const auto& one : kernel.operations) {
    CountedLine& line = line_of(one);
    line.flops += one.flops * totals.all[one.slot];
    line.double_flops += one.is_double ? one.flops * totals.all[one.slot] : 0;
    if (one.costly && totals.all[one.slot] > 0)
      line.costly.emplace_back(*one.costly).count *= totals.all[one.slot];
  }
  const AccessPatterns patterns = find_access_patterns(log, kernel, launch);
  for (std::size_t index = 0; index < kernel.accesses.size(); ++index) {
    if (patterns.accesses[index].count > 0)
      line_of(kernel.accesses[index]).accesses.push_back(patterns.accesses[index]);
  }
  counts.distinct_bytes = patterns.distinct_bytes;
  add_idle_items(counts, lines, kernel, totals);
  return counts;
}

}  // namespace cltare
