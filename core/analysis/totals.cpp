#include "core/analysis/totals.h"

#include <algorithm>
#include <map>

namespace cltare {
namespace {

/// Only a damaged file reaches the limit.
Nanos bounded_sum(Nanos a, Nanos b) {
  return std::min(a + b, latest_time);
}

template <class Key, class Total>
std::vector<Total> longest_first(std::map<Key, Total> by_key) {
  std::vector<Total> totals;
  totals.reserve(by_key.size());
  for (auto& entry : by_key) totals.push_back(std::move(entry.second));
  std::ranges::stable_sort(totals, std::greater{}, &Total::time);
  return totals;
}

}  // namespace

std::vector<CallTotal> total_calls(const Trace& trace, const std::vector<DeviceLog>& logs) {
  std::map<NameId, CallTotal> totals;
  for (const DeviceLog& log : logs) {
    for (const Call& call : log.calls) {
      CallTotal& total = totals[call.name];
      if (total.count++ == 0) total.name = trace.name(call.name);
      total.time = bounded_sum(total.time, call.span().length());
      if (call.result != 0) ++total.failed;
    }
  }
  return longest_first(std::move(totals));
}

std::vector<KernelTotal> total_kernels(const Trace& trace, const std::vector<DeviceLog>& logs) {
  std::map<std::pair<DeviceIndex, NameId>, KernelTotal> totals;
  for (const Command& command : trace.commands) {
    const DeviceIndex device = trace.device_of(command.queue);
    if (command.kind != CommandKind::kernel || device == no_device) continue;
    KernelTotal& total = totals[{device, command.name}];
    if (total.count++ == 0) total = {std::string(trace.name(command.name)), device, 1};
  }
  for (DeviceIndex device = 0; device < logs.size(); ++device) {
    for (const PlacedCommand& command : logs[device].commands) {
      const auto total = totals.find({device, command.record.name});
      if (command.record.kind != CommandKind::kernel || total == totals.end()) continue;
      total->second.time = bounded_sum(total->second.time.value_or(0), command.running().length());
    }
  }
  return longest_first(std::move(totals));
}

}  // namespace cltare
