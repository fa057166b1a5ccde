#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/analysis/findings/rules.h"
#include "core/model/text.h"

namespace cltare::rules {
namespace {

/// Launches in the comparison with the tuned kernel are in no budget.
bool is_timed(const Analysis& analysis, const PlacedCommand& launch) {
  const Step* step = step_at(analysis.steps, launch.enqueue.begin);
  return step != nullptr && is_measured(step->phase);
}

Interval enqueue_to_result(const PlacedCommand& launch) {
  return {launch.enqueue.begin, launch.at.end};
}

std::string first_beside_later(const Trace& trace, const DeviceAnalysis& device, const PlacedCommand& first) {
  Budget budget;
  budget.add(device.slices, enqueue_to_result(first), Category::host);
  const Nanos hidden = budget.inferred(Category::compile);
  std::string text =
      fmt::format("the first launch of {} took {} from enqueue to result = {} kernel + {} hidden compile",
                  printable(trace.name(first.record->name)), format_duration(budget.wall()),
                  format_duration(budget[Category::compute]), format_duration(hidden));
  const Nanos rest = budget.wall() - budget[Category::compute] - hidden;
  if (fraction(rest, budget.wall()) >= 0.005) text += " + " + format_duration(rest) + " other";

  std::vector<Nanos> later;
  for (const PlacedCommand& command : device.log.commands) {
    const bool is_alike =
        command.record->name == first.record->name && command.record->work_size == first.record->work_size;
    // One that was enqueued meanwhile waited for the same compile.
    if (is_alike && command.enqueue.begin >= first.at.end)
      later.push_back(enqueue_to_result(command).length());
  }
  return text + (later.empty() ? "" : "; later ones take " + format_duration(spread_of(later).median));
}

struct Compiles {
  std::optional<PlacedCommand> longest;
  std::int64_t count = 0;
  std::int64_t recompiles = 0;
};

Compiles count_compiles(const Analysis& analysis, const DeviceLog& log, bool reuses_kernels) {
  Compiles found;
  std::set<std::pair<NameId, std::uint32_t>> launched;
  for (const PlacedCommand& command : log.commands) {
    if (command.record->kind != CommandKind::kernel) continue;
    const bool is_new_kernel = launched.emplace(command.record->name, command.record->build).second;
    if (!command.compiled_at_launch() || !is_timed(analysis, command)) continue;
    ++found.count;
    if (!is_new_kernel || reuses_kernels) ++found.recompiles;
    if (!found.longest || enqueue_to_result(command).length() > enqueue_to_result(*found.longest).length())
      found.longest = command;
  }
  return found;
}

}  // namespace

void launch_time_compile(const Trace& trace, const Analysis& analysis, Findings& findings) {
  for (DeviceIndex index = 0; index < analysis.devices.size(); ++index) {
    const DeviceAnalysis& device = analysis.devices[index];
    const Budget& total = analysis.total.devices[index];
    const Nanos cost = total.inferred(Category::compile);
    // A warm run that built nothing uses kernels that an earlier one has launched.
    const bool reuses_kernels = trace.run->start == Start::warm && total[Category::compile] == cost;
    const auto [longest, compiles, recompiles] = count_compiles(analysis, device.log, reuses_kernels);
    if (!longest || cost == 0) continue;
    findings.push_back(
        {"launch-time-compile", Finding::Kind::first_run, cost,
         fmt::format("On {}, {}. The driver compiled at launch {}, {} in all, with {} for a new work size.",
                     label(trace.plan().shares[index].device), first_beside_later(trace, device, *longest),
                     compiles == 1 ? "once" : format_count(compiles, "time"), format_duration(cost),
                     format_count(recompiles, "recompile")),
         recompiles > 0
             ? "Fix the local size and pad the grid to it, so that a new size compiles nothing."
             : "Launch each kernel once before you time it, and keep the driver's cache between runs.",
         enqueue_to_result(*longest)});
  }
}

}  // namespace cltare::rules
