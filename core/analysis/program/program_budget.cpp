#include "core/analysis/program/program_budget.h"

#include <algorithm>

namespace cltare {
namespace {

/// Longer than handing a command over takes, so the call blocked.
constexpr Nanos blocking_call = millisecond;

void cut_enqueue(CallCutter& cutter, const Call& call, const CallLink& link, const Command& command,
                 const PlacedCommand* placed) {
  const Category category = category_of(command.kind);
  if (placed == nullptr) {
    const Category quick = command.kind == CommandKind::kernel ? Category::launch : category;
    cutter.add_rest(link.waits || call.span().length() >= blocking_call ? Category::wait : quick);
  } else if (command.kind == CommandKind::kernel) {
    cutter.add_launch(*placed);
  } else if (link.waits && !link.awaited_end) {
    cutter.add_until(placed->at.start, Category::wait);
    cutter.add_rest(category);
  } else if (const Nanos earlier_end = link.awaited_end.value_or(0); link.waits || earlier_end <= call.end) {
    // The driver's staging is part of a transfer, but waiting for the work before it is not.
    cutter.add_blocked(earlier_end, link.waits ? Category::unexplained : Category::launch);
    cutter.add_rest(category);
  } else {
    cutter.add_rest(Category::launch);
  }
}

std::vector<CallPart> cut_calls(const Trace& trace, const std::vector<Call>& calls,
                                const CommandGraph& graph) {
  std::vector<Category> by_name{Category::api};
  for (const std::string& name : trace.names) by_name.push_back(category_by_name(name));
  CallCutter cutter;
  for (std::size_t index = 0; index < calls.size(); ++index) {
    const Call& call = calls[index];
    const CallLink& link = graph.links[index];
    const auto name = static_cast<std::size_t>(call.name);
    const Category category = name < by_name.size() ? by_name[name] : Category::api;
    cutter.begin_call(call);
    if (link.command != no_index && call.result == 0) {
      const PlacedCommand* placed =
          link.placed != no_index ? &graph.logs[trace.device_of(call.queue)].commands[link.placed] : nullptr;
      cut_enqueue(cutter, call, link, trace.commands[link.command], placed);
    } else if (link.waits) {
      cutter.add_wait(link.awaited_end);
    } else {
      // An enqueue that has not returned has no command yet.
      const bool is_stuck = category == Category::launch && call.result == 0 &&
                            call.span().length() >= blocking_call &&
                            trace.name(call.name).starts_with("clEnqueue");
      cutter.add_rest(is_stuck ? Category::wait : category);
    }
  }
  return std::move(cutter).parts();
}

void append(std::vector<Activity>& activities, const Slices& slices) {
  activities.insert(activities.end(), slices.begin(), slices.end());
}

Budget budget_of(const Slices& slices, Interval window) {
  Budget budget;
  budget.add(slices, window, Category::host);
  return budget;
}

}  // namespace

void analyse_program(const Trace& trace, Analysis& analysis) {
  ProgramAnalysis& program = analysis.program.emplace();
  program.calls.reserve(trace.calls.size());
  trace.for_each_call([&](Call call) {
    call.end = std::max(call.end, call.begin);
    program.calls.push_back(call);
  });
  if (!std::ranges::is_sorted(program.calls, {}, &Call::begin))
    std::ranges::stable_sort(program.calls, {}, &Call::begin);
  CommandGraph graph = make_command_graph(trace, program.calls);
  program.parts = cut_calls(trace, program.calls, graph);
  program.links = std::move(graph.links);

  // A call that has no queue, such as a build, holds up every device.
  const std::size_t count = graph.logs.size();
  std::vector<std::vector<CallPart>> parts(count + 1);
  for (const CallPart& part : program.parts)
    parts[std::min<std::size_t>(trace.device_of(program.calls[part.call].queue), count)].push_back(part);
  for (const auto& [device, span] : graph.gated) parts[device].push_back({{span, Category::host}});
  const Slices shared = resolve_device({}, parts.back());
  std::vector<Slices> own;
  std::vector<Activity> all = shared;
  for (std::size_t device = 0; device < count; ++device)
    append(all, own.emplace_back(resolve_device(graph.logs[device], parts[device])));
  program.slices = resolve(all);

  Window& total = analysis.total;
  total.span = analysis.steps.empty() ? Interval{} : analysis.steps.front().span;
  total.overall = budget_of(program.slices, total.span);
  for (std::size_t device = 0; device < count; ++device) {
    std::vector<Activity> activities = shared;
    for (std::size_t other = 0; other < count && count > 1; ++other) {
      for (const Activity& slice : own[other]) {
        if (other == device) {
          activities.push_back(slice);
        } else if (slice.category != Category::host) {
          activities.push_back({slice.span, Category::idle});
        }
      }
    }
    analysis.devices.push_back({std::move(graph.logs[device]),
                                {},
                                count > 1 ? resolve(activities) : std::exchange(program.slices, {})});
    total.devices.push_back(budget_of(analysis.devices.back().slices, total.span));
  }
}

}  // namespace cltare
