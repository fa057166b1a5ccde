#include "core/analysis/sites/processes.h"

#include <map>
#include <queue>

namespace cltare {
namespace {

/// Follows which processes have commands on one device.
class Turns {
 public:
  explicit Turns(std::vector<ProcessTotal>& processes) : processes_(processes) {}

  /// Takes the commands in the order of their calls.
  void add(const PlacedCommand& command, std::uint32_t process) {
    advance_to(command.enqueue.begin);
    const HostTimes& at = command.at;
    const Nanos handed_over = std::min(std::max(at.queued, at.submit), at.start);
    changes_.push({handed_over, process, 1, 0});
    changes_.push({at.start, process, 0, 1});
    changes_.push({std::max(at.start, at.end), process, -1, -1});
  }

  void advance_to(Nanos time) {
    for (; !changes_.empty() && changes_.top().time < time; changes_.pop()) {
      const Change change = changes_.top();
      count(Interval{now_, change.time}.length());
      now_ = std::max(now_, change.time);
      Load& load = loads_[change.process];
      load = {load.commands + change.commands, load.running + change.running};
      if (load.commands == 0 && load.running == 0) loads_.erase(change.process);
    }
  }

 private:
  struct Load {
    int commands = 0;
    int running = 0;  ///< Of those.
  };
  struct Change {
    Nanos time = 0;
    std::uint32_t process = 0;
    int commands = 0;
    int running = 0;

    bool operator<(const Change& other) const { return time > other.time; }
  };

  void count(Nanos time) {
    const auto running =
        std::ranges::count_if(loads_, [](const auto& one) { return one.second.running > 0; });
    for (const auto& [process, load] : loads_) {
      const bool runs = load.running > 0;
      Nanos& sum = runs ? processes_[process].shared : processes_[process].waited;
      if (running > (runs ? 1 : 0)) sum = bounded_sum(sum, time);
    }
  }

  std::vector<ProcessTotal>& processes_;
  std::priority_queue<Change> changes_;  ///< The earliest is on top.
  std::map<std::uint32_t, Load> loads_;
  Nanos now_ = 0;
};

/// From each one's first call or sample to its last.
std::vector<Interval> lives_of(const Recording& recording, const Graph& graph) {
  std::vector<Interval> lives(graph.host.processes.size());
  const auto add = [&](ThreadId thread, Interval span) {
    Interval& life = lives[graph.host.by_slot[recording.thread_slot(thread)].process];
    life = hull(life, span);
  };
  for (const Call& call : graph.timing.calls.all()) add(call.thread, call.span());
  for (const Interlude& one : graph.host.interludes) {
    if (one.thread != ThreadId{}) add(one.thread, one.activity.span);
  }
  for (const Thread& thread : recording.threads) {
    for (const SampledTime& time : graph.host.by_slot[recording.thread_slot(thread.id)].times) {
      if (!time.is_helpers) add(thread.id, time.span);
    }
  }
  return lives;
}

}  // namespace

std::vector<ProcessTotal> total_processes(const Recording& recording, const Graph& graph,
                                          const Activities& activities, Interval life) {
  const std::vector<std::uint32_t>& ids = graph.host.processes;
  if (ids.empty()) return {};
  std::map<std::uint32_t, const ProcessInfo*> infos;
  for (const ProcessInfo& info : recording.processes) infos[info.id] = &info;
  const bool is_alone = ids.size() == 1 && std::ranges::all_of(recording.samples, [&](const Sample& one) {
                          return one.process == system_id_of(ids[0]);
                        });
  const std::vector<Interval> lives = is_alone ? std::vector{life} : lives_of(recording, graph);
  std::vector<ProcessTotal> processes;
  for (std::size_t index = 0; index < ids.size(); ++index) {
    processes.push_back({ids[index], infos[ids[index]]});
    processes.back().budget.add(ids.size() == 1 ? activities.together() : activities.processes[index],
                                overlap(lives[index], life));
  }
  if (ids.size() == 1) return processes;
  for (const DeviceTiming& device : graph.timing.devices) {
    Turns turns(processes);
    for (const PlacedCommand& command : device.commands) {
      if (category_of(command.record->kind) <= Category::copy)
        turns.add(command, graph.host.by_slot[recording.thread_slot(command.call->thread)].process);
    }
    turns.advance_to(INT64_MAX);
  }
  return processes;
}

}  // namespace cltare
