#include "core/analysis/kernel_causes.h"

#include <cmath>
#include <tuple>

#include "core/analysis/budgets/totals.h"

namespace cltare {
namespace {

using CauseKind = KernelCause::Kind;
using Space = CountedAccess::Space;

constexpr double cpu_line_bytes = 64;
/// What a core's own caches hold, and a GPU's compute unit's.
constexpr double cpu_cache_bytes = 256 << 10;
constexpr double gpu_cache_bytes = 64 << 10;
/// A larger step is from one row to the next.
constexpr std::int64_t largest_struct = 256;
/// Where more than this share of the fetched bytes is used, the fetch was worth its time.
constexpr double mostly_used = 0.7;

/// A CPU's first cache holds 8 to 12 lines for each place in a page, so neighbours no longer find theirs
/// there.
bool is_crowded(const CountedAccess& access, const DeviceInfo& device) {
  return device.is_processor() && !follows_loop(access, device) && access.stride == access.bytes &&
         access.crowding > 12;
}

/// Gives each kind of waste a rough time in nanoseconds.
class WastePrices {
 public:
  WastePrices(const KernelCounts& counts, const DeviceLimits& limits, const DeviceInfo& device)
      : counts_(counts),
        limits_(limits),
        device_(device),
        units_(std::max(std::min<double>(device.compute_units, static_cast<double>(counts.groups)), 1.0)),
        cycle_(1000.0 / (device.clock_mhz > 0 ? device.clock_mhz : 1000)) {}

  [[nodiscard]] double of_stride(const CountedAccess& access) const {
    if (access.space != Space::global || access.kind == CountedAccess::Kind::atomic) return 0;
    if (is_crowded(access, device_)) return access.count * passes_of(access) * 4 * cycle_ / units_;
    if (used_share(access, device_) > 0.53 || is_hidden_by_cache(access, counts_, device_)) return 0;
    if (!device_.is_processor()) return of_gpu_stride(access);
    return access.count * passes_of(access) * access.bytes * (1 / used_share(access, device_) - 1) /
           limits_.gbps;
  }

  [[nodiscard]] double of_atomics(const CountedAccess& access) const {
    constexpr double least_turns_for_each_address = 32;
    if (access.kind != CountedAccess::Kind::atomic) return 0;
    if (access.space == Space::local)
      return device_.is_processor() ? 0
                                    : (access.count - access.requests * access.addresses) * cycle_ / units_;
    if (access.count * access.bytes < least_turns_for_each_address * access.distinct_bytes) return 0;
    // Cores pass a cache line back and forth. A GPU joins a warp's turns at one address.
    const double cache_lines = std::clamp(access.distinct_bytes / 128, 1.0, 64.0);
    return device_.is_processor() ? access.count * 8 : access.requests * access.addresses / cache_lines;
  }

  [[nodiscard]] double of_banks(const CountedAccess& access) const {
    if (access.space != Space::local || device_.is_processor() || access.bank_turns < 1.9) return 0;
    return access.requests * passes_of(access) * (access.bank_turns - 1) * cycle_ / units_;
  }

  [[nodiscard]] double of_math(const CostlyOperation& operation) const {
    constexpr std::array<double, 6> gpu_instructions{0, 8, 20, 0, 40, 100};
    constexpr std::array<double, 6> cpu_cycles{0, 3, 2, 30, 30, 150};
    // Each work-item's own index takes it to another cache line.
    if (operation.kind == CostlyOperation::Kind::private_index) return operation.count * 128 / limits_.gbps;
    const auto kind = static_cast<std::size_t>(operation.kind);
    const double count = operation.count * (operation.is_double ? 2 : 1);
    return device_.is_processor() ? count * cpu_cycles.at(kind) * cycle_ / units_
                                  : 2 * count * gpu_instructions.at(kind) / limits_.gflops;
  }

  /// A GPU's warp takes as long for one work-item as for all. A unit does about one simple statement a cycle.
  [[nodiscard]] double of_idle_lanes(const CountedLine& line) const {
    const double needed = line.executions.value_or(0) / warp_items;
    const bool is_sparse =
        counts_.group_items >= std::int64_t{warp_items} && 4 * needed <= line.warp_executions;
    return is_sparse && !device_.is_processor() ? (line.warp_executions - needed) * cycle_ / units_ : 0;
  }

  /// Most CPUs and some GPUs do doubles at half the speed of floats, which is seldom worth the digits.
  [[nodiscard]] double of_doubles(const CountedLine& line) const {
    const bool are_slow = limits_.double_gflops > 0 && limits_.double_gflops < limits_.gflops / 4;
    // Fast doubles get a token price, so that a gain which an experiment measures still has a line.
    return line.double_flops / (are_slow ? limits_.double_gflops : 100 * limits_.gflops);
  }

 private:
  static double passes_of(const CountedAccess& access) {
    return access.kind == CountedAccess::Kind::read_write ? 2 : 1;
  }

  /// A unit looks up one cache line a cycle. It keeps what it has read for the group, but not what it writes.
  [[nodiscard]] double of_gpu_stride(const CountedAccess& access) const {
    const double lookups = access.cache_lines - std::ceil(access.least_sectors / 4);
    const double unused = access.kind == CountedAccess::Kind::read ? 1 - access.used_by_group : 1;
    const double sectors = std::min(access.sectors - access.least_sectors, access.sectors * unused);
    return access.requests * passes_of(access) *
           std::max(lookups * cycle_ / units_, sectors * sector_bytes / limits_.gbps);
  }

  const KernelCounts& counts_;
  const DeviceLimits& limits_;
  const DeviceInfo& device_;
  double units_;  ///< That have work.
  double cycle_;
};

CauseKind kind_of_stride(const CountedAccess& access, const DeviceInfo& device, bool has_rows) {
  const std::optional<std::int64_t> stride = effective_stride(access, device);
  if (is_crowded(access, device)) return CauseKind::crowded_pitch;
  if (follows_loop(access, device) && stride) return CauseKind::column_walk;
  if (!device.is_processor() && access.turns > 4 && access.loop_stride == access.bytes)
    return CauseKind::row_each;
  const bool is_tile = has_rows && access.used_by_group > mostly_used;
  if (!stride && !is_tile) return CauseKind::gather;
  const bool is_near = stride && *stride >= -largest_struct && *stride <= largest_struct;
  return is_near ? CauseKind::struct_fields : has_rows ? CauseKind::swapped_indexes : CauseKind::row_each;
}

/// Sums one kind of waste, and keeps the place that has the most.
class WorstPlace {
 public:
  void add(KernelCause place, double price) {
    if (price <= 0 || std::isnan(price)) return;
    sum_ += price;
    if (place.line != line_) on_line_ = dearest_ = 0;
    line_ = place.line;
    on_line_ += price;
    if (price > dearest_) std::tie(dearest_, on_this_line_) = std::pair(price, place);
    if (on_line_ > on_worst_line_) std::tie(on_worst_line_, worst_) = std::pair(on_line_, on_this_line_);
  }

  void report(std::vector<KernelCause>& causes, Nanos time) const {
    if (worst_.line != nullptr)
      causes.emplace_back(worst_).share = std::min(sum_ / static_cast<double>(time), 1.0);
  }

 private:
  double sum_ = 0;
  const CountedLine* line_ = nullptr;
  double on_line_ = 0;
  double dearest_ = 0;
  KernelCause on_this_line_;
  double on_worst_line_ = 0;
  KernelCause worst_;
};

/// The share of the device that has nothing to do. A GPU's unit needs several warps to hide its waits.
double unused_share(const KernelCounts& counts, const DeviceInfo& device) {
  constexpr double least_items_for_a_gpus_unit = 128;
  const double units = std::max(device.compute_units, 1U);
  const auto groups = static_cast<double>(counts.groups);
  const double items = groups * static_cast<double>(counts.group_items);
  return 1 - std::min({1.0, groups / units,
                       device.is_processor() ? 1 : items / (units * least_items_for_a_gpus_unit)});
}

}  // namespace

Roofline::Roofline(const KernelCounts& counts, const DeviceLimits& limits, Nanos time)
    : flops(counts.total(&CountedLine::flops)), peak_gflops(limits.gflops) {
  const double doubles = counts.total(&CountedLine::double_flops);
  if (doubles > 0 && limits.double_gflops > 0)
    peak_gflops = flops / (doubles / limits.double_gflops + (flops - doubles) / limits.gflops);
  const auto length = static_cast<double>(std::max<Nanos>(time, 1));
  memory_share = counts.distinct_bytes / limits.gbps / length;
  arithmetic_share = flops / peak_gflops / length;
}

bool follows_loop(const CountedAccess& access, const DeviceInfo& device) {
  constexpr double least_turns = 16;
  if (!device.is_processor() || access.waits_in_loop) return false;
  // Short rows of uneven length, as in a sparse matrix, still follow each other.
  if (!access.stride && access.loop_stride == access.bytes && access.used_by_group > mostly_used) return true;
  // Where the steps are uneven but the neighbours' are not, it is a small stencil.
  return access.turns >= least_turns && (access.loop_stride || !access.stride);
}

std::optional<std::int64_t> effective_stride(const CountedAccess& access, const DeviceInfo& device) {
  return follows_loop(access, device) ? access.loop_stride : access.stride;
}

bool is_hidden_by_cache(const CountedAccess& access, const KernelCounts& counts, const DeviceInfo& device) {
  if (!device.is_processor())
    return access.extent <= gpu_cache_bytes || (access.used_by_group > mostly_used && access.cache_lines < 6);
  const std::optional<std::int64_t> stride = effective_stride(access, device);
  if (!stride) return access.extent <= 8 * cpu_cache_bytes || access.sectors < 4 * access.least_sectors;
  // A cache has few places for lines that lie a power of two apart.
  const auto step = static_cast<std::uint64_t>(*stride);
  const double crowding = std::clamp(static_cast<double>(step & -step) / cpu_line_bytes, 1.0, 64.0);
  const bool loops = follows_loop(access, device);
  const double kept_lines = loops ? access.turns : static_cast<double>(counts.group_items);
  return access.extent <= cpu_cache_bytes || (!loops && access.used_by_item > mostly_used) ||
         (access.used_by_group > mostly_used && kept_lines * cpu_line_bytes * crowding <= cpu_cache_bytes);
}

double used_share(const CountedAccess& access, const DeviceInfo& device) {
  const std::optional<std::int64_t> stride = effective_stride(access, device);
  if (device.is_processor() && !stride && access.sectors >= 4 * access.least_sectors)
    return std::min(access.bytes / cpu_line_bytes, 1.0);
  if (!device.is_processor() || !stride)
    return access.sectors > 0 ? std::min(access.least_sectors / access.sectors, 1.0) : 1;
  return std::min(access.bytes / std::clamp(std::abs(static_cast<double>(*stride)), 1.0, cpu_line_bytes),
                  1.0);
}

std::vector<KernelCause> find_causes(const KernelCounts& counts, const DeviceLimits& limits,
                                     const DeviceInfo& device, const CapturedLaunch& launch, Nanos time) {
  const bool spills = launch.private_bytes >= least_spilled_bytes && launch.ran_on(device);
  const bool has_rows = launch.grid.global[1] > 1;
  using enum KernelCause::Kind;
  const WastePrices prices(counts, limits, device);
  std::array<WorstPlace, 7> kinds;
  auto& [strides, atomics, banks, maths, doubles, lanes, arrays] = kinds;
  std::vector<KernelCause> causes;
  for (const CountedLine& line : counts.lines) {
    for (const CountedAccess& access : line.accesses) {
      strides.add({kind_of_stride(access, device, has_rows), &line, &access}, prices.of_stride(access));
      atomics.add({contended_atomics, &line, &access}, prices.of_atomics(access));
      banks.add({bank_conflicts, &line, &access}, prices.of_banks(access));
    }
    for (const CostlyOperation& one : line.costly) {
      if (one.kind != CostlyOperation::Kind::private_index) {
        maths.add({costly_math, &line, nullptr, &one}, prices.of_math(one));
      } else if (spills) {
        arrays.add({register_spill, &line, nullptr, &one}, prices.of_math(one));
      }
    }
    lanes.add({idle_lanes, &line}, prices.of_idle_lanes(line));
    doubles.add({double_precision, &line}, prices.of_doubles(line));
    if (line.is_guard && counts.idle_items >= 0.5)
      causes.push_back({.kind = idle_items, .line = &line, .share = counts.idle_work});
  }
  for (const WorstPlace& one : kinds) one.report(causes, std::max<Nanos>(time, 1));
  // Whether more work-items help depends on more than their count, so a fault in a line comes first.
  if (const double unused = unused_share(counts, device); unused >= 0.5 && !counts.lines.empty())
    causes.push_back({.kind = few_items, .line = counts.lines.data(), .share = 0.6 * unused});
  return causes;
}

}  // namespace cltare
