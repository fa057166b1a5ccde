#pragma once

#include <functional>
#include <map>

#include "core/model/recording.h"

namespace cltare {

/// Measures what a traced program's devices charge for commands, events and bytes, which predictions need.
/// That takes a second or two, so it is done only where those prices could matter to the run.
class PriceCheck {
 public:
  void observe(const Batch& batch);
  /// Once the program has ended. It leaves out a device that can't be found or that fails.
  [[nodiscard]] std::vector<Timings> measure(bool is_cold, const std::function<bool()>& should_stop) const;

 private:
  struct Use {
    DeviceInfo device;
    std::int64_t commands = 0;
    std::int64_t transfers = 0;
    double pageable_bytes = 0;
  };

  [[nodiscard]] std::vector<Probe::Kind> probes_for(const Use& use) const;

  std::vector<Use> uses_;  ///< One for each device.
  std::map<QueueId, DeviceIndex> queues_;
  Interval span_;
};

}  // namespace cltare
