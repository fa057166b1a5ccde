#pragma once

#include "core/analysis/findings/rules.h"

namespace cltare::rules {

/// A device whose overhead costs wall time: the one that finishes the steady iteration last, or any of a
/// traced program's, over the whole run.
struct Bottleneck {
  const DeviceInfo& device;
  Nanos wall;  ///< For a program, only the time in which the device works or is fed.
  Nanos compute;
  Nanos transfers;
  Nanos launching;       ///< `launch` and `sync`.
  double bytes_at_once;  ///< In an iteration, or in a program's average transfer.
  double bytes;          ///< Up and down.
  Nanos pageable;        ///< The part of the transfers that was from or to pageable memory.
  Interval place;
  Nanos repeats;  ///< How often the run has this window.
  bool is_traced;
  Nanos hidden;  ///< More of the transfers, which ran beside compute.

  /// Over the whole run.
  [[nodiscard]] Nanos cost_of(Nanos time) const { return bounded_product(time, repeats); }
  /// "2.75 ms (94%) of each iteration".
  [[nodiscard]] std::string describe_share(Nanos time) const;
  /// " The pinned transfer does that here.", unless it is a traced program.
  [[nodiscard]] std::string try_here(Transfer transfer) const;

  /// Below this, a transfer's time is the command's fixed cost, not the bytes'.
  [[nodiscard]] bool moves_much() const { return bytes_at_once >= 256 * 1024; }
  [[nodiscard]] bool is_transfer_bound() const {
    return moves_much() && transfers > compute && 3 * transfers > wall;
  }
  /// "Moving 12.0 MiB to and from X takes 2.75 ms (94%) of each iteration, at 4.57 GB/s".
  [[nodiscard]] std::string describe_transfers() const;
};

/// None unless that is an OpenCL device with a usable timer.
std::optional<Bottleneck> bottleneck_of(const SteadyRun& run);
/// None unless that device has a usable timer, and enough to do for a remedy to matter.
std::optional<Bottleneck> bottleneck_of(const Trace& trace, const Analysis& analysis, DeviceIndex device);

constexpr std::string_view mapping_advice =
    "This device shares the host's memory, so map its buffers (clEnqueueMapBuffer) instead of copying them.";

}  // namespace cltare::rules
