#include "core/workload/kernel_building.h"

#include <fmt/format.h>

#include <chrono>

#include "kernels/sources.h"

namespace cltare {

ProgramText built_in_program(std::string_view source, Precision precision, std::string_view defines) {
  const char* real = precision == Precision::f64 ? "-D REAL=double -D USES_DOUBLE" : "-D REAL=float";
  return {std::string(kernels::prelude).append(source), fmt::format("-w {}{}", real, defines)};
}

LineKernel build_line_kernel(OpenclDevice& device, std::string_view source, const std::string& name,
                             Precision precision, const std::string& defines) {
  const DeviceInfo& info = device.info();
  const bool is_cpu = info.type == DeviceType::cpu;
  const std::size_t vector_bytes = is_cpu ? 64 : 16;
  const std::uint64_t widest = info.largest_group_sides.empty() ? 1 : info.largest_group_sides[0];
  LineKernel line{.lanes = static_cast<std::int64_t>(vector_bytes / element_bytes(precision))};
  for (const std::size_t group : {256, 64, 16, 1}) {
    if (group > 1 && (is_cpu || group > std::min(info.largest_group, widest))) continue;
    line.group = static_cast<std::int64_t>(group);
    line.kernel =
        &device.build(built_in_program(source, precision,
                                       fmt::format(" -D GROUP={} -D LANES={}{}", group, line.lanes, defines)),
                      name);
    if (group <= line.kernel->largest_group) break;
  }
  return line;
}

void launch_in_blocks(OpenclDevice& device, LaunchPacer& pacer, const Block& whole, double flops_per_group,
                      std::int64_t least_groups, const std::function<void(const Block&)>& launch) {
  using Clock = std::chrono::steady_clock;
  Block block =
      device.info().may_drive_display ? pacer.next(whole, {}, flops_per_group, least_groups) : whole;
  if (block != whole) device.finish();  // Or the uploads would count as the first launch's time.
  while (block.row + block.rows < whole.rows || block.column + block.columns < whole.columns) {
    const Clock::time_point begin = Clock::now();
    launch(block);
    device.finish();
    pacer.observe(flops_per_group * static_cast<double>(block.groups()),
                  std::chrono::nanoseconds(Clock::now() - begin).count());
    block = pacer.next(whole, block, flops_per_group, least_groups);
  }
  launch(block);
}

}  // namespace cltare
