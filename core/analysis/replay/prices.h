// What a device's driver charges, from the probes that ran after a job or a traced program.
#pragma once

#include <array>

#include "core/model/operations.h"
#include "core/model/recording.h"

namespace cltare {

/// What a profiled event adds to a command. Each is 0 where the difference was within the probe's noise.
struct Surcharge {
  Nanos call = 0;
  Nanos blocking_call = 0;
  Nanos run = 0;
  Nanos gap = 0;        ///< After the command before it.
  Nanos least_gap = 0;  ///< What an empty command still has without it. Below 0 where neighbours overlap.
};

/// Of one kind of command at its smallest, with a profiled event.
struct CommandPrice {
  Nanos call = 0;
  Nanos gap = 0;  ///< From the end of one to the start of the next, in a full queue.
  /// Against a command with no event, and against one with a plain event.
  std::array<Surcharge, 2> surcharges;
};

class DevicePrices {
 public:
  DevicePrices(const Recording& recording, DeviceIndex device);

  [[nodiscard]] bool knows_commands() const { return knows_commands_; }
  /// All zero if they are not known.
  [[nodiscard]] const CommandPrice& of(CommandKind kind) const;
  /// For a large transfer of that kind. None if it is not known.
  [[nodiscard]] std::optional<double> nanos_per_byte(CommandKind kind, Transfer memory) const {
    return rates_.at(category_of(kind) == Category::upload ? 0 : 1).at(memory == Transfer::pinned ? 1 : 0);
  }

 private:
  bool knows_commands_ = false;
  std::array<CommandPrice, words_of(event_prices::Small{}).size()> commands_;
  std::array<std::array<std::optional<double>, 2>, 2> rates_;  ///< Up and down, each pageable and pinned.
};

/// One for each device.
using Prices = std::vector<DevicePrices>;
Prices prices_in(const Recording& recording);

}  // namespace cltare
