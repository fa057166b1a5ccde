#include <gmock/gmock.h>

#include <random>

#include "core/analysis/analysis.h"
#include "tests/support/job_maker.h"
#include "tests/unit/any.h"
#include "tests/unit/made_up_devices.h"

namespace cltare {
namespace {

RC_GTEST_PROP(Budget, AgreesWithCountingEachNanosecond, ()) {
  std::vector<Activity> activities(any_between<Nanos>(0, 25));
  for (Activity& activity : activities) {
    activity = {{any_between<Nanos>(0, 200), any_between<Nanos>(0, 200)},
                all_categories[any_between<Nanos>(0, category_count)],
                any_between<Nanos>(0, 2) == 1};
  }
  const Interval window{any_between<Nanos>(-10, 210), any_between<Nanos>(-10, 210)};
  Budget expected;
  for (Nanos time = window.begin; time < window.end; ++time) {
    std::vector<std::pair<Category, bool>> under_way;
    for (const Activity& one : activities) {
      if (one.span.contains(time)) under_way.emplace_back(one.category, one.inferred);
    }
    const auto winner = under_way.empty() ? std::pair(Category::host, false) : std::ranges::min(under_way);
    expected.add(winner.first, 1, winner.second);
  }
  Budget swept;
  swept.add(resolve(activities), window);
  RC_ASSERT(swept == expected);
  RC_ASSERT(swept.wall() == window.length());
}

RC_GTEST_PROP(Budget, RecoversEveryCostAndAddsUp, ()) {
  const auto any_costs = [] {
    const auto any = [] { return any_between<Nanos>(3 * microsecond, 9 * ms); };
    return Costs{any(), any(), any(), any(), any(), any()};
  };
  const std::vector costs{any_costs(), any_costs()};
  const Budgets first = analyse(JobMaker({gpu, cpu}).step(Phase::first, costs).finished()).first.value();
  for (std::size_t device = 0; device < costs.size(); ++device) {
    const Budget& budget = first.devices[device];
    RC_ASSERT(budget[Category::compile] == costs[device].build);
    RC_ASSERT(budget[Category::upload] == costs[device].upload);
    RC_ASSERT(budget[Category::launch] == costs[device].launch);
    RC_ASSERT(budget[Category::compute] == costs[device].compute);
    RC_ASSERT(budget[Category::download] == costs[device].download);
    RC_ASSERT(budget[Category::sync] == costs[device].sync);
    RC_ASSERT(budget.wall() == first.overall.wall());
  }
  RC_ASSERT(first.overall == first.devices[first.last_device]);
  RC_ASSERT(first.overall[Category::idle] == 0);
}

TEST(Budget, FollowsTheStalledDeviceAndCutsOutVerifying) {
  const Costs busy{.upload = ms, .compute = 90 * ms};
  const Costs stalled{.build = 98 * ms, .upload = ms, .compute = ms};
  const Recording recording = JobMaker({gpu, cpu})
                                  .step(Phase::first, {busy, stalled})
                                  .iterations(1, {busy, {.upload = ms}})
                                  .finished();
  const Analysis analysis = analyse(recording);
  EXPECT_EQ(analysis.first->overall[Category::compute], ms);
  EXPECT_EQ(analysis.first->devices[0][Category::idle], 9 * ms);
  EXPECT_EQ(analysis.total.overall.wall(), 191 * ms);
}

TEST(Budget, ATransferCallThatOutlastsItsCommandIsStagingUnlessCoresAreShared) {
  const auto budget_beside = [](const DeviceInfo& other) {
    const Costs costs{.upload = ms, .compute = ms, .download = ms, .sync = 5 * ms};
    JobMaker maker({cpu, other});
    std::vector<Call>& calls = maker.step(Phase::first, {costs, costs}).batch.calls;
    calls[2].end = calls[3].begin = calls[3].end;  // The read returns only at the end.
    const Recording recording = maker.finished();
    return analyse(recording).first->devices[0];
  };
  EXPECT_EQ(budget_beside(gpu)[Category::download], 6 * ms);
  EXPECT_EQ(budget_beside(cpu)[Category::download], ms);
}

TEST(Budget, SteadyIsTheRealIterationAtTheLowerMedian) {
  JobMaker maker({gpu});
  for (const Nanos compute : {40, 10, 30, 20}) maker.iterations(1, {{.upload = ms, .compute = compute * ms}});
  const Steady steady = analyse(maker.finished()).steady.value();
  EXPECT_EQ(steady.budgets.overall[Category::compute], 20 * ms);
  EXPECT_EQ(steady.spread.low, 11 * ms);
  EXPECT_EQ(steady.spread.high, 41 * ms);
  EXPECT_EQ(analyse(Recording(maker.batch)).steady->spread.count, 3)
      << "a cut-off run's last step may lack records";
}

RC_GTEST_PROP(ClockFit, StaysWithinAnEnqueueCallUnderDrift, ()) {
  const auto origin = *rc::gen::arbitrary<std::uint64_t>() - 50 * ms;  // Some wrap around.
  const Nanos parts_per_million = any_between<Nanos>(-200, 200);
  const auto stamp = [&](Nanos time) { return origin + time + time * parts_per_million / 1'000'000; };
  constexpr Nanos call = 4 * microsecond;
  std::vector<ObservedCommand> commands;
  std::vector<Nanos> starts;
  for (Nanos begin = ms; begin < second; begin += any_between<Nanos>(ms, 20 * ms)) {
    const Nanos queued = begin + any_between<Nanos>(0, call);
    starts.push_back(queued + 50 * microsecond);
    commands.push_back(
        {{stamp(queued), stamp(queued), stamp(starts.back()), stamp(starts.back() + 100 * microsecond)},
         {begin, begin + call},
         begin + 200 * microsecond});
  }
  TimestampCheck check(1);
  TimerTally tally;
  for (std::size_t first = 0, last = 0; first < commands.size();) {
    ClockFit fit;
    while (last < commands.size() && fit.take(commands[last])) ++last;
    for (; first < last; ++first) {
      RC_ASSERT(check.take(commands[first], tally).has_value());
      RC_ASSERT(tally.steps == 0U);
      RC_ASSERT(std::abs(fit.place(commands[first]).start - starts[first]) <= call + 50);
    }
  }
}

TEST(ClockFit, ImpossibleStampsGiveWaitAndNoCompute) {
  Recording recording = JobMaker({gpu}).step(Phase::first, {{.upload = ms, .compute = 5 * ms}}).finished();
  std::swap(recording.commands[1].timestamps.start, recording.commands[1].timestamps.end);
  const Analysis analysis = analyse(recording);
  EXPECT_EQ(analysis.timing.devices[0].timer, Timer::none);
  EXPECT_EQ(analysis.first->overall[Category::wait], 6 * ms - 3 * microsecond)
      << "all but the three enqueue calls";
  EXPECT_EQ(analysis.first->overall[Category::compute], 0);
  EXPECT_EQ(analysis.kernels.at(0).time, std::nullopt);
}

TEST(ClockFit, OneWriteThatSpansTheNextKernelIsLostAndManyCostTheTimer) {
  Recording recording = JobMaker({gpu})
                            .step(Phase::first, {{.upload = ms, .compute = 5 * ms}})
                            .iterations(3, {{.upload = ms, .compute = 5 * ms}})
                            .finished();
  const auto stretch_write = [&](std::size_t step) {
    recording.commands.at(3 * step).timestamps.end = recording.commands.at(3 * step + 1).timestamps.end;
    return analyse(recording);
  };
  const Analysis once = stretch_write(1);
  EXPECT_EQ(once.timing.placed_index(recording.commands[3]), no_index);
  EXPECT_EQ(once.total.overall[Category::compute], 20 * ms);
  EXPECT_EQ(stretch_write(2).timing.devices[0].timer_fault, "commands overlap in an in-order queue");
}

TEST(Budget, TheTypicalIterationIsTheMeanOfTheMiddleHalf) {
  JobMaker maker({gpu});
  for (const auto& [upload, compute] : {std::pair{1, 3}, {90, 9}, {4, 6}, {1, 11}})
    maker.iterations(2, {{.upload = upload * ms, .compute = compute * ms}});
  const Steady steady = analyse(maker.finished()).steady.value();
  EXPECT_EQ(steady.typical.overall[Category::upload], 2500 * microsecond);
  EXPECT_EQ(steady.typical.overall[Category::compute], 8500 * microsecond);
  EXPECT_EQ(steady.typical.devices[0], steady.typical.overall);
  EXPECT_EQ(steady.budgets.overall.wall() % (2 * ms), 0) << "it is one real iteration";
}

TEST(Budget, TwoRangesAddUpToTheirUnion) {
  const Costs costs{.upload = ms, .compute = 5 * ms, .download = ms};
  const Analysis analysis = analyse(JobMaker({gpu, gpu})
                                        .step(Phase::first, {costs, {.compute = ms}})
                                        .iterations(3, {{.compute = ms}, costs})
                                        .finished());
  const Interval all = analysis.total.span;
  for (Nanos cut = all.begin; cut < all.end; cut += 700 * microsecond) {
    Budgets left = budgets_within(analysis.activities, analysis.regions, {0, cut});
    const Budgets right = budgets_within(analysis.activities, analysis.regions, {cut, latest_time});
    EXPECT_EQ(left.overall += right.overall, analysis.total.overall);
    EXPECT_EQ(left.devices[1] += right.devices[1], analysis.total.devices[1]);
  }
}

}  // namespace
}  // namespace cltare
