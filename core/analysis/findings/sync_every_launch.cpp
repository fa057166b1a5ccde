#include <fmt/core.h>

#include <map>
#include <utility>

#include "core/analysis/findings/rules.h"
#include "core/model/text.h"

namespace cltare::rules {
namespace {

struct Launching {
  const Call* launch = nullptr;     ///< The latest, unless a result was read since.
  std::uint32_t placed = no_index;  ///< In the log.
  const Call* wait = nullptr;       ///< The last one after it.
};

struct Tally {
  std::int64_t launches = 0;
  std::int64_t waits = 0;
  Nanos cost = 0;
  Nanos kernels = 0;  ///< Of those that were waited for.
  bool is_estimate = false;
  Interval place;
};

void add_round_trip(Tally& tally, const Launching& before, const Launching& next,
                    const PlacedCommands& commands) {
  ++tally.waits;
  tally.place = hull(tally.place, {before.launch->begin, next.launch->end});
  Nanos cost = before.wait->span().length();
  if (before.placed != no_index && next.placed != no_index) {
    const Interval ran = commands[before.placed].running();
    const PlacedCommand placed = commands[next.placed];
    // The device stands still for these two, and for the program's own work between, which doesn't count.
    cost = Interval{std::max(ran.end, before.wait->begin), before.wait->end}.length() +
           (placed.compiled_at_launch() ? 0 : Interval{next.launch->begin, placed.at.start}.length());
    tally.kernels = bounded_sum(tally.kernels, ran.length());
  } else {
    // Without stamps, only a short wait is surely mostly overhead.
    constexpr Nanos short_wait = 200 * microsecond;
    tally.is_estimate = true;
    if (cost > short_wait) tally.kernels = bounded_sum(tally.kernels, std::exchange(cost, 0));
  }
  tally.cost = bounded_sum(tally.cost, cost);
}

}  // namespace

void sync_every_launch(const ProgramRun& run, Findings& findings) {
  std::map<QueueId, Launching> queues;
  std::map<DeviceIndex, Tally> tallies;
  for (const Call& call : run.program.calls.all()) {
    const CallLink link = run.program.calls.link_of(call);
    const DeviceIndex device = run.trace.device_of(call.queue);
    if (device == no_device || call.result != 0) continue;
    Launching& queue = queues[call.queue];
    const CommandKind kind =
        link.command != no_index ? run.trace.commands[link.command].kind : CommandKind::other;
    if (link.waits) queue.wait = &call;
    // The program may need that result to go on.
    if (kind == CommandKind::read || kind == CommandKind::map) queue = {};
    if (kind != CommandKind::kernel) continue;
    const Launching next{&call, link.placed};
    ++tallies[device].launches;
    if (queue.launch != nullptr && queue.wait != nullptr)
      add_round_trip(tallies[device], queue, next, run.analysis.devices[device].log.commands);
    queue = next;
  }
  for (const auto& [device, tally] : tallies) {
    if (tally.waits < 10 || 2 * tally.waits < tally.launches || 10 * tally.cost < tally.kernels) continue;
    findings.push_back(
        {"sync-every-launch", Finding::Kind::steady, tally.cost,
         fmt::format(
             "The program waited after {} of its {} launches on {}, and read nothing back before the next. "
             "{} {}, or {} a launch.",
             tally.waits, tally.launches, label(run.trace.plan().shares[device].device),
             tally.is_estimate ? "The short waits took" : "Those round trips left the device idle for",
             format_duration(tally.cost), format_duration(tally.cost / tally.waits)),
         "Enqueue the launches one after the other and wait once, where you need the result. An in-order "
         "queue keeps their order.",
         tally.place});
  }
}

}  // namespace cltare::rules
