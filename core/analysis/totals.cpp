#include "core/analysis/totals.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "core/analysis/analysis.h"
#include "core/model/large_vector.h"

namespace cltare {
namespace {

struct Tally {
  Total total;
  std::vector<Nanos> times;
  Nanos first_begin = latest_time;
  Nanos first = 0;

  void add(Interval span) {
    push(times, span.length());
    if (span.begin >= first_begin) return;
    first_begin = span.begin;
    first = span.length();
  }
};

Durations durations_of(Tally& tally) {
  std::vector<Nanos>& times = tally.times;
  const auto ranked = [&](std::size_t rank) {
    std::ranges::nth_element(times, times.begin() + rank);
    return times[rank];
  };
  Durations durations{0, tally.first, ranked((times.size() - 1) / 2), ranked(tail_rank(times.size()))};
  for (const Nanos time : times) durations.total = bounded_sum(durations.total, time);
  return durations;
}

template <class Key>
std::vector<Total> longest_first(std::map<Key, Tally>& by_key) {
  std::vector<Total> totals;
  totals.reserve(by_key.size());
  for (auto& [key, tally] : by_key) {
    if (!tally.times.empty()) tally.total.time = durations_of(tally);
    totals.push_back(std::move(tally.total));
  }
  std::ranges::stable_sort(totals, std::greater{},
                           [](const Total& total) { return total.time ? total.time->total : -1; });
  return totals;
}

using KernelTallies = std::map<std::pair<DeviceIndex, NameId>, Tally>;

void add_kernel_times(KernelTallies& tallies, const Analysis& analysis, const CallFilter& counts) {
  for (DeviceIndex device = 0; device < analysis.devices.size(); ++device) {
    for (const PlacedCommand& command : analysis.devices[device].log.commands) {
      if (command.record->kind != CommandKind::kernel || (counts && !counts(command.enqueue.begin))) continue;
      if (const auto tally = tallies.find({device, command.record->name}); tally != tallies.end())
        tally->second.add(command.running());
    }
  }
}

void add_calls(std::map<NameId, Tally>& tallies, const Trace& trace, std::span<const Call> calls,
               const CallFilter& counts) {
  for (const Call& call : calls) {
    if (counts && !counts(call.begin)) continue;
    Tally& tally = tallies[call.name];
    const DeviceIndex device = trace.device_of(call);
    if (tally.total.count++ == 0) tally.total = {std::string(trace.name(call.name)), device, 1};
    if (tally.total.device != device) tally.total.device = no_device;
    if (call.result != 0) ++tally.total.failed;
    tally.add(call.span());
  }
}

}  // namespace

std::vector<Total> total_calls(const Trace& trace, const Analysis& analysis, const CallFilter& counts) {
  std::map<NameId, Tally> tallies;
  const auto add_waiting = [&](std::span<const Call> calls, const CallPart& part) {
    if (!part.is_blocked || (counts && !counts(calls[part.source].begin))) return;
    Nanos& waiting = tallies[calls[part.source].name].total.waiting;
    waiting = bounded_sum(waiting, part.activity.span.length());
  };
  if (const auto& program = analysis.program) {
    add_calls(tallies, trace, program->calls.all(), counts);
    program->waits.for_each([&](const CallPart& part) { add_waiting(program->calls.all(), part); });
  }
  for (const DeviceAnalysis& device : analysis.devices) add_calls(tallies, trace, device.log.calls, counts);
  for (const DeviceAnalysis& device : analysis.devices) {
    for (const CallPart& part : device.call_parts) add_waiting(device.log.calls, part);
  }
  return longest_first(tallies);
}

std::vector<Total> total_kernels(const Trace& trace, const Analysis& analysis, const CallFilter& counts) {
  std::unordered_set<CommandId> refused;
  std::vector<CommandId> counted;
  for (const Call& call : trace.calls) {
    if (call.command == CommandId{}) continue;
    if (call.result != 0) refused.insert(call.command);
    if (counts && counts(call.begin)) counted.push_back(call.command);
  }
  std::ranges::sort(counted);
  KernelTallies tallies;
  for (const Command& command : trace.commands) {
    if (command.kind != CommandKind::kernel || (counts && !std::ranges::binary_search(counted, command.id)))
      continue;
    const DeviceIndex device = trace.device_of(command.queue);
    Total& total = tallies[{device, command.name}].total;
    if (total.name.empty()) total.name = trace.name(command.name);
    total.device = device;
    const bool was_refused = refused.contains(command.id);
    if (was_refused || command.status != 0) ++total.failed;
    if (!was_refused) ++total.count;
  }
  add_kernel_times(tallies, analysis, counts);
  return longest_first(tallies);
}

}  // namespace cltare
