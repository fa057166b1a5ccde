#include "core/analysis/budgets/totals.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/model/large_vector.h"
#include "core/model/statistics.h"

namespace cltare {
namespace {

struct Samples {
  Total total;
  std::vector<Nanos> times;
  std::vector<std::pair<Nanos, std::int64_t>> runs;  ///< Of folded calls: their mean, and how many they are.
  Nanos folded_time = 0;
  Nanos first_begin = latest_time;
  Nanos first = 0;

  void add(Interval span) {
    push(times, span.length());
    if (span.begin >= first_begin) return;
    first_begin = span.begin;
    first = span.length();
  }

  void add_run(Interval span, std::int64_t count) {
    add({span.begin, span.begin + span.length() / count});
    runs.emplace_back(times.back(), count - 1);
    folded_time = bounded_sum(folded_time, span.length() - times.back());
  }
};

Durations durations_of(Samples& samples) {
  std::vector<Nanos>& times = samples.times;
  std::size_t count = times.size();
  if (!samples.runs.empty()) {
    for (const auto& [mean, more] : samples.runs) count += more;
    for (const Nanos time : times) samples.runs.emplace_back(time, 1);
    std::ranges::sort(samples.runs);
  }
  const auto ranked = [&](std::size_t rank) {
    for (const auto& [time, calls] : samples.runs) {
      if (std::cmp_less(rank, calls)) return time;
      rank -= calls;
    }
    std::ranges::nth_element(times, times.begin() + rank);
    return times[rank];
  };
  Durations durations{samples.folded_time, samples.first, ranked((count - 1) / 2), ranked(tail_rank(count))};
  for (const Nanos time : times) durations.total = bounded_sum(durations.total, time);
  return durations;
}

template <class Key>
std::vector<Total> longest_first(std::map<Key, Samples>& by_key) {
  std::vector<Total> totals;
  totals.reserve(by_key.size());
  for (auto& [key, samples] : by_key) {
    if (!samples.times.empty()) samples.total.time = durations_of(samples);
    totals.push_back(std::move(samples.total));
  }
  std::ranges::stable_sort(totals, std::greater{},
                           [](const Total& total) { return total.time ? total.time->total : -1; });
  return totals;
}

}  // namespace

std::vector<Total> total_calls(const Recording& recording, const Timing& timing, const CallFilter& counts) {
  std::map<NameId, Samples> by_name;
  for (const Call& call : timing.calls.all()) {
    if (counts && !counts(call.begin)) continue;
    Samples& samples = by_name[call.name];
    const DeviceIndex device = recording.device_of(call);
    const std::int64_t count = recording.count_of(call);
    if (samples.total.count == 0) samples.total = {std::string(recording.name(call.name)), device};
    samples.total.count += count;
    if (samples.total.device != device) samples.total.device = no_device;
    if (call.result != 0) samples.total.failed += count;
    count > 1 ? samples.add_run(call.span(), count) : samples.add(call.span());
  }
  return longest_first(by_name);
}

void add_waiting(const Recording& recording, const Timing& timing, const Activities& activities,
                 const CallFilter& counts, std::vector<Total>& calls) {
  std::map<NameId, Nanos> by_name;
  activities.waits.for_each([&](const Item& part) {
    const Call& call = timing.calls.all()[part.source];
    if (!counts || counts(call.begin))
      by_name[call.name] = bounded_sum(by_name[call.name], part.activity.span.length());
  });
  for (const auto& [name, time] : by_name) {
    const auto total = std::ranges::find(calls, recording.name(name), &Total::name);
    if (total != calls.end()) total->waiting = time;
  }
}

std::vector<Total> total_kernels(const Recording& recording, const Timing& timing, const CallFilter& counts) {
  std::map<std::pair<DeviceIndex, NameId>, Samples> by_name;
  for (const Call& call : timing.calls.all()) {
    const Command* command = timing.calls.command_of(call);
    if (command == nullptr || command->kind != CommandKind::kernel || (counts && !counts(call.begin)))
      continue;
    const DeviceIndex device = recording.device_of(call.queue);
    const auto [entry, is_new] = by_name.try_emplace({device, command->name});
    Samples& samples = entry->second;
    if (is_new) samples.total = {std::string(recording.name(command->name)), device};
    if (call.result != 0 || command->status != 0) ++samples.total.failed;
    if (call.result == 0) ++samples.total.count;
    const std::uint32_t index = timing.placed_index(*command);
    if (index == no_index) continue;
    const PlacedCommand launch = timing.devices[device].commands[index];
    samples.add(launch.running());
    if (launch.compiled_at_launch())
      samples.total.hidden_compile = bounded_sum(samples.total.hidden_compile, launch.stall().length());
  }
  return longest_first(by_name);
}

}  // namespace cltare
