#include "core/workload/kernel_building.h"

#include <fmt/format.h>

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

}  // namespace cltare
