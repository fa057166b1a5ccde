#include "core/analysis/program/program_budget.h"

#include <queue>
#include <utility>

#include "core/analysis/program/command_graph.h"
#include "core/analysis/program/thread_rows.h"

namespace cltare {
namespace {

/// Longer than handing a command over takes, so the call blocked.
constexpr Nanos blocking_call = millisecond;

void cut_enqueue(CallCutter& cutter, const Call& call, const Command& command,
                 const std::optional<PlacedCommand>& placed, std::optional<Nanos> awaited_end) {
  const Category category = category_of(command.kind);
  const bool waits = command.is_blocking;
  if (!placed) {
    const Category quick = command.kind == CommandKind::kernel ? Category::launch : category;
    cutter.add_rest(waits || call.span().length() >= blocking_call ? Category::wait : quick);
  } else if (command.kind == CommandKind::kernel) {
    cutter.add_launch(*placed);
  } else if (waits && !awaited_end) {
    cutter.add_until(placed->at.start, Category::wait);
    cutter.add_rest(category);
  } else if (const Nanos earlier_end = awaited_end.value_or(0); waits || earlier_end <= call.end) {
    // The driver's staging is part of a transfer, but waiting for the work before it is not.
    cutter.add_blocked(earlier_end, waits ? Category::unexplained : Category::launch);
    cutter.add_rest(category);
  } else {
    cutter.add_rest(Category::launch);
  }
}

/// Resolves all devices together, and each of several by itself, in one pass over the calls.
class Sweep {
 public:
  explicit Sweep(std::size_t devices) : own_(devices > 1 ? devices : 0) {}

  /// Nothing that is added later may begin before `time`.
  void advance_to(Nanos time) {
    now_ = time;
    for (; !later_.empty() && later_.top().activity.span.begin <= time; later_.pop()) resolve(later_.top());
  }

  /// With `no_device`, as for a build, it holds up every device.
  void add(const Activity& activity, DeviceIndex device) {
    if (activity.span.empty()) return;
    if (activity.span.begin <= now_) {
      resolve({activity, device});
    } else {
      later_.push({activity, device});
    }
  }

  /// Once it has advanced past the end.
  Slices take_overall() { return std::move(overall_).finish(); }
  Slices take_own(std::size_t device) { return std::move(own_[device]).finish(); }

 private:
  struct Entry {
    Activity activity;
    DeviceIndex device = no_device;

    bool operator<(const Entry& other) const { return activity.span.begin > other.activity.span.begin; }
  };

  void resolve(const Entry& entry) {
    overall_.add(entry.activity);
    for (DeviceIndex device = 0; device < own_.size(); ++device) {
      if (entry.device == device || entry.device == no_device) {
        own_[device].add(entry.activity);
      } else if (entry.activity.category != Category::host) {
        own_[device].add({entry.activity.span, Category::idle});
      }
    }
  }

  Nanos now_ = 0;
  std::priority_queue<Entry> later_;  ///< The earliest on top.
  Resolver overall_;
  std::vector<Resolver> own_;
};

Category category_of_plain(const Trace& trace, const Call& call, const std::vector<Category>& by_name) {
  const auto name = static_cast<std::size_t>(call.name);
  const Category category = name < by_name.size() ? by_name[name] : Category::api;
  // An enqueue that has not returned has no command yet.
  const bool is_stuck = category == Category::launch && call.result == 0 &&
                        call.span().length() >= blocking_call &&
                        trace.name(call.name).starts_with("clEnqueue");
  return is_stuck ? Category::wait : category;
}

void sweep_calls(const Trace& trace, const CommandGraph& graph, ProgramAnalysis& program, Sweep& sweep) {
  std::vector<Category> by_name{Category::api};
  for (const std::string& name : trace.names) by_name.push_back(category_by_name(name));
  CallCutter cutter;
  ThreadRows rows(program.calls.all());
  auto next_awaited = graph.awaited.begin();
  for (const Call& call : program.calls.all()) {
    const CallLink link = program.calls.link_of(call);
    const Awaited awaited = awaits(link) ? *next_awaited++ : Awaited{};
    const DeviceIndex device = trace.device_of(call.queue);
    std::optional<PlacedCommand> placed;
    if (link.placed != no_index) placed = graph.logs[device].commands[link.placed];
    sweep.advance_to(call.begin);
    cutter.begin_call(call);
    if (link.command != no_index && call.result == 0) {
      cut_enqueue(cutter, call, trace.commands[link.command], placed, awaited.known_end());
    } else if (link.waits) {
      cutter.add_wait(awaited.known_end());
    } else {
      cutter.add_rest(category_of_plain(trace, call, by_name));
    }
    cutter.drain([&](const CallPart& part) {
      rows.add(call, part);
      if (part.is_blocked) program.waits.append(part);
      sweep.add(part.activity, device);
    });
    if (!placed) continue;
    sweep.add({{call.begin, awaited.gate}, Category::host}, device);
    sweep.add(wait_on_free_device(*placed), device);
    sweep.add({placed->running(), category_of(placed->record->kind)}, device);
  }
  sweep.advance_to(INT64_MAX);
  program.rows = std::move(rows).rows();
}

}  // namespace

void analyse_program(const Trace& trace, Analysis& analysis) {
  ProgramAnalysis& program = analysis.program.emplace(ProgramAnalysis{ProgramCalls(trace)});
  CommandGraph graph = make_command_graph(trace, program.calls);
  const std::size_t count = graph.logs.size();
  Sweep sweep(count);
  sweep_calls(trace, graph, program, sweep);
  program.slices = sweep.take_overall();
  for (std::size_t device = 0; device < count; ++device) {
    analysis.devices.push_back({std::move(graph.logs[device]),
                                {},
                                count > 1 ? sweep.take_own(device) : std::exchange(program.slices, {})});
  }
  analysis.total.span = analysis.steps.empty() ? Interval{} : analysis.steps.front().span;
  analysis.total = window_within(analysis, analysis.total.span);
}

}  // namespace cltare
