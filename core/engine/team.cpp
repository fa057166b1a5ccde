#include "core/engine/team.h"

#include <algorithm>
#include <atomic>

namespace cltare {

void Team::step(Phase phase, const std::function<void(Backend&, DeviceIndex)>& task) {
  const std::uint32_t step = steps_++;
  std::atomic asleep = std::ranges::count_if(workers_, [](const Worker* worker) { return worker != nullptr; });
  std::vector<std::future<void>> results;
  for (DeviceIndex device = 0; device < workers_.size(); ++device) {
    Worker* worker = workers_[device];
    if (worker == nullptr) continue;
    results.push_back(worker->post([&, worker, device](Backend& backend) {
      // Waking a thread can take longer than a small multiply, so the clock starts once all are awake.
      for (--asleep; asleep > 0;) std::this_thread::yield();
      worker->track().begin_step(step, phase);
      task(backend, device);
      worker->track().end_step();
      backend.collect();
    }));
  }
  for (const auto& result : results) result.wait();
  for (auto& result : results) result.get();
}

void Team::own_step(Phase phase, const std::function<void()>& task) {
  own_track_.begin_step(steps_++, phase);
  task();
  own_track_.end_step();
}

}  // namespace cltare
