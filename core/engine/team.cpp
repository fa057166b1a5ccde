#include "core/engine/team.h"

#include <atomic>

namespace cltare {
namespace {

/// Waking a thread can take longer than a small multiply, so the clock starts once all are awake. This
/// spins, since a thread that yields tends to land behind the other worker, on the same core.
void spin_barrier(std::atomic<std::ptrdiff_t>& asleep) {
  const Nanos give_way_from = host_time() + 20 * millisecond;
  for (--asleep; asleep > 0;) {
    if (host_time() > give_way_from) std::this_thread::yield();
  }
}

void collect_what_finished(Backend& backend) {
  try {
    backend.collect();
  } catch (const Failure& /*later*/) {
    return;  // The first failure is the one to report.
  }
}

}  // namespace

SplitTimes Team::step(Phase phase, const std::function<void(Backend&, DeviceIndex)>& task) {
  const std::uint32_t step = steps_++;
  std::atomic<std::ptrdiff_t> asleep = 0;
  for (DeviceIndex device = 0; device < workers_.size(); ++device) asleep += has_work_(device) ? 1 : 0;
  std::vector<Interval> device_spans(workers_.size());
  std::vector<std::future<void>> results;
  for (DeviceIndex device = 0; device < workers_.size(); ++device) {
    Worker* worker = workers_[device];
    if (!has_work_(device)) continue;
    results.push_back(worker->post([&, worker, device](Backend& backend) {
      spin_barrier(asleep);
      worker->track().begin_region(step, phase);
      try {
        task(backend, device);
      } catch (const Failure&) {
        collect_what_finished(backend);
        throw;
      }
      device_spans[device] = worker->track().end_region();
      backend.collect();
    }));
  }
  for (const auto& result : results) result.wait();
  for (auto& result : results) result.get();
  Interval span;
  SplitTimes times;
  for (const Interval& device_span : device_spans) {
    span = hull(span, device_span);
    times.busy.push_back(device_span.length());
  }
  times.wall = span.length();
  return times;
}

void Team::own_step(Phase phase, const std::function<void()>& task) {
  own_track_.begin_region(steps_++, phase);
  task();
  own_track_.end_region();
}

}  // namespace cltare
