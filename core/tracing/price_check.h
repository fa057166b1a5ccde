#pragma once

#include <functional>
#include <map>
#include <set>

#include "core/model/recording.h"

namespace cltare {

/// Measures what a traced program's devices charge for commands, events and bytes, which predictions need.
/// That takes a second or two and disturbs whatever else is running. So it is done only where those prices
/// could matter to the run, never beside another cltare, and once for each device and driver version.
class PriceCheck {
 public:
  void observe(const Batch& batch);
  /// Those that are stored from earlier runs. Each call gives only what no earlier one has.
  std::vector<Timings> take_stored();
  /// The others, once the program has ended. It leaves out a device that can't be found or that fails. Where
  /// the program computed at length on a device that others often beat, it also adds the machine's devices.
  void measure(bool is_cold, const std::function<bool()>& should_stop, Tables& found);

 private:
  struct Use {
    DeviceInfo device;
    std::int64_t commands = 0;
    std::int64_t transfers = 0;
    double pageable_bytes = 0;
    std::set<Probe::Kind> priced;
  };

  /// Without those that it has the prices of.
  [[nodiscard]] std::vector<Probe::Kind> probes_for(const Use& use) const;

  std::vector<Use> uses_;  ///< One for each device.
  std::map<QueueId, DeviceIndex> queues_;
  Interval span_;
  double busy_time_ = 0;  ///< Of all commands.
};

}  // namespace cltare
