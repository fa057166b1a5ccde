// What a kernel's counts say about its time on one device.
//
// Counts are not times. A rough price for each kind of waste only decides whether it could explain a good
// part of the measured time, and which line has the most of it. Those prices are never shown.
#pragma once

#include "core/model/capture.h"
#include "core/model/kernel_counts.h"

namespace cltare {

struct Roofline {
  Roofline(const KernelCounts& counts, const DeviceLimits& limits, Nanos time);

  /// Data that stays in a cache can come faster than the memory's limit, which then counts as reached.
  [[nodiscard]] double share() const { return std::min(std::max(memory_share, arithmetic_share), 1.0); }
  [[nodiscard]] bool is_near_limit() const { return share() >= 0.7; }

  double flops = 0;
  double peak_gflops = 0;  ///< For its mix of floats and doubles.
  double memory_share = 0;
  double arithmetic_share = 0;
};

struct KernelCause {
  enum class Kind : std::uint8_t {
    // These six are strided accesses.
    swapped_indexes,
    struct_fields,
    row_each,
    column_walk,
    crowded_pitch,
    gather,
    contended_atomics,
    bank_conflicts,
    register_spill,
    costly_math,
    double_precision,
    idle_items,
    idle_lanes,
    few_items
  };

  Kind kind = Kind::swapped_indexes;
  const CountedLine* line = nullptr;
  const CountedAccess* access = nullptr;       ///< Up to bank_conflicts.
  const CostlyOperation* operation = nullptr;  ///< For register_spill and costly_math.
  double share = 0;                            ///< Of the time, that all waste of its kind might explain.

  [[nodiscard]] bool is_strided() const { return kind <= Kind::gather; }
};

/// A GPU's launch can hardly be shorter, whatever it does.
constexpr Nanos launch_time_floor = 8 * microsecond;

/// One for each kind of waste that there is, however little.
std::vector<KernelCause> find_causes(const KernelCounts& counts, const DeviceLimits& limits,
                                     const DeviceInfo& device, const CapturedLaunch& launch, Nanos time);

/// The step that decides on this device: a CPU runs a work-item's loop before its neighbour's. None if
/// scattered.
std::optional<std::int64_t> effective_stride(const CountedAccess& access, const DeviceInfo& device);
bool follows_loop(const CountedAccess& access, const DeviceInfo& device);
/// Whether a cache hides its stride: its data is small, or the rest of each line is soon used.
bool is_hidden_by_cache(const CountedAccess& access, const KernelCounts& counts, const DeviceInfo& device);
/// Of the bytes that this device moves for it, the share that it asks for. One address for all counts as 1.
double used_share(const CountedAccess& access, const DeviceInfo& device);

}  // namespace cltare
