
#include <algorithm>

#include "core/analysis/findings/rules.h"

namespace cltare::rules {

Nanos SteadyRun::over_all_iterations(Nanos time) const {
  return bounded_product(time, static_cast<std::int64_t>(steady.spread.count));
}

Nanos SteadyRun::busy_time(DeviceIndex device) const {
  const Budget& budget = steady.window.devices[device];
  return budget.wall() - budget[Category::idle];
}

std::uint32_t ProgramRun::process_of(ThreadId thread) const {
  const std::size_t index = static_cast<std::size_t>(thread) - 1;
  return index < trace.threads.size() ? trace.threads[index].process : 0;
}

void ProgramRun::for_each_detail(const std::function<void(const Call&, std::uint64_t)>& visit) const {
  std::vector<CallDetail> details = trace.details;
  std::ranges::stable_sort(details, {}, &CallDetail::begin);
  for (const CallDetail& detail : details) {
    const auto same_time = std::ranges::equal_range(program.calls.all(), detail.begin, {}, &Call::begin);
    const auto call = std::ranges::find(same_time, detail.thread, &Call::thread);
    if (call != same_time.end()) visit(*call, detail.value);
  }
}

}  // namespace cltare::rules
