// The figures and the advice that people see first.
#include "core/report/answer.h"

#include <gmock/gmock.h>

#include "core/report/advice.h"
#include "tests/support/job_maker.h"
#include "tests/unit/made_up_devices.h"

namespace cltare {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Job {
  Recording recording;
  Analysis analysis = analyse(recording);

  [[nodiscard]] ShownRun run() const { return ShownRun({recording, analysis}); }
  [[nodiscard]] ShownRun on(const SplitCurve& curve) const { return {run(), run(), curve}; }
};

/// A job whose devices each take that many milliseconds for their share.
Job job_at(int percent, Nanos first, Nanos second) {
  JobMaker maker({gpu, cpu});
  for (const int device : {0, 1}) {
    Share& share = maker.plan().shares[device];
    share.percent = device == 0 ? percent : 100 - percent;
    share.rows = static_cast<std::int64_t>(10 * share.percent);
  }
  return {maker.iterations(5, {{.compute = first * ms}, {.compute = second * ms}}).finished()};
}

std::vector<std::string> actions_of(const Job& job, const SplitCurve& curve = {}) {
  std::vector<std::string> actions;
  for (const Advice& advice : advice_for(job.on(curve)))
    actions.push_back(advice.action + ": " + advice.saving);
  return actions;
}

TEST(KeyFigures, GivesTheFirstResultAndEachLaterOne) {
  const Job job{JobMaker({gpu})
                    .step(Phase::first, {{.build = 90 * ms, .upload = 4 * ms, .compute = 6 * ms}})
                    .iterations(4, {{.upload = 4 * ms, .compute = 6 * ms}})
                    .finished()};
  EXPECT_EQ(headline(job.run()),
            "First result, from cold: 100 ms (90% compile, 6% compute). Each later multiply: 10.0 ms ±0% "
            "(40% overhead, "
            "mostly upload). Speed: 200 GFLOP/s (with all overhead counted).");
}

TEST(KeyFigures, DoesNotDenyOverheadWhenThePlainCpuIsLast) {
  const Job job{JobMaker({gpu, fake_device(DeviceType::host, "H")})
                    .iterations(4, {{.upload = 2 * ms, .compute = ms}, {.compute = 10 * ms}})
                    .finished()};
  EXPECT_EQ(later_figure(job.run()).detail, "20% overhead on G, mostly upload");
}

TEST(KeyFigures, SaysWhetherTheSecondDeviceHelpsOnlyFromMeasurements) {
  const Job half = job_at(50, 50, 150);
  SplitCurve curve = half.run().curve;
  const auto verdict = [&] {
    const KeyFigure figure = second_device_figure(half.run(), curve);
    return figure.value + ": " + figure.detail;
  };
  EXPECT_EQ(verdict(), "Not measured: G has not run alone");
  curve.add(job_at(100, 100, 0).run());
  EXPECT_EQ(verdict(), "Not so far: Nothing clearly beats G alone");
  curve.add(job_at(99, 99, 3).run());
  EXPECT_EQ(verdict(), "Not so far: Nothing clearly beats G alone");
  EXPECT_EQ(curve.best()->percent, 100);
  curve.add(job_at(75, 75, 75).run());
  EXPECT_EQ(verdict(), "Yes: 75% on G is 25% faster");
  EXPECT_EQ(curve.best()->percent, 75);
}

TEST(KeyFigures, WordsAChangeWithoutHugePercentages) {
  EXPECT_EQ(describe_change(100, 65), "35% faster");
  EXPECT_EQ(describe_change(100, 112), "12% slower");
  EXPECT_THAT(describe_change(100, 340), testing::MatchesRegex("3.40?× as long"));
  EXPECT_EQ(describe_change(1, 3382), "over 100× as long");
  EXPECT_EQ(describe_change(0, 5), "new");
}

TEST(Advice, NeverSaysBothToMoveTheSplitAndToUseOneDevice) {
  const Job job = job_at(50, 50, 300);
  ASSERT_EQ(job.analysis.findings.size(), 2);
  const std::vector<Advice> advice = advice_for(job.run());
  ASSERT_EQ(advice.size(), 1);
  EXPECT_EQ(advice[0].action, "Give G all rows");
  EXPECT_EQ(advice[0].change, JobChange{.split = 100});
  EXPECT_EQ(advice[0].evidence.size(), 2);
}

TEST(Advice, AnEstimateGivesWayToWhatWasMeasured) {
  const Job job = job_at(50, 50, 90);
  SplitCurve curve = job.run().curve;
  EXPECT_THAT(actions_of(job, curve), ElementsAre("Give G more rows: up to 26 ms each"))
      << "both then take 64.3 ms";
  const double suggested = advice_for(job.on(curve))[0].change.value().split.value();
  curve.add(job_at(static_cast<int>(suggested), 95, 95).run());
  EXPECT_THAT(actions_of(job, curve), ElementsAre("Find the best split: "));
  curve.add(job_at(100, 60, 0).run());
  EXPECT_THAT(actions_of(job, curve), ElementsAre("Use G alone: 30.0 ms each"));
}

TEST(Advice, WhatAnEstimateMadeMootReturnsOnceItIsRefuted) {
  JobMaker maker({gpu, cpu});
  const Job job{
      maker.iterations(5, {{.compute = 10 * ms}, {.upload = 90 * ms, .compute = 10 * ms}}).finished()};
  SplitCurve curve = job.run().curve;
  EXPECT_THAT(actions_of(job, curve), ElementsAre("Give G all rows: up to 80 ms each"));
  curve.add(job_at(100, 150, 0).run());
  EXPECT_THAT(actions_of(job, curve),
              ElementsAre(testing::EndsWith(": 90 ms each"), "Find the best split: "));
}

TEST(Advice, CountsEachTimeOnceAndPutsWhatRecursFirst) {
  const Costs later{.upload = 6 * ms, .compute = ms, .download = 3 * ms};
  Costs first = later;
  first.build = 700 * ms;
  first.launch = 300 * ms;
  JobMaker maker({gpu});
  maker.step(Phase::first, {first}).iterations(10, {later});
  EXPECT_THAT(actions_of(Job{maker.finished()}).at(0), testing::EndsWith("not predicted"));
  maker.batch.timings.push_back({"upload pinned", {ms}});
  const Job job{maker.finished()};
  EXPECT_EQ(job.analysis.findings.size(), 4);
  EXPECT_THAT(actions_of(job),
              ElementsAre("Copy from pinned memory: 8.9 ms each", "Compile once, and keep it: 1.00 s once"));
  const std::vector<Advice> advice = advice_for(job.run());
  EXPECT_EQ(advice[0].change, JobChange{.transfer = Transfer::pinned});
  EXPECT_THAT(advice[1].cause, HasSubstr("300 ms of it hides in the first launch"));
}

}  // namespace
}  // namespace cltare
