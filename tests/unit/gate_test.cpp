// What a comparison of two traces calls a regression, on made-up programs.
#include <gmock/gmock.h>

#include <random>

#include "core/report/comparison_report.h"
#include "tests/support/program_maker.h"
#include "tests/unit/any.h"
#include "tests/unit/made_up_devices.h"

namespace cltare {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// A loop of a launch and a read, with a build and some own code around it.
struct GatedProgram {
  std::function<Nanos(int turn)> kernel = [](int /*turn*/) { return 5 * ms; };
  int turns = 72;
  Nanos start = 0;
  Nanos build = 50 * ms;
  int builds = 1;
  int kernel_objects = 1;
  Nanos ending = 0;
  std::uint64_t bytes = 4096;
  double jitter = 0.05;
  unsigned seed = 1;

  [[nodiscard]] Recording traced() const {
    ProgramMaker maker({gpu});
    std::mt19937 random(seed);
    maker.pause(start);
    maker.call_from_lines({3});
    for (int count = 0; count < builds; ++count) maker.build(count, build);
    for (int count = 0; count < kernel_objects; ++count) maker.call("clCreateKernel", us);
    for (int turn = 0; turn < turns; ++turn) {
      const double luck = 1 + jitter * (static_cast<double>(random() % 2001) / 1000 - 1);
      maker.call_from_lines({10});
      maker.enqueue({.length = static_cast<Nanos>(luck * static_cast<double>(kernel(turn)))});
      maker.call_from_lines({11});
      maker.enqueue({.kind = CommandKind::read, .length = 10 * us, .bytes = bytes, .is_blocking = true});
    }
    maker.pause(ending);
    maker.finish();
    return maker.finished();
  }
};

Comparison compared(const Recording& before, const Recording& after) {
  return compare({before, analyse(before)}, {after, analyse(after)});
}

Comparison compared(const GatedProgram& before, GatedProgram after) {
  after.seed = before.seed + 1;
  return compared(before.traced(), after.traced());
}

Recording repeated(const std::vector<Nanos>& walls_in_ms) {
  Recording recording = GatedProgram{}.traced();
  for (const Nanos wall : walls_in_ms) recording.repeats.push_back({.wall = wall * ms, .compile = 50 * ms});
  return recording;
}

TEST(Gate, SetsAsideOnlyLoadingAndCompilingAndSaysSo) {
  const Comparison cold = compared({}, {.build = 900 * ms});
  EXPECT_FALSE(cold.is_regression(5));
  EXPECT_THAT(headline(cold), AllOf(HasSubstr("compiling set aside"), HasSubstr("within the noise (-")));
  EXPECT_TRUE(compared({}, {.builds = 10}).is_regression(10));
  EXPECT_TRUE(compared({}, {.start = 100 * ms}).is_regression(10));
  EXPECT_TRUE(compared({}, {.ending = 100 * ms}).is_regression(10));
}

TEST(Gate, CheapKernelObjectsNeitherCountAsBuildsNorHideThem) {
  EXPECT_FALSE(compared({.build = 900 * ms}, {.build = 900 * ms, .kernel_objects = 100}).is_regression(5));
  EXPECT_TRUE(compared({.kernel_objects = 100}, {.builds = 3, .kernel_objects = 100}).is_regression(10));
}

TEST(Gate, IterationsThatDifferByDesignAreNoNoise) {
  const auto growing = [](Nanos step) { return [=](int turn) { return step * (turn + 1); }; };
  EXPECT_TRUE(compared({growing(100 * us)}, {growing(120 * us)}).is_regression(10));
  EXPECT_FALSE(compared({growing(100 * us)}, {growing(100 * us)}).is_regression(0));
  const auto late = [](int turn) { return turn < 48 ? 5 * ms : 8 * ms; };
  EXPECT_TRUE(compared({}, {late}).is_regression(10));
  const auto one_stall = [](int turn) { return turn == 30 ? 100 * ms : 5 * ms; };
  EXPECT_TRUE(compared({}, {one_stall}).is_regression(10));
}

RC_GTEST_PROP(Gate, NeverPutsADoublingDownToNoise, ()) {
  const double jitter = any_between(0, 95) / 100.0;
  const GatedProgram before{.turns = any_between(1, 60), .jitter = jitter, .seed = any_between(0U, 1000U)};
  GatedProgram after = before;
  after.seed += 1000;
  const Recording first = before.traced();
  const Nanos time = analyse(first).total.overall.wall() - before.build;
  after.ending = std::max<Nanos>(2 * time - (analyse(after.traced()).total.overall.wall() - after.build), 0);
  const Comparison comparison = compared(first, after.traced());
  RC_ASSERT(comparison.is_regression(10));
  RC_ASSERT(headline(comparison).find("within the noise") == std::string::npos);
}

TEST(Gate, RepeatsTellTheNoiseBetweenRuns) {
  const Recording steady = repeated({450, 455, 445, 452, 700});
  EXPECT_TRUE(compared(steady, repeated({510, 505, 515, 512, 508})).is_regression(10));
  const Comparison noisy = compared(repeated({350, 550, 450, 380, 520}), repeated({410, 620, 510, 440, 590}));
  EXPECT_TRUE(noisy.judged().exceeds(10));
  EXPECT_FALSE(noisy.is_regression(10));
  EXPECT_TRUE(compared(steady, GatedProgram{.ending = 200 * ms}.traced()).is_regression(10));
}

TEST(Gate, ATimeWindowGoesByItsPace) {
  const auto window = [](Nanos kernel) {
    Recording recording = GatedProgram{.kernel = [=](int) { return kernel; },
                                       .turns = static_cast<int>(second / kernel) - 1,
                                       .build = 0,
                                       .jitter = 0}
                              .traced();
    std::get<Program>(recording.run->subject).records_for = second;
    recording.marks.back().time = recording.marks.front().time + second;
    return recording;
  };
  EXPECT_TRUE(compared(window(10 * ms), window(13 * ms)).is_regression(10));
  EXPECT_FALSE(compared(window(13 * ms), window(10 * ms)).is_regression(10));
  EXPECT_THAT(headline(compared(window(10 * ms), window(30 * ms))),
              AllOf(HasSubstr("each launch of step as a unit"), Not(HasSubstr("Launches"))));
}

TEST(Gate, AWindowsUnitIsTheRequestEvenWhereTooFewMakeALoop) {
  const auto window = [](int launches) {
    ProgramMaker maker({gpu});
    while (maker.now() + (launches + 1) * ms < ProgramMaker::start + second) {
      maker.call_from_lines({10});
      for (int launch = 0; launch < launches; ++launch) maker.enqueue({.length = ms});
      maker.call_from_lines({12});
      maker.enqueue({.kind = CommandKind::read, .length = us, .bytes = 4, .is_blocking = true});
    }
    Recording recording = maker.finished();
    std::get<Program>(recording.run->subject).records_for = second;
    recording.marks.back().time = recording.marks.front().time + second;
    return recording;
  };
  for (const int launches : {20, 120, 200}) {
    const Comparison doubled = compared(window(launches), window(2 * launches));
    EXPECT_NEAR(fraction(doubled.judged().after, doubled.judged().before), 2, 0.1) << launches;
    EXPECT_TRUE(doubled.is_regression(10));
    EXPECT_FALSE(compared(window(launches), window(launches + 1)).is_regression(10));
  }
}

TEST(Gate, CountsAreSaidWhateverTheTimes) {
  const Comparison comparison = compared({}, {.kernel = [](int) { return 2500 * us; }, .turns = 144});
  EXPECT_FALSE(comparison.is_regression(10));
  EXPECT_THAT(headline(comparison), HasSubstr("Launches went from 72 to 144 (2.00×)"));
  const auto kernel = std::ranges::find(comparison.changes, "step", &Change::name);
  ASSERT_NE(kernel, comparison.changes.end());
  EXPECT_EQ(std::pair(kernel->before_count.value(), kernel->after_count.value()), std::pair(72L, 144L));
  EXPECT_THAT(headline(compared({}, {.bytes = 8192})), HasSubstr("Downloads went from 288 KiB to 576 KiB"));
  EXPECT_TRUE(compared({.jitter = 0.9}, {.turns = 96, .jitter = 0.9}).is_regression(10));
}

}  // namespace
}  // namespace cltare
