#include "core/workload/gemm/gpu_tables.h"

#include "core/workload/gemm/tilings.h"

namespace cltare {
namespace {

using Table = std::vector<RatedTiling>;
constexpr TileDesign thin = TileDesign::thin;
constexpr TileDesign tensor = TileDesign::tensor;

/// These spill no registers on Intel's and AMD's GPUs, which tests/spills checks.
Table portable_table(Precision precision) {
  if (precision == Precision::f64) {
    return {{{4, 128, 4, 4, 2, false, thin}, 22, 8, 430, 2.6},
            {{16, 4, 32, 4, 4, false, thin}, 24, 7, 400, 1.7},
            {{16, 1, 32, 4, 1, false, thin}, 13, 12, 390, 2.3},
            {{16, 128, 1, 4, 4, false, thin}, 45, 7, 220, 3.0},
            {{32, 32, 8, 4, 4}, 79, 10, 300, 1.1},
            {{16, 128, 4, 4, 4}, 73, 5, 420, 1.8},
            {{128, 16, 4, 4, 4}, 50, 5, 550, 1.2},
            {{64, 64, 8, 4, 4}, 94, 2, 500, 2.0}};
  }
  return {{{4, 128, 4, 4, 2, false, thin}, 31, 8, 190, 5.1},
          {{16, 4, 32, 4, 4, false, thin}, 31, 9, 300, 1.3},
          {{16, 1, 32, 4, 1, false, thin}, 11, 16, 160, 1.6},
          {{16, 128, 1, 4, 4, false, thin}, 49, 10, 150, 1.5},
          {{32, 32, 8, 4, 4}, 116, 14, 200, 1.1},
          {{16, 128, 8, 4, 4}, 123, 7, 210, 1.2},
          {{128, 16, 8, 4, 4}, 90, 8, 330, 1.6},
          {{64, 64, 8, 8, 4}, 157, 5, 210, 1.1},
          {{128, 64, 8, 8, 4}, 160, 2, 340, 2.0}};
}

/// These need up to 255 registers for each item, or 1024 items in a group.
Table nvidia_table(Precision precision, bool is_aligned) {
  if (precision == Precision::f64) {
    return {{{64, 128, 8, 8, 8}, 110, 2, 540, 1.4},
            {{4, 4, 128, 4, 4, false, thin}, 27, 7, 280, 8.5},
            {{2, 32, 32, 2, 1, false, thin}, 16, 2, 50, 13.4},
            {{64, 128, 8, 8, 8, false, tensor}, 235, 2, 200, 4.1},
            {{64, 64, 8, 8, 4, false, tensor}, 219, 3, 180, 4.3},
            {{32, 32, 8, 4, 2, false, tensor}, 111, 7, 100, 2.7},
            {{32, 128, 8, 8, 4, false, tensor}, 203, 3, 120, 3.8},
            {{128, 32, 8, 8, 4, false, tensor}, 181, 3, 100, 3.6}};
  }
  Table table{{{64, 128, 16, 8, 8}, 200, 3, 500, 1.0},
              {{64, 64, 8, 8, 8}, 182, 6, 380, 2.0},
              {{48, 128, 8, 12, 8, true}, 196, 4, 560, 2.3},
              {{32, 128, 8, 8, 8}, 175, 6, 430, 1.0},
              {{64, 32, 16, 4, 4}, 138, 6, 380, 0.6},
              {{16, 128, 16, 8, 4}, 158, 6, 540, 0.8},
              {{8, 128, 16, 4, 4}, 107, 8, 440, 0.9},
              {{128, 16, 16, 4, 4}, 99, 4, 420, 1.3},
              {{8, 8, 64, 8, 8, false, thin}, 59, 8, 270, 4.4},
              {{4, 1, 128, 4, 1, false, thin}, 17, 16, 300, 6.4},
              {{4, 4, 128, 4, 4, false, thin}, 40, 10, 240, 5.9},
              {{2, 32, 32, 2, 1, false, thin}, 30, 2, 50, 20},
              {{2, 64, 16, 2, 2, false, thin}, 27, 4, 100, 15.7}};
  if (is_aligned) table.push_back({{128, 128, 8, 16, 8, true}, 205, 2, 540, 1.2});
  return table;
}

}  // namespace

std::vector<RatedTiling> gpu_table(Precision precision, bool is_aligned, const DeviceInfo& device) {
  Table table = portable_table(precision);
  if (device.vendor_id == nvidia_vendor)
    std::ranges::copy(nvidia_table(precision, is_aligned), std::back_inserter(table));
  table.push_back({{16, 16, 4, 4, 4}, 20, 16, 600, 1});
  std::erase_if(table, [&](const RatedTiling& entry) { return !suits(entry.tiling, precision, device); });
  table.push_back({{4, 4, 4, 4, 4}, 1, 16, 600, 1});
  return table;
}

}  // namespace cltare
