#include <gtest/gtest.h>

#include <set>

#include "core/tuning/candidates.h"
#include "core/workload/built_in.h"
#include "core/workload/gemm/defaults.h"
#include "core/workload/gemm/designs.h"
#include "core/workload/gemm/size_class.h"
#include "tests/support/job_maker.h"
#include "tests/unit/any.h"

namespace cltare {
namespace {

std::int64_t up_to(std::int64_t most) {
  return any_between<std::int64_t>(1, most + 1);
}

DeviceInfo any_device() {
  DeviceInfo device = fake_device(*rc::gen::element(DeviceType::gpu, DeviceType::cpu), "D");
  device.vendor_id = *rc::gen::element(nvidia_vendor, intel_vendor, 0U);
  if (device.vendor_id == nvidia_vendor) device.compute_capability = *rc::gen::element(75U, 90U);
  device.float_lanes = *rc::gen::element(4U, 8U, 16U);
  device.compute_units = static_cast<std::uint32_t>(up_to(200));
  device.largest_group = std::uint64_t{1} << (up_to(11) - 1);
  device.largest_group_sides = {device.largest_group, 1, 1};
  device.local_memory_bytes = 1024 * up_to(64);
  return device;
}

Plan any_job() {
  const auto side = [] { return up_to(std::int64_t{1} << up_to(18)); };
  return {.shape = {side(), side(), side()}, .precision = *rc::gen::element(Precision::f32, Precision::f64)};
}

DeviceInfo large_gpu() {
  DeviceInfo device = fake_device(DeviceType::gpu, "G");
  device.compute_units = 132;
  device.vendor_id = nvidia_vendor;
  return device;
}

RC_GTEST_PROP(Tilings, AllThatAreOfferedSuitTheDevice, ()) {
  const DeviceInfo device = any_device();
  const Plan job = any_job();
  const std::vector<Tiling> tilings = tilings_to_try(job, device);
  RC_ASSERT(tilings.front() == default_tilings(job, job.rows(), device).front());
  for (const Tiling& tiling : tilings) RC_ASSERT(suits(tiling, job.precision, device));
}

RC_GTEST_PROP(Tilings, AllSplitsOfAJobTakeOnlyAFew, ()) {
  const DeviceInfo device = any_device();
  const Plan job = any_job();
  std::set<std::string> builds;
  for (int percent = 1; percent <= 100; percent += 1 + percent / 10)
    builds.insert(gemm_designs(Kernel::tuned, job, ceil_div(job.rows() * percent, 100), device)
                      .front()
                      .program.options);
  RC_ASSERT(builds.size() <= 4U);
}

RC_GTEST_PROP(Schedules, CoverTheWorkInRoomThatTheMatricesBound, ()) {
  const DeviceInfo device = any_device();
  const Plan job = any_job();
  const auto [m, n, k] = job.shape;
  const GemmBatch batch{job.shape};
  const GemmDesign design = gemm_designs(Kernel::tuned, job, m, device).front();
  const Schedule schedule = schedule_for(design.tiling, job, batch, device);
  RC_ASSERT(schedule.whole_tiles + schedule.split_tiles == batch.tiles(design.tiling));
  RC_ASSERT(ceil_div(k, schedule.part_depth) == schedule.parts);
  const auto packed = static_cast<std::int64_t>(packed_bytes(design, batch, job.precision) /
                                                static_cast<double>(element_bytes(job.precision)));
  constexpr std::int64_t negligible = 1 << 20;
  RC_ASSERT(packed + schedule.partial_sums(design.tiling) <= 3 * (m * k + k * n + m * n) + negligible);
}

TEST(Schedules, FewTilesOnALargeGpuShareOutK) {
  const Plan job{.shape = {128, 128, 262'144}};
  const Tiling tiling = default_tilings(job, job.rows(), large_gpu()).front();
  EXPECT_GE(schedule_for(tiling, job, {job.shape}, large_gpu()).groups(), 128);
}

// Stored tunings are found by these names.
TEST(SizeClasses, KeepTheirNames) {
  for (const auto& [side, name] :
       {std::pair(256, "small"), {1024, "medium"}, {8192, "large"}, {4097, "unaligned large"}}) {
    const Plan job = alone({.shape = {side, side, side}}, large_gpu());
    EXPECT_EQ(size_class(job, job.shares[0]), name);
  }
}

RC_GTEST_PROP(Chunks, CoverEachElementOfCOnce, ()) {
  const Plan plan{.shape = {up_to(3000), up_to(12'000), up_to(5)}};
  const std::int64_t rows = up_to(plan.shape.m);
  const std::int64_t n = plan.shape.n;
  std::vector<std::pair<std::int64_t, std::int64_t>> runs;
  for (const Chunk& chunk : built_in_workload_of(plan).chunks(plan, rows)) {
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
