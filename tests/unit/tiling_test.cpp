#include <gtest/gtest.h>

#include "core/workload/gemm/tilings.h"
#include "core/workload/workload.h"
#include "tests/support/job_maker.h"
#include "tests/unit/any.h"

namespace cltare {
namespace {

std::int64_t up_to(std::int64_t most) {
  return any_between<std::int64_t>(1, most + 1);
}

RC_GTEST_PROP(Tilings, AllThatAreOfferedSuitTheDevice, ()) {
  DeviceInfo device = fake_device(*rc::gen::element(DeviceType::gpu, DeviceType::cpu), "D");
  device.vendor_id = *rc::gen::element(0x10DEU, 0U);
  device.float_lanes = *rc::gen::element(4U, 8U, 16U);
  device.compute_units = static_cast<std::uint32_t>(up_to(200));
  device.largest_group = std::uint64_t{1} << (up_to(11) - 1);
  device.largest_group_sides = {device.largest_group, 1, 1};
  device.local_memory_bytes = 1024 * up_to(64);
  const Plan job{.shape = {up_to(9000), 4 * up_to(2000), 2 * up_to(9)},
                 .precision = *rc::gen::element(Precision::f32, Precision::f64)};
  const std::vector<Tiling> tilings = tilings_to_try(job, device);
  RC_ASSERT(tilings.front() == default_tilings(job, device).front());
  for (const Tiling& tiling : tilings) RC_ASSERT(suits(tiling, job.precision, device));
}

TEST(Tilings, ALargeGpuGetsSmallerTilesForSmallerJobs) {
  DeviceInfo device = fake_device(DeviceType::gpu, "G");
  device.compute_units = 132;
  device.vendor_id = 0x10DE;
  for (const auto& [side, name] :
       {std::pair(256, "small"), {1024, "medium"}, {8192, "large"}, {4097, "unaligned large"}})
    EXPECT_EQ(size_class({.shape = {side, side, side}}, device), name);
}

RC_GTEST_PROP(Chunks, CoverEachElementOfCOnce, ()) {
  const Plan plan{.shape = {up_to(3000), up_to(12'000), up_to(5)}};
  const std::int64_t rows = up_to(plan.shape.m);
  const std::int64_t n = plan.shape.n;
  std::vector<std::pair<std::int64_t, std::int64_t>> runs;
  for (const Chunk& chunk : workload_of(plan).chunks(plan, rows)) {
    RC_ASSERT(chunk.a.first == chunk.c.first / n * plan.shape.k);
    RC_ASSERT(chunk.b.first == chunk.c.first % n);
    RC_ASSERT(chunk.c.length * chunk.c.lines == chunk.rows * chunk.job.shape.n);
    for (std::int64_t line = 0; line < chunk.c.lines; ++line)
      runs.emplace_back(chunk.c.first + line * chunk.c.pitch, chunk.c.length);
  }
  std::ranges::sort(runs);
  std::int64_t end = 0;
  for (const auto& [first, length] : runs) RC_ASSERT(std::exchange(end, first + length) == first);
  RC_ASSERT(end == rows * n);
}

}  // namespace
}  // namespace cltare
