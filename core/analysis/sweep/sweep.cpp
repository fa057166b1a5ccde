#include "core/analysis/sweep/sweep.h"

#include <bit>
#include <queue>
#include <utility>

#include "core/analysis/sweep/call_cutter.h"

namespace cltare {
namespace {

/// Takes activities in the order of their begins.
class Resolver {
 public:
  void add(const Activity& activity) {
    if (activity.span.empty()) return;
    advance_to(activity.span.begin);
    const int rank = 2 * static_cast<int>(activity.category) + (activity.inferred ? 1 : 0);
    ends_[rank] = std::max(ends_[rank], activity.span.end);
    under_way_ |= 1U << rank;
  }

  Slices finish() && {
    advance_to(INT64_MAX);
    if (!last_.span.empty()) slices_.append({last_});
    return std::move(slices_);
  }

 private:
  void advance_to(Nanos time) {
    while (under_way_ != 0 && now_ < time) {
      const int rank = std::countr_zero(under_way_);
      const Activity winner{
          {now_, std::min(ends_[rank], time)}, static_cast<Category>(rank / 2), rank % 2 == 1};
      if (ends_[rank] <= time) under_way_ &= ~(1U << rank);
      if (winner.span.empty()) continue;
      if (last_.span.end == now_ && last_.category == winner.category && last_.inferred == winner.inferred) {
        last_.span.end = winner.span.end;
      } else if (const Activity done = std::exchange(last_, winner); !done.span.empty()) {
        slices_.append({done});
      }
      now_ = winner.span.end;
    }
    now_ = std::max(now_, time);
  }

  Slices slices_;
  Activity last_;  ///< It may still grow, so it is not among the slices yet.
  Nanos now_ = 0;
  std::array<Nanos, 2 * category_count> ends_{};  ///< By rank: twice the category, plus one if inferred.
  std::uint32_t under_way_ = 0;                   ///< A bit for each rank that may not have ended.
};

/// Resolves all devices together and, if there are several, each by itself. The same goes for processes.
class DeviceResolvers {
 public:
  DeviceResolvers(const Recording& recording, std::size_t processes)
      : devices_(recording.devices.size()),
        own_(devices_ > 1 ? devices_ : 0),
        of_processes_(processes > 1 ? processes : 0),
        share_threads_(std::ranges::count(recording.threads, no_device, &Thread::device) ==
                       std::ssize(recording.threads)) {}

  /// Nothing that is added later may begin before `time`. Until the next time, it is all of that process.
  void advance_to(Nanos time, std::uint32_t process) {
    now_ = time;
    process_ = process;
    for (; !later_.empty() && later_.top().activity.span.begin <= time; later_.pop()) resolve(later_.top());
  }

  /// With `no_device`, as for a build, the activity holds up every device.
  void add(const Activity& activity, DeviceIndex device) {
    if (activity.span.empty()) return;
    if (activity.span.begin <= now_) {
      resolve({activity, device, process_});
    } else {
      later_.push({activity, device, process_});
    }
  }

  Activities finish() && {
    advance_to(INT64_MAX, 0);
    Activities activities;
    for (Resolver& own : of_processes_) activities.processes.push_back(std::move(own).finish());
    for (Resolver& own : own_) activities.devices.push_back(std::move(own).finish());
    (devices_ == 1 ? activities.devices.emplace_back() : activities.of_several) = std::move(all_).finish();
    return activities;
  }

 private:
  struct Entry {
    Activity activity;
    DeviceIndex device = no_device;
    std::uint32_t process = 0;

    bool operator<(const Entry& other) const { return activity.span.begin > other.activity.span.begin; }
  };

  void resolve(const Entry& entry) {
    all_.add(entry.activity);
    if (!of_processes_.empty()) of_processes_[entry.process].add(entry.activity);
    for (DeviceIndex device = 0; device < own_.size(); ++device) {
      if (entry.device == device || entry.device == no_device) {
        own_[device].add(entry.activity);
      } else if (share_threads_ && entry.activity.category != Category::host) {
        own_[device].add({entry.activity.span, Category::idle});
      }
    }
  }

  std::size_t devices_;
  std::vector<Resolver> own_;
  std::vector<Resolver> of_processes_;
  bool share_threads_;  ///< Otherwise each has a thread of its own, and only its regions say when it idles.
  Resolver all_;
  Nanos now_ = 0;
  std::uint32_t process_ = 0;
  std::priority_queue<Entry> later_;  ///< The earliest is on top.
};

}  // namespace

Activities sweep(const Recording& recording, const Graph& graph) {
  const Timing& timing = graph.timing;
  CallCutter cutter(recording, graph);
  DeviceResolvers resolvers(recording, graph.host.processes.size());
  ThreadRows rows(recording, timing.calls.all());
  PackedItems waits;
  std::span interludes(graph.host.interludes);
  const auto turn_to = [&](ThreadId thread, Nanos time) {
    resolvers.advance_to(time, graph.host.by_slot[recording.thread_slot(thread)].process);
  };
  const auto add_interludes_until = [&](Nanos time) {
    for (; !interludes.empty() && interludes[0].activity.span.begin <= time;
         interludes = interludes.subspan(1)) {
      turn_to(interludes[0].thread, interludes[0].activity.span.begin);
      resolvers.add(interludes[0].activity, no_device);
    }
  };
  for (const Call& call : timing.calls.all()) {
    const DeviceIndex device = recording.device_of(call);
    const Command* command = timing.calls.command_of(call);
    const std::uint32_t index =
        command != nullptr && call.result == 0 ? timing.placed_index(*command) : no_index;
    PlacedCommand placed;
    if (index != no_index) placed = timing.devices[recording.device_of(call.queue)].commands[index];

    add_interludes_until(call.begin);
    turn_to(call.thread, call.begin);
    for (const Item& part : cutter.cut(call, command, index != no_index ? &placed : nullptr)) {
      rows.add(call, part, static_cast<std::uint32_t>(call.name));
      if (part.is_blocked) waits.append(part);
      resolvers.add(part.activity, device);
    }
    // While a command waits for a user event, it is the program's own code that holds it up. That goes for a
    // marker without timestamps too.
    if (command != nullptr)
      resolvers.add({{call.begin, cutter.awaited().last_signal}, Category::host}, device);
    if (index == no_index) continue;
    resolvers.add(wait_on_free_device(placed), device);
    resolvers.add({placed.running(), category_of(command->kind), placed.is_start_inferred}, device);
  }
  add_interludes_until(latest_time);
  Activities activities = std::move(resolvers).finish();
  activities.waits = std::move(waits);
  activities.thread_rows = std::move(rows).finish();
  return activities;
}

Slices resolve(std::vector<Activity> activities) {
  std::ranges::sort(activities, {}, [](const Activity& activity) { return activity.span.begin; });
  Resolver resolver;
  for (const Activity& activity : activities) resolver.add(activity);
  return std::move(resolver).finish();
}

Activity wait_on_free_device(const PlacedCommand& command) {
  if (command.stalled_in_queue) return {command.held_up(), command.stall_cause, true};
  return {{command.ready, command.at.start}, Category::launch};
}

}  // namespace cltare
