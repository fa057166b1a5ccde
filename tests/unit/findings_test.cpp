#include <gmock/gmock.h>

#include "core/analysis/analysis.h"
#include "tests/support/traces.h"

namespace cltare {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr Nanos ms = millisecond;
const DeviceInfo gpu = fake_device(DeviceType::gpu, "G");
const DeviceInfo cpu = fake_device(DeviceType::cpu, "C");
constexpr Costs healthy{.upload = ms, .compute = 50 * ms, .download = ms};

Trace run_of(const std::vector<DeviceInfo>& devices, const std::vector<Costs>& first,
             const std::vector<Costs>& later) {
  return TraceMaker(devices).step(Phase::first, first).iterations(10, later).finished();
}

Trace run_of(const std::vector<DeviceInfo>& devices, const std::vector<Costs>& costs) {
  return run_of(devices, costs, costs);
}

std::vector<std::string_view> ids(const Trace& trace) {
  std::vector<std::string_view> found;
  for (const Finding& finding : analyse(trace).findings) found.push_back(finding.id);
  return found;
}

Finding top(const Trace& trace) {
  return analyse(trace).findings.at(0);
}

TEST(Findings, AHealthyRunHasNone) {
  EXPECT_THAT(ids(run_of({gpu, cpu}, {healthy, healthy})), IsEmpty());
  EXPECT_THAT(
      ids(run_of({gpu}, {{.build = 90 * ms, .upload = ms, .launch = 8 * ms, .compute = 50 * ms}}, {healthy})),
      IsEmpty());
}

TEST(Findings, ASplitIsSlowerOnlyIfOneDeviceCouldBeatIt) {
  const Costs slow{.upload = ms, .compute = 300 * ms};
  const Finding finding = top(run_of({gpu, cpu}, {healthy, slow}));
  EXPECT_EQ(finding.id, "split-imbalance");
  const std::vector<Finding> all = analyse(run_of({gpu, cpu}, {healthy, slow})).findings;
  EXPECT_THAT(all.at(1).message,
              AllOf(HasSubstr("takes 301 ms"), HasSubstr("G alone would take about 103 ms")));
  EXPECT_THAT(ids(run_of({gpu, cpu}, {healthy, {.upload = ms, .compute = 90 * ms}})),
              Not(Contains("split-slower")));
}

TEST(Findings, ACompileAtLaunchIsFoundWhileAnotherDeviceComputes) {
  const Costs long_busy{.upload = ms, .compute = 2 * second};
  const Costs later{.upload = 3 * microsecond, .compute = 740 * ms};
  Costs first = later;
  first.launch = 360 * ms;
  const Analysis analysis = analyse(run_of({gpu, cpu}, {long_busy, first}, {later, later}));
  EXPECT_EQ(analysis.first->devices[1].inferred(Category::compile), 360 * ms);
  EXPECT_EQ(analysis.first->devices[1][Category::launch], 0);
  const Finding& finding = analysis.findings.at(1);
  EXPECT_EQ(finding.cost, 360 * ms);
  EXPECT_THAT(finding.message,
              AllOf(HasSubstr("1.10 s from enqueue to result = 740 ms kernel + 360 ms hidden compile"),
                    HasSubstr("later ones take 740 ms"), HasSubstr("0 recompiles")));
}

TEST(Findings, RecompilesAreCountedAndSlowLaunchesAreNotCompiles) {
  const Costs held{.build = ms, .upload = ms, .launch = 60 * ms, .compute = ms};
  EXPECT_THAT(ids(run_of({gpu}, {held})), ElementsAre("launch-bound"));

  TraceMaker maker({gpu});
  maker.step(Phase::first, {held}).iterations(5, {healthy}).iterations(1, {held});
  maker.trace.commands.rbegin()[1].work_size = WorkSizeId{2};
  EXPECT_THAT(top(maker.finished()).message,
              AllOf(HasSubstr("2 times, 120 ms in all"), HasSubstr("1 recompile for")));
}

TEST(Findings, TheFirstRunsCostSaysWhenItStopsMattering) {
  const Finding finding =
      top(run_of({gpu}, {{.build = 520 * ms, .upload = ms, .compute = 50 * ms, .download = ms}}, {healthy}));
  EXPECT_EQ(finding.id, "first-run-cost");
  EXPECT_EQ(finding.cost, 520 * ms);
  EXPECT_THAT(finding.message, AllOf(HasSubstr("led by compile"), HasSubstr("after 90 iterations")));
}

TEST(Findings, TheRemedyForTransfersFitsTheDevice) {
  const Costs moving{.upload = 6 * ms, .compute = ms, .download = 3 * ms};
  Trace discrete = run_of({gpu}, {moving});
  EXPECT_THAT(ids(discrete), ElementsAre("transfer-bound", "pageable-transfer"));
  EXPECT_EQ(top(discrete).cost, 90 * ms);
  EXPECT_THAT(analyse(discrete).findings[1].advice, HasSubstr("pinned"));
  discrete.run->plan.transfer = Transfer::pinned;
  EXPECT_THAT(ids(discrete), ElementsAre("transfer-bound"));
  EXPECT_THAT(ids(run_of({cpu}, {moving})), ElementsAre("transfer-bound"));
  EXPECT_THAT(top(run_of({cpu}, {moving})).advice, HasSubstr("map its buffers"));
}

TEST(Findings, OnlyASteadyRiseIsSlowingDown) {
  const auto with_times = [](const std::vector<Nanos>& times) {
    TraceMaker maker({gpu});
    for (const Nanos time : times) maker.iterations(1, {{.upload = ms, .compute = time * ms}});
    return ids(maker.finished());
  };
  EXPECT_THAT(with_times({50, 52, 51, 55, 57, 60, 59, 64, 66, 70}), ElementsAre("slowing-down"));
  EXPECT_THAT(with_times({50, 70, 51, 66, 52, 64, 55, 60, 57, 200}), IsEmpty());
  EXPECT_THAT(with_times({500, 501, 502, 503, 504, 505, 506, 507, 508, 509}), IsEmpty());
}

TEST(Findings, AnImbalanceSaysWhichWayToMove) {
  const Costs slow{.upload = ms, .compute = 154 * ms, .download = ms};
  const Finding finding = top(run_of({gpu, cpu}, {healthy, slow}));
  EXPECT_THAT(finding.message, HasSubstr("G finishes its 500 rows in 52.0 ms, and then waits 104 ms"));
  EXPECT_THAT(finding.advice, AllOf(HasSubstr("right"), HasSubstr("about 75")));
  EXPECT_THAT(top(run_of({gpu, cpu}, {slow, healthy})).advice,
              AllOf(HasSubstr("left"), HasSubstr("about 25")));
}

TEST(Findings, SpinningMattersOnlyBesideAProcessor) {
  Costs spinning = healthy;
  spinning.spins = true;
  EXPECT_THAT(ids(run_of({gpu, cpu}, {spinning, healthy})), ElementsAre("busy-wait"));
  EXPECT_THAT(ids(run_of({gpu}, {spinning})), IsEmpty());
  EXPECT_THAT(ids(run_of({cpu, cpu}, {healthy, healthy})),
              AllOf(Contains("shared-cores"), Not(Contains("busy-wait"))));
}

TEST(Findings, DevicesLimitedToFitDoNotCompete) {
  Costs spinning = healthy;
  spinning.spins = true;
  Trace trace = run_of({cpu, cpu}, {spinning, healthy});
  trace.run->plan.cores = 5;
  EXPECT_THAT(ids(trace), ElementsAre("shared-cores", "busy-wait"));
  trace.run->plan.cores = 3;
  EXPECT_THAT(ids(trace), IsEmpty());
}

TEST(Findings, FailuresAndTimersComeBeforeAnyCost) {
  Trace trace =
      run_of({gpu, cpu}, {{.build = 9 * second, .upload = ms, .compute = ms}, healthy}, {healthy, healthy});
  trace.commands[3].stamps = {};
  trace.outcome = Outcome{.error = Error{ErrorCode::crash, "It crashed."}};
  EXPECT_THAT(ids(trace), ElementsAre("failure", "untrusted-timer", "first-run-cost"));
}

TEST(Steady, ReportsProfilingCostOnlyOutsideTheNoise) {
  const auto cost_with = [](const std::vector<Nanos>& extras) {
    TraceMaker maker({gpu});
    for (const Nanos extra : extras)
      maker.step(Phase::unprofiled, {{.upload = ms}}).iterations(1, {{.upload = ms + extra}});
    return analyse(maker.finished()).unprofiled.value().profiling_cost;
  };
  EXPECT_EQ(cost_with({9, 8, 9, 10, 9, 9, 7, 9, 12, 9}), 9);
  EXPECT_EQ(cost_with({9, -8, 9, -10, 9, 9, -7, 9, 12, 9}), std::nullopt);
  EXPECT_FALSE(spread_of({100, 101, 102, 103, 900}).is_noisy());
  EXPECT_TRUE(spread_of({100, 110, 120, 130, 140}).is_noisy());
}

}  // namespace
}  // namespace cltare
