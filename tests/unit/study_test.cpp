// The studies' statistics and answers, on made-up runs whose truth is known.
#include <gmock/gmock.h>

#include <random>

#include "core/study/bench.h"
#include "core/study/result.h"
#include "tests/support/job_maker.h"

namespace cltare {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Runs of 5 iterations. Each whole run is off by about `noise`, and its iterations by much less.
std::vector<std::vector<Nanos>> noisy_runs(std::mt19937& random, int count, double time, double noise) {
  std::lognormal_distribution<double> luck(0, noise);
  std::lognormal_distribution<double> jitter(0, noise / 10);
  std::vector<std::vector<Nanos>> runs(count);
  for (std::vector<Nanos>& run : runs) {
    const double own = time * luck(random);
    while (run.size() < 5) run.push_back(std::llround(own * jitter(random)));
  }
  return runs;
}

TEST(Estimate, ItsIntervalHoldsTheTrueMedian) {
  std::mt19937 random(1);
  for (const int count : {5, 8, 12, 25}) {
    int hits = 0;
    for (int attempt = 0; attempt < 1000; ++attempt) {
      const Estimate estimate = estimate_of(noisy_runs(random, count, 1e6, 0.2));
      hits += estimate.low <= 1'000'000 && 1'000'000 <= estimate.high ? 1 : 0;
    }
    EXPECT_THAT(hits, AllOf(testing::Ge(915), testing::Le(997))) << count;
  }
}

TEST(Estimate, NamesAWinnerOnlyOutsideTheNoise) {
  std::mt19937 random(2);
  for (const int count : {1, 3, 5, 10, 25}) {
    int false_wins = 0;
    int true_wins = 0;
    for (int attempt = 0; attempt < 500; ++attempt) {
      const auto measure = [&](double time) { return estimate_of(noisy_runs(random, count, time, 0.1)); };
      false_wins += is_clearly_faster(measure(1e6), measure(1e6)) ? 1 : 0;
      true_wins += is_clearly_faster(measure(1e6), measure(3e6)) ? 1 : 0;
    }
    EXPECT_LE(false_wins, 5) << count;
    EXPECT_GE(true_wins, 495) << count;
  }
}

class Answer : public testing::Test {
 protected:
  /// Five runs, from 3% below `time` to 3% above.
  void add(const Plan& plan, double time, Nanos cold_start = 0) {
    for (const double factor : {1.0, 0.97, 1.03, 0.99, 1.01}) {
      Trial trial{Recording({.run = RunInfo{plan}, .outcome = Outcome{true}}),
                  std::vector<Nanos>(5, std::llround(time * factor))};
      trial.first.add(Category::compile, cold_start + std::llround(time));
      study.trials.push_back(std::make_shared<Trial>(trial));
    }
  }

  std::string answer(StudyKind kind) {
    study.info.kind = kind;
    return result_of(study).answer;
  }

  void add_splits(const std::function<double(int)>& time_at) {
    for (int percent = 0; percent <= 100; percent += 10)
      add(share_out(job, {gpu, host}, {1.0 * percent, 100.0 - percent}), time_at(percent));
  }

  const DeviceInfo gpu = fake_device(DeviceType::gpu, "Card");
  const DeviceInfo host = fake_device(DeviceType::host, "Host");
  const Plan job{.shape = {100, 100, 100}};
  Study study{{.job = job, .devices = {gpu, host}}, {}, Outcome{}};
};

TEST_F(Answer, SizeGivesBreakEvenBatchAndPayback) {
  // The host takes 1 ns for each n³. The card takes a hundredth of that, after 100 µs, or 10 with data
  // resident.
  const auto add_point = [&](std::int64_t size, std::int64_t batch) {
    Plan plan{.shape = {size, size, size}, .batch = batch, .cold = size == 2};
    const auto work = static_cast<double>(size * size * size * batch);
    add(alone(plan, host), work + 100);
    add(alone(plan, gpu), work / 100 + 100'000, second);
    plan.transfer = Transfer::resident;
    add(alone(plan, gpu), work / 100 + 10'000);
  };
  for (const std::int64_t size : {2, 16, 32}) add_point(size, 1);
  add_point(16, 4);
  EXPECT_THAT(answer(StudyKind::size), AllOf(HasSubstr("at size 32 but only with data resident"),
                                             HasSubstr("in a batch of 4 but only")));
  for (const std::int64_t size : {64, 512}) add_point(size, 1);
  for (const std::int64_t batch : {16, 64}) add_point(16, batch);
  EXPECT_THAT(answer(StudyKind::size),
              AllOf(HasSubstr("at size 64 (32 with data resident)"),
                    HasSubstr("in a batch of 64 (4 with data resident)"),
                    HasSubstr("1.00 s cold start in 6265 runs at size 64 or 8 runs at size 512")));
}

TEST_F(Answer, SizeFindsNoBreakEvenInATieOrBeforeALoss) {
  for (const auto& [size, time] : {std::pair(2, 900.0), {4, 50.0}, {8, 200.0}, {32, 97.0}}) {
    const Plan plan{.shape = {size, size, size}};
    add(alone(plan, host), 100'000);
    add(alone(plan, gpu), 1000 * time);
  }
  EXPECT_THAT(answer(StudyKind::size),
              HasSubstr("has no clear break-even with the plain CPU at any size up to 32"));
  add(alone({.shape = {64, 64, 64}}, host), 100'000);
  add(alone({.shape = {64, 64, 64}}, gpu), 50'000);
  EXPECT_THAT(answer(StudyKind::size), HasSubstr("breaks even with the plain CPU at size 32 to 64"));
}

TEST_F(Answer, SplitFindsWhereBothEndTogether) {
  add_splits([](int percent) { return 1000.0 * std::max(3 * percent, 7 * (100 - percent)); });
  EXPECT_THAT(answer(StudyKind::split),
              AllOf(HasSubstr("best split is 70% on Card"), HasSubstr("1.43× as fast as Card alone")));
}

TEST_F(Answer, SplitPrefersOneDeviceToAGainInsideTheNoise) {
  add_splits([](int percent) { return percent == 90 ? 96'000 : 100'000 + 5000.0 * (100 - percent); });
  EXPECT_THAT(answer(StudyKind::split), HasSubstr("No split is clearly faster than Card alone"));
}

TEST_F(Answer, CoresSaysWhereScalingEnds) {
  for (const auto& [cores, time] : {std::pair(1U, 900.0), {2U, 460.0}, {4U, 300.0}, {8U, 295.0}}) {
    Plan plan = alone(job, host);
    plan.cores = cores;
    add(plan, 1000 * time);
  }
  EXPECT_EQ(answer(StudyKind::cores),
            "Plain CPU is 3.05× as fast on 8 cores as on 1, which is 38% of the ideal, though 4 and 8 cores "
            "are within the noise of each other.");
}

TEST_F(Answer, DevicesNamesNoWinnerInATie) {
  add(alone(job, gpu), 100'000);
  add(alone(job, host), 104'000);
  EXPECT_THAT(answer(StudyKind::devices),
              AllOf(HasSubstr("within the noise of each other"), Not(HasSubstr("fastest"))));
  add(alone(job, fake_device(DeviceType::cpu, "Quick")), 50'000);
  EXPECT_THAT(answer(StudyKind::devices), AllOf(testing::StartsWith("Quick (50.0 µs ±3%) is the fastest"),
                                                HasSubstr("Card takes 2.00× as long")));
}

TEST_F(Answer, TooFewRunsAreNotCalledNoise) {
  add(alone(job, gpu), 100'000);
  study.trials.resize(2);
  add(alone(job, host), 104'000);
  EXPECT_THAT(answer(StudyKind::devices), AllOf(HasSubstr("too few runs"), Not(HasSubstr("noise"))));
}

TEST_F(Answer, ADeviceThatGoesWrongLosesItsEarlierPoints) {
  add(alone(job, gpu), 1000);
  add(alone(job, host), 100'000);
  const Outcome wrong{false, Error{ErrorCode::wrong_result, "", gpu.id}};
  study.trials.push_back(
      std::make_shared<Trial>(Trial{Recording({.run = RunInfo{alone(job, gpu)}, .outcome = wrong})}));
  EXPECT_EQ(answer(StudyKind::devices), "Only Plain CPU (100 µs ±3%) ran the job; Card failed.");
  EXPECT_THAT(answer(StudyKind::size),
              AllOf(testing::StartsWith("Incomplete"), HasSubstr("Card can't be compared")));
}

TEST_F(Answer, CallsAsksForNineTimesTheRoundTrip) {
  Recording recording({.run = RunInfo{Probe{Probe::Kind::calls, gpu}}, .outcome = Outcome{}});
  recording.timings = {{"launch-round-trip", {20'000}}, {"launch-in-batch", {3000}}};
  study.trials.push_back(std::make_shared<Trial>(make_trial(recording)));
  EXPECT_THAT(answer(StudyKind::calls), HasSubstr("at least 180 µs on Card (27.0 µs if 100 launches"));
}

}  // namespace
}  // namespace cltare
