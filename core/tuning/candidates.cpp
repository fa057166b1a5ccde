#include "core/tuning/candidates.h"

#include <algorithm>

#include "core/workload/gemm/defaults.h"
#include "core/workload/gemm/tilings.h"

namespace cltare {
namespace {

using Pair = std::pair<std::int64_t, std::int64_t>;

void add_cpu_tilings(std::vector<Tiling>& all, std::int64_t lanes, bool has_32_registers) {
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
  for (const auto& [rows, columns] : {Pair{16, 8}, {8, 16}, {8, 8}, {8, 4}, {4, 8}, {4, 4}}) {
    for (const auto& [down, across] : {Pair{8, 32}, {16, 16}, {8, 16}, {16, 8}, {8, 8}}) {
      for (const std::int64_t depth : {8, 16}) {
        for (const bool by_columns : {false, true})
          all.push_back({down * rows, across * columns, depth, rows, columns, by_columns});
      }
    }
  }
}

/// Those in which one side is halved or doubled.
std::vector<Tiling> neighbours_of(const Tiling& tiling) {
  std::vector<Tiling> all;
  for (const auto& [name, side] : tiling_sides) {
    all.emplace_back(tiling).*side /= 2;
    all.emplace_back(tiling).*side *= 2;
  }
  return all;
}

}  // namespace

std::vector<Tiling> tilings_to_try(const Plan& job, const DeviceInfo& device) {
  std::vector<Tiling> tilings = default_tilings(job, job.rows(), device);
  const Tiling first = tilings.front();
  std::vector<Tiling> others;
  if (is_thin(job.shape) || first.design != TileDesign::general) {
    others = neighbours_of(first);
  } else if (is_cpu(device)) {
    add_cpu_tilings(others, vector_lanes(job.precision, device), has_wide_vectors(device));
  } else {
    add_gpu_tilings(others);
  }
  for (const Tiling& tiling : others) {
    if (suits(tiling, job.precision, device) && std::ranges::find(tilings, tiling) == tilings.end())
      tilings.push_back(tiling);
  }
  std::ranges::stable_sort(tilings, {}, [&](const Tiling& tiling) { return distance(tiling, first); });
  return tilings;
}

}  // namespace cltare
