#include "core/workload/gemm/tilings.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/workload/kernel_building.h"

namespace cltare {
namespace {

constexpr std::uint32_t nvidia = 0x10DE;

struct SizedDefault {
  const char* size_class = "";
  Tiling tiling;
  double speed = 1;    ///< With enough tiles for every unit, against the others of its table.
  double at_once = 1;  ///< The groups that a unit needs for that speed.
};

bool is_cpu(const DeviceInfo& device) {
  return device.type == DeviceType::cpu;
}

bool has_wide_vectors(const DeviceInfo& device) {
  return device.float_lanes >= 16;
}

bool is_aligned(const Plan& job, const DeviceInfo& device) {
  const std::int64_t lanes = vector_lanes(job.precision, device);
  return is_cpu(device) || (job.shape.n % lanes == 0 && job.shape.k % lanes == 0);
}

/// The sums must fit the vector registers: 16 with AVX2, and 32 with AVX-512.
std::vector<SizedDefault> cpu_defaults(Precision precision, const DeviceInfo& device) {
  const std::int64_t lanes = vector_lanes(precision, device);
  const std::int64_t columns = (has_wide_vectors(device) ? 4 : 2) * lanes;
  const std::int64_t kibibyte = 1024 / static_cast<std::int64_t>(element_bytes(precision));
  const Tiling large = has_wide_vectors(device) ? Tiling{264, kibibyte, kibibyte, 6, columns}
                                                : Tiling{144, 2 * kibibyte, kibibyte, 6, columns};
  return {{"small", {48, kibibyte, kibibyte, 6, columns}, 0.93},
          {"medium", {132, kibibyte, kibibyte, 6, columns}, 0.97},
          {"large", large, 1}};
}

std::vector<SizedDefault> gpu_defaults(const Plan& job, const DeviceInfo& device) {
  const bool is_f32 = job.precision == Precision::f32;
  if (!is_aligned(job, device) || !is_f32)
    return {{"small", {32, 32, 8, 4, 4}, 0.55}, {"large", {64, 128, 8, 8, 8, is_f32}, 1}};
  // Few other GPUs are known to give one item the 230 registers that the largest needs.
  const Tiling large =
      device.vendor_id == nvidia ? Tiling{128, 128, 8, 16, 8, true} : Tiling{128, 128, 8, 8, 8};
  return {{"small", {32, 32, 16, 4, 4}, 0.55}, {"medium", {64, 128, 16, 8, 8}, 0.93}, {"large", large, 1, 2}};
}

/// Large tiles are faster, but they pad the edges and leave units idle at the end.
SizedDefault best_default(const Plan& job, const DeviceInfo& device) {
  const auto time = [&](const SizedDefault& choice) {
    const Tiling& tiling = choice.tiling;
    const auto area = static_cast<double>(tiling.tile_rows * tiling.tile_columns);
    const auto units = static_cast<double>(std::max(usable_units(device, job.cores), 1U));
    if (is_cpu(device)) {
      // A core skips a tile's padding, but cores drift apart by about a tile.
      const double elements = static_cast<double>(job.rows()) * static_cast<double>(job.shape.n);
      return (elements / units + area) / choice.speed;
    }
    const double tiles = static_cast<double>(pieces(job.shape.m, tiling.tile_rows) * job.batch) *
                         static_cast<double>(pieces(job.shape.n, tiling.tile_columns));
    return std::ceil(tiles / units / choice.at_once) * choice.at_once * area / choice.speed;
  };
  return std::ranges::min(is_cpu(device) ? cpu_defaults(job.precision, device) : gpu_defaults(job, device),
                          {}, time);
}

bool suits_cpu(const Tiling& tiling, Precision precision, const DeviceInfo& device) {
  constexpr std::int64_t most_stack_bytes = 640 << 10;
  const std::int64_t lanes = vector_lanes(precision, device);
  const std::int64_t own_elements = tiling.tile_rows * (tiling.depth + lanes + tiling.tile_columns);
  return tiling.columns % lanes == 0 && tiling.depth % lanes == 0 && !tiling.by_columns &&
         tiling.rows * tiling.columns <= 32 * lanes &&
         own_elements * static_cast<std::int64_t>(element_bytes(precision)) <= most_stack_bytes;
}

bool suits_gpu(const Tiling& tiling, Precision precision, const DeviceInfo& device) {
  const std::int64_t lanes = vector_lanes(precision, device);
  const std::int64_t items = group_items(tiling, device);
  const auto bytes = static_cast<std::int64_t>(element_bytes(precision));
  const auto is_whole_vectors = [&](std::int64_t side) {
    return side >= lanes && std::has_single_bit(static_cast<std::uint64_t>(side));
  };
  const bool is_right = std::ranges::all_of(std::array{tiling.tile_rows, tiling.tile_columns, tiling.depth,
                                                       tiling.rows, tiling.columns},
                                            is_whole_vectors) &&
                        (items == 1 || tiling.tile_rows > tiling.rows) &&
                        std::min(tiling.tile_rows, tiling.tile_columns) * tiling.depth >= items * lanes;
  if (!is_right || tiling.rows * tiling.columns * bytes > 512 || tiling.depth > 32) return false;
  const auto local_bytes = 2 * tiling.depth * (tiling.tile_rows + lanes + tiling.tile_columns) * bytes;
  const auto& sides = device.largest_group_sides;
  return std::cmp_less_equal(local_bytes, device.local_memory_bytes) && !sides.empty() &&
         std::cmp_less_equal(items, std::min(device.largest_group, sides[0]));
}

void add_cpu_tilings(std::vector<Tiling>& all, std::int64_t lanes, bool has_32_registers) {
  using Pair = std::pair<std::int64_t, std::int64_t>;
  const auto blocks =
      has_32_registers ? std::array{Pair{6, 4}, Pair{12, 2}} : std::array{Pair{6, 2}, Pair{4, 2}};
  for (const auto& [rows, vectors] : blocks) {
    for (const std::int64_t tile_rows : {24, 48, 96, 132, 192, 264}) {
      for (const std::int64_t tile_columns : {64, 128, 256, 512}) {
        for (const std::int64_t depth : {128, 256, 512})
          all.push_back({tile_rows, tile_columns, depth, rows, vectors * lanes});
      }
    }
  }
}

void add_gpu_tilings(std::vector<Tiling>& all) {
  using Pair = std::pair<std::int64_t, std::int64_t>;
  for (const auto& [rows, columns] : {Pair{16, 8}, {8, 16}, {8, 8}, {8, 4}, {4, 8}, {4, 4}}) {
    for (const auto& [down, across] : {Pair{8, 32}, {16, 16}, {8, 16}, {16, 8}, {8, 8}}) {
      for (const std::int64_t depth : {8, 16}) {
        for (const bool by_columns : {false, true})
          all.push_back({down * rows, across * columns, depth, rows, columns, by_columns});
      }
    }
  }
}

/// In doublings.
double distance(const Tiling& a, const Tiling& b) {
  double sum = 0;
  for (const auto& [name, side] : tiling_sides) sum += std::abs(std::log2(fraction(a.*side, b.*side)));
  return sum;
}

}  // namespace

std::int64_t vector_lanes(Precision precision, const DeviceInfo& device) {
  const std::size_t cpu_bytes = has_wide_vectors(device) ? 64 : 32;
  return static_cast<std::int64_t>((is_cpu(device) ? cpu_bytes : 16) / element_bytes(precision));
}

std::int64_t group_items(const Tiling& tiling, const DeviceInfo& device) {
  return is_cpu(device) ? 1 : tiling.tile_rows / tiling.rows * (tiling.tile_columns / tiling.columns);
}

bool suits(const Tiling& tiling, Precision precision, const DeviceInfo& device) {
  const auto [least, most] =
      std::minmax({tiling.tile_rows, tiling.tile_columns, tiling.depth, tiling.rows, tiling.columns});
  if (least < 1 || most > 4096 || tiling.tile_rows % tiling.rows != 0 ||
      tiling.tile_columns % tiling.columns != 0)
    return false;
  return is_cpu(device) ? suits_cpu(tiling, precision, device) : suits_gpu(tiling, precision, device);
}

std::vector<Tiling> default_tilings(const Plan& job, const DeviceInfo& device) {
  std::vector<Tiling> tilings{best_default(job, device).tiling};
  if (is_cpu(device)) return tilings;
  for (const Tiling& smaller :
       {Tiling{64, 128, 8, 8, 8}, {64, 64, 8, 8, 8}, {32, 32, 8, 4, 4}, {16, 16, 8, 4, 4}}) {
    if (smaller.tile_rows * smaller.tile_columns <= tilings[0].tile_rows * tilings[0].tile_columns &&
        smaller != tilings[0])
      tilings.push_back(smaller);
  }
  std::erase_if(tilings, [&](const Tiling& tiling) { return !suits(tiling, job.precision, device); });
  tilings.push_back({4, 4, 4, 4, 4});
  return tilings;
}

std::string size_class(const Plan& job, const DeviceInfo& device) {
  return std::string(is_aligned(job, device) ? "" : "unaligned ") + best_default(job, device).size_class;
}

std::vector<Tiling> tilings_to_try(const Plan& job, const DeviceInfo& device) {
  const std::vector<Tiling> defaults = default_tilings(job, device);
  std::vector<Tiling> all;
  if (is_cpu(device)) {
    add_cpu_tilings(all, vector_lanes(job.precision, device), has_wide_vectors(device));
  } else {
    add_gpu_tilings(all);
  }
  std::erase_if(all, [&](const Tiling& tiling) {
    return !suits(tiling, job.precision, device) || std::ranges::find(defaults, tiling) != defaults.end();
  });
  all.insert(all.begin(), defaults.begin(), defaults.end());
  std::ranges::stable_sort(all, {}, [&](const Tiling& tiling) { return distance(tiling, defaults.front()); });
  return all;
}

}  // namespace cltare
