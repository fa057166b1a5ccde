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

/// A thread's latest launch, unless it has moved data since.
struct Launch {
  const Call* call = nullptr;
  std::uint32_t index = no_index;
  Calls waits;  ///< After it.
};

/// The waits between launches that begin at one line.
struct RoundTrips {
  evidence::SyncEveryLaunch seen;
  Nanos cost = 0;
  Nanos kernel_time = 0;  ///< Of the launches that were waited for.
  Interval place;
  Calls waits;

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
bool are_devices_chained(const ProfiledRun& run) {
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

/// By line and device. `all_waits` gets each line's waits, wherever they come.
std::map<std::pair<SiteId, DeviceIndex>, RoundTrips> find_round_trips(const ProfiledRun& run,
                                                                      std::map<SiteId, Calls>& all_waits) {
  const auto& [recording, analysis] = run;
  const Timing& timing = analysis.timing;
  std::vector<Launch> latest(recording.threads.size() + 1);
  std::vector<std::int64_t> launches(timing.devices.size());
  std::map<std::pair<SiteId, DeviceIndex>, RoundTrips> lines;
  for (const Call& call : timing.calls.all()) {
    Launch& launch = latest[recording.thread_slot(call.thread)];
    const DeviceIndex device = recording.device_of(call.queue);
    const Command* command = timing.calls.command_of(call);
    if (call.result != 0 || device == no_device) continue;
    if (command == nullptr && is_wait(recording.function(call), call)) {
      all_waits[analysis.sites.of(call)].push_back(&call);
      if (launch.call != nullptr) launch.waits.push_back(&call);
    } else if (command != nullptr && command->kind == CommandKind::kernel) {
      ++launches[device];
      const Launch next{&call, timing.placed_index(*command)};
      if (!launch.waits.empty() && recording.device_of(launch.call->queue) == device)
        lines[{analysis.sites.of(*launch.waits[0]), device}].add(launch, next,
                                                                 timing.devices[device].commands);
      launch = next;
    } else if (command != nullptr &&
               (command->is_blocking || category_of(command->kind) == Category::download)) {
      launch = {};
    }
  }
  for (auto& [key, line] : lines)
    line.seen = {key.second, launches[key.second], line.seen.waits, line.seen.is_estimate};
  return lines;
}

void sync_every_launch(const Whole<UsersCalls>& run, Findings& findings) {
  std::map<SiteId, Calls> all_waits;
  std::vector<Finding> lines;
  std::vector<Calls> waits;
  auto round_trips = find_round_trips(run, all_waits);
  std::map<DeviceIndex, std::int64_t> waits_by_device;
  for (const auto& [key, line] : round_trips) waits_by_device[key.second] += line.seen.waits;
  for (auto& [key, line] : round_trips) {
    if (line.seen.waits < least_round_trips ||
        fraction(waits_by_device[key.second], line.seen.launches) < least_share_of_launches ||
        static_cast<double>(line.cost) < least_share_of_kernel_time * static_cast<double>(line.kernel_time))
      continue;
    lines.push_back({line.seen, line.cost, line.place, {}, site_list(key.first)});
    Calls& dropped = waits.emplace_back(std::move(line.waits));
    // The user takes out a line, and so all of its waits. One after the loop takes the last one's place.
    if (const Calls& all = all_waits[key.first]; key.first != SiteId{})
      dropped.insert(dropped.end(), all.begin(), all.end() - 1);
  }
  add_costliest_lines(std::move(lines), findings, [&](std::size_t line) {
    return std::vector<Proposal>{{Remedy::wait_once, dropping(run, waits[line])}};
  });
}

void late_flush(const Whole<ProfiledRun>& run, Findings& findings) {
  for (DeviceIndex device = 0; device < run.analysis.timing.devices.size(); ++device) {
    const std::vector<Interval>& unflushed = run.analysis.timing.devices[device].unflushed;
    // Several commands can lie unflushed at once, and that time counts only once.
    std::vector<Activity> delays;
    for (const Interval& delay : unflushed) delays.push_back({delay, Category::launch});
    const Budget delayed = budget_of(resolve(std::move(delays)), run.analysis.total.span);
    if (delayed[Category::launch] < least_unflushed_time) continue;
    const Interval longest = std::ranges::max(unflushed, {}, &Interval::length);
    const Call* enqueuer = nullptr;
    for (const PlacedCommand& command : run.analysis.timing.devices[device].commands) {
      if (command.enqueue.begin > longest.begin) break;
      if (enqueuer == nullptr && command.at.start >= longest.end) enqueuer = command.call;
    }
    findings.push_back({evidence::LateFlush{device, std::ssize(unflushed), longest.length()},
                        delayed[Category::launch],
                        longest,
                        {{Remedy::flush, {flushing_at_once}}},
                        Blame(run.analysis).add(enqueuer).sites()});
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
    meanwhile.add(slices[seen.busiest], slice.activity.span);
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
    Rewrite change = running_ahead(run, both_at_work);
    if (share_cores) change.timing = nullptr;
    findings.push_back(
        {seen, seen.other_compute - seen.together, place, {{Remedy::overlap, change}}, blame.sites()});
  }
}

}  // namespace

void check_waiting(const ProfiledRun& run, Findings& findings) {
  apply_rules(run, findings, sync_every_launch, late_flush, serialised_devices);
}

}  // namespace cltare::rules
