// Chooses a GPU's tiling and schedule by estimating the time of each. The estimates only rank the choices,
// and are never shown.
#include "core/workload/gemm/gpu_defaults.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/workload/gemm/gpu_tables.h"
#include "core/workload/gemm/tilings.h"

namespace cltare {
namespace {

// Fitted with the tilings' ratings. Times are in nanoseconds, and rates are for one compute unit.
constexpr double memory_rate = 41;
constexpr double partial_sums_rate = 31;
constexpr double adding_launch = 5200;
constexpr double adding_one_part = 6;
constexpr double slower_reading_when_empty = 0.6;

/// Times that overlap, but not wholly.
double overlapped(double a, double b) {
  return std::cbrt(a * a * a + b * b * b);
}

/// Intel counts execution units, of which 16 make up what the others call a compute unit.
std::int64_t units_of(const DeviceInfo& device) {
  return std::max<std::int64_t>(device.compute_units / (device.vendor_id == intel_vendor ? 16 : 1), 1);
}

struct Choice {
  Tiling tiling;
  Schedule schedule;
  double time = 0;
};

class Estimator {
 public:
  Estimator(const GemmBatch& batch, Precision precision, const DeviceInfo& device)
      : batch_(batch),
        device_(device),
        bytes_(static_cast<double>(element_bytes(precision))),
        units_(units_of(device)) {}

  /// Tries cutting K for all the tiles, and for only those of the last wave, so as to fill one or more waves.
  [[nodiscard]] Choice best_for(const RatedTiling& entry) const {
    const Tiling& tiling = entry.tiling;
    const std::int64_t tiles = batch_.tiles(tiling);
    const std::int64_t k = batch_.shape.k;
    const auto resident = static_cast<std::int64_t>(entry.resident);
    const std::int64_t last_wave = tiles % (units_ * resident);
    const Schedule whole{tiles, 0, 1, k};
    Choice best{tiling, whole, time(entry, whole)};
    if (last_wave == 0) return best;
    for (const std::int64_t groups :
         std::array<std::int64_t, 5>{1, 2, resident / 2, resident, 2 * resident}) {
      const Schedule split = split_along_k(tiles, last_wave, k, groups * units_ / last_wave,
                                           std::max<std::int64_t>(tiling.depth, 16));
      const double split_time = time(entry, split);
      if (split_time < best.time && has_room_for(split, tiling)) best = {tiling, split, split_time};
    }
    return best;
  }

 private:
  [[nodiscard]] double elements() const {
    const auto [m, n, k] = batch_.shape;
    return static_cast<double>(m * k + k * n + m * n) * static_cast<double>(batch_.count);
  }

  [[nodiscard]] bool has_room_for(const Schedule& schedule, const Tiling& tiling) const {
    return static_cast<double>(schedule.partial_sums(tiling)) <= 2 * elements();
  }

  /// The busiest unit runs its groups in waves. A wave that is too small to hide latency takes no less time.
  [[nodiscard]] double waves(const RatedTiling& entry, std::int64_t groups, std::int64_t depth) const {
    const Tiling& tiling = entry.tiling;
    const double step =
        static_cast<double>(tiling.tile_rows * tiling.tile_columns * tiling.depth) / entry.speed;
    // A unit has four schedulers, and the one with the most warps sets its pace.
    const double warps_each = static_cast<double>(group_items(tiling, device_)) / (4 * 32);
    const auto wave = [&](double count) {
      return count > 0 ? overlapped(std::ceil(count * warps_each) / warps_each * step, entry.lone_step) : 0;
    };
    const auto each = static_cast<double>(ceil_div(groups, units_));
    double last = std::fmod(each, entry.resident);
    // Groups that follow a full wave crowd into the units that finished first, the more so the fewer fit.
    if (last > 0 && each > entry.resident) last += (entry.resident - last) / std::pow(entry.resident - 1, 2);
    return (static_cast<double>(ceil_div(depth, tiling.depth)) + entry.extra_steps) *
           (std::floor(each / entry.resident) * wave(entry.resident) + wave(last));
  }

  [[nodiscard]] double reading(const RatedTiling& entry, const Schedule& schedule) const {
    const auto n = static_cast<double>(batch_.shape.n);
    // A tile that is narrower than a cache line fetches more of B than it uses.
    const double waste =
        std::max(std::min(n, 64 / bytes_) / static_cast<double>(entry.tiling.tile_columns) - 1, 0.0);
    const double fetched = elements() + waste * n * static_cast<double>(batch_.shape.k * batch_.count);
    const double empty =
        std::max(1 - static_cast<double>(ceil_div(schedule.groups(), units_)) / entry.resident, 0.0);
    return each_unit(fetched) / memory_rate * (1 + slower_reading_when_empty * empty);
  }

  [[nodiscard]] double time(const RatedTiling& entry, const Schedule& schedule) const {
    const double computing = waves(entry, schedule.whole_tiles, batch_.shape.k) +
                             waves(entry, schedule.split_tiles * schedule.parts, schedule.part_depth);
    const double adding =
        adding_launch + adding_one_part * static_cast<double>(schedule.parts) +
        each_unit(static_cast<double>(schedule.partial_sums(entry.tiling))) / partial_sums_rate;
    return overlapped(computing, reading(entry, schedule)) + (schedule.split_tiles > 0 ? adding : 0);
  }

  /// Its share of so many elements, in bytes.
  [[nodiscard]] double each_unit(double elements) const {
    return elements * bytes_ / static_cast<double>(units_);
  }

  GemmBatch batch_;
  const DeviceInfo& device_;
  double bytes_;
  std::int64_t units_;
};

/// The quickest first.
std::vector<Choice> ranked(const std::vector<RatedTiling>& table, const Plan& job, std::int64_t rows,
                           const DeviceInfo& device) {
  const GemmBatch batch = gemm_batch_of(job, rows);
  const Estimator estimator(batch, job.precision, device);
  std::vector<Choice> choices;
  for (const RatedTiling& entry : table) {
    if (entry.tiling.design != TileDesign::thin || is_thin(batch.shape))
      choices.push_back(estimator.best_for(entry));
  }
  std::ranges::stable_sort(choices, {}, &Choice::time);
  return choices;
}

/// Whether it may work where the other didn't build, spilled registers or had too many items.
bool asks_for_less(const Tiling& tiling, const Tiling& than, const DeviceInfo& device) {
  if (tiling.design == TileDesign::tensor) return false;
  const auto needs = [&](const Tiling& one) {
    return std::pair{one.rows * one.columns, group_items(one, device)};
  };
  return than.design == TileDesign::tensor || needs(tiling) < needs(than);
}

}  // namespace

std::vector<Tiling> gpu_tilings(const Plan& job, std::int64_t rows, const DeviceInfo& device) {
  const auto table = gpu_table(job.precision, is_aligned(job.shape, job.precision, device), device);
  // Every share takes the best tiling for one of these parts of the job, so that few are ever built.
  std::vector<Tiling> few;
  for (const std::int64_t part : {1, 8, 32, 100}) {
    const std::int64_t part_rows =
        job.batch > 1 ? ceil_div(job.batch, part) * job.shape.m : ceil_div(job.shape.m, part);
    few.push_back(ranked(table, job, part_rows, device).front().tiling);
  }
  const std::vector<Choice> choices = ranked(table, job, rows, device);
  const auto first = std::ranges::find_first_of(choices, few, {}, &Choice::tiling);
  std::vector<Tiling> tilings{first != choices.end() ? first->tiling : few.front()};
  for (const Choice& choice : choices) {
    if (asks_for_less(choice.tiling, tilings.back(), device)) tilings.push_back(choice.tiling);
  }
  if (tilings.back() != table.back().tiling) tilings.push_back(table.back().tiling);
  return tilings;
}

Schedule gpu_schedule(const Tiling& tiling, const GemmBatch& batch, Precision precision,
                      const DeviceInfo& device) {
  // A tuned tiling borrows the rating of the most similar one.
  RatedTiling entry =
      std::ranges::min(gpu_table(precision, is_aligned(batch.shape, precision, device), device), {},
                       [&](const RatedTiling& rated) { return distance(rated.tiling, tiling); });
  entry.tiling = tiling;
  return Estimator(batch, precision, device).best_for(entry).schedule;
}

}  // namespace cltare
