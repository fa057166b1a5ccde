// The verdict on made-up counts, whose cause is known.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/io/recording_file.h"
#include "core/report/inspection_report.h"
#include "core/workload/capture/launch_shape.h"
#include "tests/support/program.h"
#include "tests/support/short_units.h"

namespace cltare {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Each of 2²⁴ work-items reads one float on line 7. At the GPU's limit that takes 67 µs, and at the
/// CPU's 3.4 ms.
class CountedKernel {
 public:
  static constexpr double items = 1 << 24;

  CountedKernel(DeviceType type, Nanos time) {
    const bool is_gpu = type == DeviceType::gpu;
    inspection.launch = {.kernel = "work",
                         .grid = {{4096, 4096}},
                         .memories = {{.was_changed = true}},
                         .all_launches_time = 10 * time};
    inspection.device = {
        .id = "made-up", .type = type, .compute_units = is_gpu ? 50U : 4U, .clock_mhz = 2000};
    inspection.launch.device = inspection.device;
    inspection.limits = is_gpu ? DeviceLimits{1000, 12'800} : DeviceLimits{20, 200};
    inspection.experiments = {{{time, {time, time, time}}}};
    inspection.counts = {
        {{"a.cl", 6}, {"a.cl", 7, "sum += in[i];", items, items}}, 1 << 16, 1 << 16, 256, 4 * items};
    line().accesses = {{.text = "in[i]",
                        .count = items,
                        .bytes = 4,
                        .distinct_bytes = 4 * items,
                        .turns = 1,
                        .requests = items / 32,
                        .least_sectors = 4,
                        .addresses = 32}};
    spread(4);
  }

  KernelCounts& counts() { return inspection.counts.value(); }
  CountedLine& line() { return counts().lines[1]; }
  CountedAccess& access() { return line().accesses[0]; }

  CountedKernel& spread(std::int64_t stride) {
    const auto step = static_cast<double>(stride);
    access().stride = stride;
    access().extent = items * step;
    access().sectors = std::min(step, 32.0);
    access().cache_lines = std::min(step / 4, 32.0);
    access().used_by_group = access().used_by_item = 4 / access().sectors;
    return *this;
  }

  void add_experiment(const LaunchChange& change, Nanos time) {
    inspection.experiments.push_back({{time, {time, time, time}}, change});
  }

  [[nodiscard]] nlohmann::json report() const {
    return nlohmann::json::parse(inspection_json(inspection, nullptr));
  }

  [[nodiscard]] std::vector<std::string> findings() const {
    std::vector<std::string> all;
    for (const nlohmann::json whole = report(); const nlohmann::json& one : whole.at("findings"))
      all.push_back(one.at("remedy").get<std::string>() + " " + one.at("site").at("line").dump());
    return all;
  }

  Inspection inspection;
};

TEST(KernelCauses, AStoredInspectionHasItsCounts) {
  const auto stored = std::get<Inspection>(load_file(fixture("format-2-inspection")));
  const auto report = nlohmann::json::parse(inspection_json(stored, nullptr));
  EXPECT_EQ(report.at("flops"), 5 * 4032 * 4032);
  EXPECT_EQ(report.at("lines").at(4).at("accesses").at(0).at("stride_bytes"), 16384);
  EXPECT_EQ(report.at("findings").at(0).at("site").at("line"), 6);
}

TEST(KernelCauses, NothingToChangeIsSaidOnlyNearTheLimit) {
  const CountedKernel near(DeviceType::gpu, 80 * us);
  EXPECT_EQ(near.report().at("limit"), "memory");
  EXPECT_THAT(inspection_text(near.inspection), HasSubstr("Nothing to change"));
  const CountedKernel far(DeviceType::gpu, 400 * us);
  EXPECT_EQ(far.report().at("limit"), "none");
  EXPECT_THAT(inspection_text(far.inspection), testing::Not(HasSubstr("Nothing to change")));
  EXPECT_EQ(CountedKernel(DeviceType::gpu, 20 * us).report().at("limit_share"), 1) << "in a cache";
}

TEST(KernelCauses, AStrideIsBoundedByTheRooflineUntilAnExperimentTestsIt) {
  CountedKernel kernel(DeviceType::gpu, 600 * us);
  EXPECT_THAT(kernel.spread(16384).findings(), ElementsAre("swap-indexes 7"));
  EXPECT_EQ(kernel.report().at("findings").at(0).at("basis"), "assumed");
  EXPECT_NEAR(kernel.report().at("findings").at(0).at("saving_ns"), 5329 * us, us);
  kernel.add_experiment({.swaps_dimensions = true}, 100 * us);
  EXPECT_THAT(kernel.findings(), ElementsAre("swap-dimensions 7"));
  EXPECT_EQ(kernel.report().at("findings").at(0).at("saving_ns"), 5 * ms);
  kernel.inspection.experiments.pop_back();
  kernel.add_experiment({.swaps_dimensions = true}, 590 * us);
  EXPECT_THAT(kernel.findings(), IsEmpty());
}

TEST(KernelCauses, ASwapKeepsTheLocalSizeIfItCanAndOtherwiseRefutesNothing) {
  CountedKernel kernel(DeviceType::gpu, 600 * us);
  CapturedLaunch& launch = kernel.spread(16384).inspection.launch;
  launch.grid.local = {64, 1};
  kernel.add_experiment({.swaps_dimensions = true}, 590 * us);
  EXPECT_EQ(LaunchShape(launch, {.swaps_dimensions = true}).grid().local, (Grid::Sides{1, 64}));
  EXPECT_THAT(kernel.findings(), ElementsAre("swap-indexes 7"));
  launch.uses_groups = false;
  EXPECT_EQ(LaunchShape(launch, {.swaps_dimensions = true}).grid().local, launch.grid.local);
  kernel.add_experiment({.local = Grid{.local = {1, 256}}}, 100 * us);
  EXPECT_THAT(kernel.findings(), ElementsAre("set-local-size 7"));
}

TEST(KernelCauses, AStrideThatTheCacheAbsorbsIsNoFinding) {
  for (const auto& [type, time] : {std::pair(DeviceType::gpu, 400 * us), {DeviceType::cpu, 20 * ms}}) {
    CountedKernel kernel(type, time);
    EXPECT_THAT(kernel.spread(16).findings(), ElementsAre("split-fields 7"));
    kernel.access().used_by_item = kernel.access().used_by_group = 1;
    EXPECT_THAT(kernel.findings(), IsEmpty());
  }
}

TEST(KernelCauses, ACpuAndAGpuWantOppositeLoops) {
  const auto findings = [](DeviceType type, Nanos time, std::int64_t stride, std::int64_t loop_stride) {
    CountedKernel kernel(type, time);
    kernel.spread(stride).access().loop_stride = loop_stride;
    kernel.access().turns = 1024;
    kernel.access().used_by_group = 1;
    return kernel.findings();
  };
  EXPECT_THAT(findings(DeviceType::gpu, 400 * us, 4096, 4), ElementsAre("interleave 7"));
  EXPECT_THAT(findings(DeviceType::gpu, 400 * us, 4, 4096), IsEmpty());
  EXPECT_THAT(findings(DeviceType::cpu, 60 * ms, 4096, 4), IsEmpty());
  EXPECT_THAT(findings(DeviceType::cpu, 60 * ms, 4, 4096), ElementsAre("walk-rows 7"));
}

TEST(KernelCauses, ACpuReadsShortRowsInOrderUnlessTheyLieApart) {
  const auto findings = [](double used_by_group) {
    CountedKernel kernel(DeviceType::cpu, 60 * ms);
    kernel.spread(4096).access().stride.reset();
    kernel.access().loop_stride = 4;
    kernel.access().turns = 3;
    kernel.access().used_by_group = used_by_group;
    return kernel.findings();
  };
  EXPECT_THAT(findings(1), IsEmpty());
  EXPECT_THAT(findings(0.3), testing::SizeIs(1));
}

TEST(KernelCauses, BanksConflictOnlyOnAGpu) {
  for (const DeviceType type : {DeviceType::gpu, DeviceType::cpu}) {
    CountedKernel kernel(type, type == DeviceType::gpu ? 200 * us : 20 * ms);
    kernel.access().space = CountedAccess::Space::local;
    kernel.access().bank_turns = 32;
    EXPECT_EQ(kernel.findings().size(), type == DeviceType::gpu ? 1 : 0);
  }
}

TEST(KernelCauses, EachOtherCauseHasItsLine) {
  CountedKernel atomics(DeviceType::cpu, 150 * ms);
  atomics.access().kind = CountedAccess::Kind::atomic;
  EXPECT_THAT(atomics.findings(), IsEmpty());
  atomics.access().distinct_bytes = 4;
  EXPECT_THAT(atomics.findings(), ElementsAre("fewer-atomics 7"));

  CountedKernel maths(DeviceType::gpu, 200 * us);
  maths.line().costly = {{"pow(x, 2)", CostlyOperation::Kind::power, CountedKernel::items}};
  EXPECT_THAT(maths.findings(), ElementsAre("cheaper-math 7"));
  maths.add_experiment({.added_options = "-cl-fast-relaxed-math"}, 199 * us);
  EXPECT_THAT(maths.findings(), ElementsAre("cheaper-math 7")) << "the option has changed nothing";
  maths.inspection.experiments.back().agreement.match = Agreement::Match::close;
  EXPECT_THAT(maths.findings(), IsEmpty());

  CountedKernel doubles(DeviceType::gpu, 100 * us);
  doubles.line().double_flops = CountedKernel::items;
  doubles.inspection.limits.double_gflops = 6400;
  EXPECT_THAT(doubles.findings(), IsEmpty());
  doubles.inspection.limits.double_gflops = 200;
  EXPECT_THAT(doubles.findings(), ElementsAre("use-floats 7"));

  CountedKernel planes(DeviceType::cpu, 20 * ms);
  planes.access().crowding = 6;
  EXPECT_THAT(planes.findings(), IsEmpty());
  planes.access().crowding = 24;
  EXPECT_THAT(planes.findings(), ElementsAre("pad-rows 7"));

  CountedKernel array(DeviceType::gpu, 200 * us);
  array.line().costly = {{"bins[i]", CostlyOperation::Kind::private_index, CountedKernel::items}};
  EXPECT_THAT(array.findings(), IsEmpty());
  array.inspection.launch.private_bytes = 1024;
  EXPECT_THAT(array.findings(), ElementsAre("less-private-memory 7"));

  CountedKernel lanes(DeviceType::gpu, 400 * us);
  lanes.line().warp_executions = CountedKernel::items / 32;
  EXPECT_THAT(lanes.findings(), IsEmpty());
  lanes.line().warp_executions = CountedKernel::items;
  EXPECT_THAT(lanes.findings(), ElementsAre("share-work 7"));

  CountedKernel idle(DeviceType::gpu, 400 * us);
  idle.counts().lines[0].is_guard = true;
  idle.counts().idle_items = idle.counts().idle_work = 0.9;
  EXPECT_THAT(idle.findings(), ElementsAre("launch-fewer 6"));
  EXPECT_EQ(idle.report().at("limit"), "too-little-work");
  idle.counts().groups = 4;
  EXPECT_THAT(idle.findings(), ElementsAre("launch-fewer 6", "more-work-items 6"));
}

}  // namespace
}  // namespace cltare
