// What the workloads' kernels share.
#pragma once

#include "core/workload/devices.h"

namespace cltare {

/// How many of `piece` it takes to cover `length`.
constexpr std::int64_t ceil_div(std::int64_t length, std::int64_t piece) {
  return (length + piece - 1) / piece;
}

/// `source` after the prelude. `defines` is empty, or begins with a space.
ProgramText built_in_program(std::string_view source, Precision precision, std::string_view defines);

/// A kernel that runs along a line, built with GROUP items a group and vectors of LANES.
struct LineKernel {
  BuiltKernel* kernel = nullptr;
  std::int64_t group = 1;
  std::int64_t lanes = 1;

  [[nodiscard]] Grid grid(std::int64_t groups) const {
    return {{static_cast<std::size_t>(groups * group)}, {static_cast<std::size_t>(group)}};
  }
};

/// A CPU gets groups of one item, and any other device the largest that it and its compiler allow.
LineKernel build_line_kernel(OpenclDevice& device, std::string_view source, const std::string& name,
                             Precision precision, const std::string& defines = "");

/// A GPU that may drive a display gets short launches, with a wait after each but the last.
void launch_in_blocks(OpenclDevice& device, LaunchPacer& pacer, const Block& whole, double flops_per_group,
                      std::int64_t least_groups, const std::function<void(const Block&)>& launch);

}  // namespace cltare
