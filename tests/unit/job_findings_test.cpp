#include <gmock/gmock.h>

#include "core/report/finding_words.h"
#include "tests/support/job_maker.h"
#include "tests/unit/findings.h"
#include "tests/unit/made_up_devices.h"

namespace cltare {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr Costs healthy{.upload = ms, .compute = 50 * ms, .download = ms};

Recording run_of(const std::vector<DeviceInfo>& devices, const std::vector<Costs>& first,
                 const std::vector<Costs>& later) {
  return JobMaker(devices).step(Phase::first, first).iterations(10, later).finished();
}

Recording run_of(const std::vector<DeviceInfo>& devices, const std::vector<Costs>& costs) {
  return run_of(devices, costs, costs);
}

std::vector<std::string_view> ids(const Recording& recording) {
  std::vector<std::string_view> found;
  for (const Finding& finding : analyse(recording).findings) found.push_back(finding.id());
  return found;
}

/// Of the finding at that place in the list.
FindingWords words_at(const Recording& recording, std::size_t place = 0) {
  const Analysis analysis = analyse(recording);
  return words_for({recording, analysis}, analysis.findings.at(place));
}

TEST(Findings, AHealthyRunHasNone) {
  EXPECT_THAT(ids(run_of({gpu, cpu}, {healthy, healthy})), IsEmpty());
  EXPECT_THAT(
      ids(run_of({gpu}, {{.build = 90 * ms, .upload = ms, .launch = 8 * ms, .compute = 50 * ms}}, {healthy})),
      IsEmpty());
}

TEST(Findings, ASplitIsSlowerOnlyIfOneDeviceCouldBeatIt) {
  const Costs slow{.upload = ms, .compute = 300 * ms};
  const Recording recording = run_of({gpu, cpu}, {healthy, slow});
  EXPECT_THAT(ids(recording), ElementsAre("split-imbalance", "split-slower"));
  EXPECT_EQ(figures_of(recording, "split-slower"), R"({"cost_ns": 1976666670, "device": "fake/G",
      "alone_ns": 103333333, "split_ns": 301000000, "measured": false})"_json);
  EXPECT_THAT(words_at(recording, 1).message,
              AllOf(HasSubstr("takes 301 ms"), HasSubstr("G alone would take about 103 ms")));
  EXPECT_EQ(analyse(recording).findings[0].within, 1);
  EXPECT_THAT(ids(run_of({gpu, cpu}, {healthy, {.upload = ms, .compute = 90 * ms}})),
              Not(Contains("split-slower")));
}

TEST(Findings, AnAutoSplitThatChoseOneDeviceSaysWhatTheSplitTook) {
  const auto with_split_at = [](Nanos time) {
    JobMaker maker({gpu, cpu});
    const Split alone{{1000, 0}};
    maker.iterations(3, {healthy}).batch.split_choice = {alone,
                                                         {{{{500, 500}}, {time}}, {alone, {100 * ms}}}};
    return figures_of(maker.finished(), "split-slower");
  };
  EXPECT_EQ(with_split_at(105 * ms), R"({"cost_ns": 0, "device": "fake/G", "alone_ns": 100000000,
      "split_ns": 105000000, "measured": true})"_json);
  EXPECT_EQ(with_split_at(104 * ms), nullptr);
}

TEST(Findings, ACompileAtLaunchIsFoundWhileAnotherDeviceComputes) {
  const Costs long_busy{.upload = ms, .compute = 2 * second};
  const Costs later{.upload = 3 * microsecond, .compute = 740 * ms};
  Costs first = later;
  first.launch = 360 * ms;
  const Recording recording = run_of({gpu, cpu}, {long_busy, first}, {later, later});
  const Analysis analysis = analyse(recording);
  EXPECT_EQ(analysis.first->devices[1].inferred(Category::compile), 360 * ms);
  EXPECT_EQ(analysis.first->devices[1][Category::launch], 0);
  EXPECT_EQ(analysis.findings.at(1).cost, 360 * ms);
  EXPECT_THAT(words_at(recording, 1).message,
              AllOf(HasSubstr("1.10 s from enqueue to result = 740 ms kernel + 360 ms hidden compile"),
                    HasSubstr("later ones take 740 ms"), HasSubstr("0 recompiles")));
}

TEST(Findings, RecompilesAreCountedAndSlowLaunchesAreNotCompiles) {
  const Costs held{.build = ms, .upload = ms, .launch = 60 * ms, .compute = ms};
  EXPECT_THAT(ids(run_of({gpu}, {held})), ElementsAre("launch-bound"));

  JobMaker maker({gpu});
  maker.step(Phase::first, {held}).iterations(5, {healthy}).iterations(1, {held});
  maker.batch.commands.rbegin()[1].work_size = WorkSizeId{2};
  EXPECT_THAT(words_at(maker.finished()).message,
              AllOf(HasSubstr("2 times, 120 ms in all"), HasSubstr("1 recompile for")));
}

TEST(Findings, TheFirstRunsCostSaysWhenItStopsMattering) {
  const auto with_build = [](Nanos build) {
    return run_of({gpu}, {{.build = build, .upload = ms, .compute = 50 * ms, .download = ms}}, {healthy});
  };
  EXPECT_EQ(figures_of(with_build(520 * ms), "first-run-cost"),
            R"({"cost_ns": 520000000, "first_ns": 572000000,
      "later_ns": 52000000, "cause": "compile", "cause_ns": 520000000, "iterations": 90})"_json);
  EXPECT_THAT(ids(with_build(249 * ms)), IsEmpty());
  EXPECT_THAT(words_at(with_build(520 * ms)).message,
              AllOf(HasSubstr("led by compile"), HasSubstr("after 90 iterations")));
}

TEST(Findings, TheRemedyForTransfersFitsTheDevice) {
  const Costs moving{.upload = 6 * ms, .compute = ms, .download = 3 * ms};
  const Recording discrete = run_of({gpu}, {moving});
  EXPECT_THAT(ids(discrete), ElementsAre("transfer-bound", "pageable-transfer"));
  EXPECT_EQ(figures_of(discrete, "transfer-bound"),
            R"({"cost_ns": 90000000, "device": "fake/G", "per_iteration": true,
      "wall_ns": 10000000, "compute_ns": 1000000, "transfer_ns": 9000000, "hidden_copy_ns": 0, "bytes": 2097152})"_json);
  EXPECT_THAT(words_at(discrete, 1).remedy.advice, HasSubstr("pinned"));
  JobMaker pinned({gpu});
  pinned.plan().transfer = Transfer::pinned;
  EXPECT_THAT(ids(pinned.iterations(10, {moving}).finished()), ElementsAre("transfer-bound"));
  EXPECT_THAT(ids(run_of({cpu}, {moving})), ElementsAre("transfer-bound"));
  EXPECT_THAT(words_at(run_of({cpu}, {moving})).remedy.advice, HasSubstr("map its buffers"));
}

TEST(Findings, OnlyASteadyRiseIsSlowingDown) {
  const auto with_times = [](const std::vector<Nanos>& times) {
    JobMaker maker({gpu});
    for (const Nanos time : times) maker.iterations(1, {{.upload = ms, .compute = time * ms}});
    return ids(maker.finished());
  };
  EXPECT_THAT(with_times({50, 52, 51, 55, 57, 60, 59, 64, 66, 70}), ElementsAre("slowing-down"));
  EXPECT_THAT(with_times({50, 70, 51, 66, 52, 64, 55, 60, 57, 200}), IsEmpty());
  EXPECT_THAT(with_times({500, 501, 502, 503, 504, 505, 506, 507, 508, 509}), IsEmpty());
}

TEST(Findings, OnlyTheBetterOfTwoSplitsIsAdvised) {
  const auto within = [](Nanos slow_compute, const char* id) {
    const Costs slow{.upload = ms, .compute = slow_compute, .download = ms};
    return figures_of(run_of({gpu, cpu}, {healthy, slow}), id, true).at("within");
  };
  // The GPU alone would take 103 ms, and a balanced split 78 ms or 94 ms.
  EXPECT_EQ(within(154 * ms, "split-slower"), "split-imbalance");
  EXPECT_EQ(within(154 * ms, "split-imbalance"), nullptr);
  EXPECT_EQ(within(500 * ms, "split-imbalance"), "split-slower");
  EXPECT_EQ(within(500 * ms, "split-slower"), nullptr);
}

TEST(Findings, AnImbalanceSaysWhichWayToMove) {
  const Costs slow{.upload = ms, .compute = 154 * ms, .download = ms};
  const Recording recording = run_of({gpu, cpu}, {healthy, slow});
  const nlohmann::json figures = figures_of(recording, "split-imbalance");
  EXPECT_EQ(figures.at("cost_ns"), 1040 * ms);
  EXPECT_DOUBLE_EQ(figures.at("better_split"), 75);
  EXPECT_THAT(words_at(recording).message,
              HasSubstr("G finishes its 500 rows in 52.0 ms, and then waits 104 ms"));
  EXPECT_THAT(words_at(recording).remedy.advice, AllOf(HasSubstr("Give G more"), HasSubstr("about 75")));
  EXPECT_THAT(words_at(run_of({gpu, cpu}, {slow, healthy})).remedy.advice,
              AllOf(HasSubstr("Give C more"), HasSubstr("about 25")));
}

TEST(Findings, SpinningMattersOnlyBesideAProcessor) {
  Costs spinning = healthy;
  spinning.spins = true;
  EXPECT_THAT(ids(run_of({gpu, cpu}, {spinning, healthy})), ElementsAre("busy-wait"));
  EXPECT_EQ(figures_of(run_of({gpu, cpu}, {spinning, healthy}), "busy-wait"),
            R"({"cost_ns": 64996250, "device": "fake/G",
      "processor": "fake/C", "cores": 8, "blocked_ns": 519970000, "cpu_ns": 519970000, "call": null, "polls": 0})"_json);
  EXPECT_THAT(ids(run_of({gpu}, {spinning})), IsEmpty());
  EXPECT_THAT(ids(run_of({cpu, cpu}, {healthy, healthy})),
              AllOf(Contains("shared-cores"), Not(Contains("busy-wait"))));
}

TEST(Findings, DevicesLimitedToFitDoNotCompete) {
  Costs spinning = healthy;
  spinning.spins = true;
  Recording recording = run_of({cpu, cpu}, {spinning, healthy});
  Plan& plan = std::get<Plan>(recording.run->subject);
  plan.cores = 5;
  EXPECT_THAT(ids(recording), ElementsAre("shared-cores", "busy-wait"));
  EXPECT_EQ(figures_of(recording, "shared-cores"),
            R"({"cost_ns": 520000000, "devices": ["fake/C", "fake/C"], "cores": 8,
      "wall_ns": 52000000, "together_ns": 52000000})"_json);
  plan.cores = 3;
  EXPECT_THAT(ids(recording), IsEmpty());
}

TEST(Findings, OpenblasKernelsFromBeforeAvxAreSlowOnlyOnANewerProcessor) {
  const auto with = [](const char* kernels, std::uint32_t lanes) {
    DeviceInfo host = fake_device(DeviceType::host, "H");
    host.driver_version = kernels;
    host.float_lanes = lanes;
    return figures_of(run_of({host}, {{.compute = 50 * ms}}), "slow-baseline");
  };
  EXPECT_EQ(with("Prescott", 8),
            R"({"cost_ns": 500000000, "device": "fake/H", "kernels": "Prescott", "gflops": 40.0})"_json);
  EXPECT_EQ(with("Prescott", 4), nullptr);
  EXPECT_EQ(with("Haswell", 8), nullptr);
}

TEST(Findings, AFailedBuildIsNamedWithoutItsLog) {
  Recording recording = run_of({gpu}, {healthy});
  recording.outcome->error = {ErrorCode::build_failed, "It failed on G. The driver's log:\nline 3: no",
                              "fake/G", "clBuildProgram"};
  EXPECT_EQ(figures_of(recording, "failure"),
            R"({"cost_ns": 0, "code": "build-failed", "device": "fake/G", "call": "clBuildProgram"})"_json);
  EXPECT_EQ(words_at(recording).message, "It failed on G.");
}

TEST(Findings, FailuresAndTimersComeBeforeAnyCost) {
  Recording recording =
      run_of({gpu, cpu}, {{.build = 9 * second, .upload = ms, .compute = ms}, healthy}, {healthy, healthy});
  for (Command& command : recording.commands) {
    if (recording.device_of(command.queue) == 1) command.timestamps = {};
  }
  recording.outcome = Outcome{.error = Error{ErrorCode::crash, "It crashed."}};
  EXPECT_THAT(ids(recording), ElementsAre("failure", "untrusted-timer", "first-run-cost"));
}

TEST(Steady, ReportsProfilingCostOnlyOutsideTheNoise) {
  const auto cost_with = [](const std::vector<Nanos>& extras) {
    JobMaker maker({gpu});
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
