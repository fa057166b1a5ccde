// Devices that stand idle because of when the host waits or flushes.
#include <map>
#include <numeric>
#include <set>

#include "core/analysis/findings/remedies.h"
#include "core/analysis/findings/rules.h"

namespace cltare::rules {
namespace {

constexpr std::int64_t least_round_trips = 10;
constexpr double least_share_of_launches = 0.5;
constexpr double least_share_of_kernel_time = 0.1;
/// Without timestamps, only a wait this short is surely mostly overhead.
constexpr Nanos short_wait = 200 * microsecond;

constexpr Nanos least_unflushed_time = 5 * millisecond;

constexpr Nanos least_second_compute = 5 * millisecond;
constexpr double least_share_of_busiest = 0.05;
constexpr double most_overlap = 0.1;

/// A thread's latest launch, unless something since may depend on its wait.
struct Launch {
  const Call* call = nullptr;
  std::uint32_t index = no_index;
  std::vector<const Call*> waits;  ///< After it.
};

/// Follows one thread, and tells which of its waits nothing that cltare can see depends on.
class NeedlessWaits {
 public:
  /// Gives the launch before, if `call` is a launch and all waits between the two are needless.
  std::optional<Launch> take(const AnalysedRun& run, const Call& call) {
    const FunctionInfo& function = run.recording.function(call);
    const Command* command = run.analysis.timing.calls.command_of(call);
    if (command != nullptr) return take_command(run, call, *command);
    if (is_wait(function, call)) {
      if (latest_.call == nullptr || call.queue != latest_.call->queue ||
          std::exchange(uses_host_memory_, false))
        latest_ = {};
      if (latest_.call != nullptr) latest_.waits.push_back(&call);
    } else if (!latest_.waits.empty() &&
               (function.id == ApiFunction::clGetEventProfilingInfo ||
                function.role == FunctionRole::signal || function.id == ApiFunction::clMemFreeINTEL)) {
      latest_ = {};
    }
    return std::nullopt;
  }

 private:
  std::optional<Launch> take_command(const AnalysedRun& run, const Call& call, const Command& command) {
    const Category category = category_of(command.kind);
    const bool moves_data = category == Category::upload || category == Category::download;
    // A later wait tells the program that the data has arrived, or that it may change its own again.
    if (moves_data)
      uses_host_memory_ = !command.is_blocking || (uses_host_memory_ && call.queue != transfer_queue_);
    if (moves_data && !command.is_blocking) transfer_queue_ = call.queue;
    // Only a wait orders the commands of two queues, or of one that is out of order.
    const bool is_in_order = latest_.call != nullptr && call.queue == latest_.call->queue &&
                             !run.recording.queue(call.queue)->is_out_of_order;
    if (!is_in_order || moves_data || command.is_blocking ||
        (command.kind == CommandKind::marker &&
         run.recording.function(call).id != ApiFunction::clEnqueueMarkerWithWaitList))
      latest_ = {};
    if (command.kind != CommandKind::kernel) return std::nullopt;
    const Launch before = std::exchange(latest_, {&call, run.analysis.timing.placed_index(command)});
    return before.waits.empty() ? std::nullopt : std::optional(before);
  }

  Launch latest_;
  bool uses_host_memory_ = false;  ///< A transfer may be under way.
  QueueId transfer_queue_{};
};

struct RoundTrips {
  Blame blame;
  evidence::SyncEveryLaunch seen;
  Nanos cost = 0;
  Nanos kernel_time = 0;  ///< Of the launches that were waited for.
  Interval place;
  std::vector<const Call*> waits;

  void add(const Launch& before, const Launch& next, const PlacedCommands& commands) {
    ++seen.waits;
    waits.insert(waits.end(), before.waits.begin(), before.waits.end());
    const Call* wait = before.waits.front();
    place = hull(place, {before.call->begin, next.call->end});
    Nanos idle = wait->span().length();
    if (before.index != no_index && next.index != no_index) {
      const Interval ran = commands[before.index].running();
      const PlacedCommand placed = commands[next.index];
      // The device stands still for these two, and for the program's own work between, which doesn't count.
      idle = Interval{std::max(ran.end, wait->begin), wait->end}.length() +
             (placed.has_stalled() ? 0 : Interval{next.call->begin, placed.at.start}.length());
      kernel_time = bounded_sum(kernel_time, ran.length());
    } else {
      seen.is_estimate = true;
      if (idle > short_wait) kernel_time = bounded_sum(kernel_time, std::exchange(idle, 0));
    }
    cost = bounded_sum(cost, idle);
    blame.add(wait, idle);
  }
};

void flushing_at_once(Step& step) {
  if (step.command == nullptr) return;
  const Nanos unflushed = Interval{step.command->enqueue.end, step.command->at.submit}.length();
  const Nanos latency = Interval{step.command->ready, step.command->at.start}.length();
  if (unflushed > latency && !step.command->has_stalled()) {
    step.latency = std::min(step.latency, latency);
    step.gap = std::min(step.gap, latency);
  }
}

/// Whether a command of one device ever waits for another's event, which makes their order deliberate.
bool are_devices_chained(const AnalysedRun& run) {
  return std::ranges::any_of(run.recording.dependencies, [&](const Dependency& one) {
    const Command* waiter = run.analysis.timing.calls.command(one.waiter);
    const Command* awaited = run.analysis.timing.calls.command(one.awaited);
    return waiter != nullptr && awaited != nullptr &&
           run.recording.device_of(waiter->queue) != run.recording.device_of(awaited->queue);
  });
}

bool share_a_process(const Recording& recording, DeviceIndex a, DeviceIndex b) {
  std::map<std::uint32_t, std::set<DeviceIndex>> used;
  return std::ranges::any_of(recording.calls, [&](const Call& call) {
    const DeviceIndex device = recording.device_of(call.queue);
    if (device != a && device != b) return false;
    std::set<DeviceIndex>& devices = used[recording.process_of(call)];
    devices.insert(device);
    return devices.size() == 2;
  });
}

}  // namespace

void sync_every_launch(const Whole<UsersCalls>& run, Findings& findings) {
  const Recording& recording = run.recording;
  const Timing& timing = run.analysis.timing;
  // The host can use such memory with no call at all.
  for (const ApiFunction shares :
       {ApiFunction::clSVMAlloc, ApiFunction::clHostMemAllocINTEL, ApiFunction::clSharedMemAllocINTEL}) {
    if (recording.has_called(shares)) return;
  }
  std::vector<NeedlessWaits> threads(recording.threads.size() + 1);
  std::vector<RoundTrips> by_device(timing.devices.size(), {Blame(run.analysis)});
  for (const Call& call : timing.calls.all()) {
    const DeviceIndex device = recording.device_of(call.queue);
    const Command* command = timing.calls.command_of(call);
    if (call.result != 0 || (device == no_device && command != nullptr)) continue;
    const std::optional<Launch> before = threads[recording.thread_slot(call.thread)].take(run, call);
    if (command == nullptr || command->kind != CommandKind::kernel) continue;
    ++by_device[device].seen.launches;
    if (before)
      by_device[device].add(*before, {&call, timing.placed_index(*command)}, timing.devices[device].commands);
  }
  for (DeviceIndex device = 0; device < by_device.size(); ++device) {
    auto& [blame, seen, cost, kernel_time, place, waits] = by_device[device];
    seen.device = device;
    seen.has_other_threads = recording.threads.size() > 1;
    if (seen.waits >= least_round_trips && fraction(seen.waits, seen.launches) >= least_share_of_launches &&
        static_cast<double>(cost) >= least_share_of_kernel_time * static_cast<double>(kernel_time)) {
      findings.push_back({seen, cost, place, Finding::Kind::steady, blame.sites(), dropping(run, waits)});
    }
  }
}

void late_flush(const Whole<AnalysedRun>& run, Findings& findings) {
  for (DeviceIndex device = 0; device < run.analysis.timing.devices.size(); ++device) {
    const std::vector<Interval>& unflushed = run.analysis.timing.devices[device].unflushed;
    // Several commands can lie unflushed at once, and that time counts only once.
    std::vector<Activity> delays;
    for (const Interval& delay : unflushed) delays.push_back({delay, Category::launch});
    Budget delayed;
    delayed.add(resolve(std::move(delays)), run.analysis.total.span, Category::host);
    if (delayed[Category::launch] < least_unflushed_time) continue;
    const Interval longest = std::ranges::max(unflushed, {}, &Interval::length);
    const Call* enqueuer = nullptr;
    for (const PlacedCommand& command : run.analysis.timing.devices[device].commands) {
      if (command.enqueue.begin > longest.begin) break;
      if (enqueuer == nullptr && command.at.start >= longest.end)
        enqueuer = run.analysis.timing.enqueuer_of(command);
    }
    findings.push_back({evidence::LateFlush{device, std::ssize(unflushed), longest.length()},
                        delayed[Category::launch], longest, Finding::Kind::steady,
                        Blame(run.analysis).add(enqueuer).sites(),
                        run.recording.program() != nullptr ? flushing_at_once : Edit()});
  }
}

void serialised_devices(const Whole<UsersCalls>& run, Findings& findings) {
  const std::vector<Budget>& budgets = run.analysis.total.devices;
  if (budgets.size() < 2) return;
  const auto compute = [&](DeviceIndex device) { return budgets[device][Category::compute]; };
  std::vector<DeviceIndex> ranked(budgets.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  std::ranges::stable_sort(ranked, std::greater{}, compute);
  evidence::SerialisedDevices seen{ranked[0], ranked[1], compute(ranked[0]), compute(ranked[1])};
  if (seen.other_compute < least_second_compute ||
      fraction(seen.other_compute, seen.busiest_compute) < least_share_of_busiest) {
    return;
  }
  const std::vector<Slices>& slices = run.analysis.activities.devices;
  Budget meanwhile;
  Interval place;
  slices[seen.other].for_each([&](const Item& slice) {
    if (slice.activity.category != Category::compute) return;
    meanwhile.add(slices[seen.busiest], slice.activity.span, Category::host);
    place = hull(place, slice.activity.span);
  });
  seen.together = meanwhile[Category::compute];
  if (fraction(seen.together, seen.other_compute) <= most_overlap && !are_devices_chained(run) &&
      share_a_process(run.recording, seen.busiest, seen.other)) {
    Blame blame(run.analysis);
    run.analysis.activities.waits.for_each([&](const Item& part) {
      blame.add(&run.analysis.timing.calls.all()[part.source], part.activity.span.length());
    });
    Interval both_at_work = place;
    slices[seen.busiest].for_each([&](const Item& slice) {
      if (slice.activity.category == Category::compute)
        both_at_work = hull(both_at_work, slice.activity.span);
    });
    // Two devices on one processor would slow each other down.
    const bool share_cores = run.recording.devices[seen.busiest].is_processor() &&
                             run.recording.devices[seen.other].is_processor();
    findings.push_back({seen, seen.other_compute - seen.together, place, Finding::Kind::steady, blame.sites(),
                        share_cores ? nullptr : running_ahead(both_at_work)});
  }
}

}  // namespace cltare::rules
