#include <gmock/gmock.h>

#include <random>

#include "core/analysis/kernel_verdict.h"
#include "core/inspection/changes.h"
#include "core/workload/capture/launch_shape.h"
#include "core/workload/capture/result_check.h"
#include "core/workload/capture/source_text.h"
#include "core/workload/capture/source_words.h"

namespace cltare {
namespace {

using testing::Contains;
using testing::Not;

TEST(SourceWords, FollowHelpersMacrosAndTypesButNotOtherKernels) {
  const SourceWords words(R"(
    #define LANE \
      get_local_id(0)
    typedef struct { REAL x; int n; } Point;
    int lane(void) { return LANE; }
    __attribute__((reqd_work_group_size(8, 1, 1))) kernel void other(global int* x) { barrier(0); }
    kernel void mine(global Point* points, /* , */ global const uint* counts);
    kernel void mine(global Point* points, /* , */ global const uint* counts) {
      // get_group_id
      points[lane()].n = counts[0];
    })",
                          "-w -D REAL=double", "mine");
  EXPECT_THAT(words.used(), testing::AllOf(Contains("get_local_id"), Not(Contains("barrier")),
                                           Not(Contains("get_group_id"))));
  EXPECT_EQ(words.kernels_line(), 8);
  const std::vector<SourceWords::Parameter> parameters = words.parameters();
  ASSERT_EQ(parameters.size(), 2);
  EXPECT_EQ(parameters[0].name, "points");
  EXPECT_THAT(parameters[0].type, testing::IsSupersetOf({"double", "int"}));
  EXPECT_THAT(parameters[1].type, Not(Contains("double")));
}

TEST(SourceWords, AllCountWhereTheKernelCannotBeToldApart) {
  const char* helper = "void helper() { barrier(0); }\n";
  for (const std::string kernel :
       {"KERNEL(mi, ne) {}", "kernel void mine() {\n#if A\nif (1) {\n#else\nif (2) {\n#endif\n} }"})
    EXPECT_THAT(SourceWords(helper + kernel, "", "mine").used(), Contains("barrier")) << kernel;
}

TEST(LaunchShape, ItsPartsCoverTheLaunchInWholeGroups) {
  std::mt19937 random(30);
  for (int round = 0; round < 2000; ++round) {
    CapturedLaunch launch;
    const bool has_local = random() % 2 == 0;
    std::size_t items = 1;
    for (std::size_t side = 0, sides = 1 + random() % 3; side < sides; ++side) {
      launch.grid.local[side] = has_local ? 1 + random() % 8 : 0;
      items *= launch.grid.global[side] =
          (1 + random() % 90) * std::max<std::size_t>(launch.grid.local[side], 1);
    }
    const LaunchShape shape(launch, {.swaps_dimensions = random() % 2 == 0});
    const auto cut = static_cast<std::int64_t>(random() % shape.rows());
    std::size_t covered = 0;
    for (const auto& [first, rows] :
         {std::pair<std::int64_t, std::int64_t>(0, cut), {cut, shape.rows() - cut}}) {
      const Grid part = shape.grid_of(first, rows, true);
      std::size_t own = 1;
      for (std::size_t side = 0; side < 3 && launch.grid.global[side] > 0; ++side) {
        ASSERT_EQ(part.global[side] % part.local[side], 0);
        own *= part.global[side];
      }
      covered += own;
    }
    ASSERT_EQ(covered, items);
  }
}

TEST(LocalSizes, DivideTheGridAndFitTheDevice) {
  const DeviceInfo device{.largest_group_sides = {128, 128, 64}, .largest_group = 128};
  const CapturedLaunch launch{.grid = {{1000, 77}, {10, 7}}, .uses_groups = false};
  const std::vector<LaunchChange> changes = local_size_changes(launch, device, {});
  EXPECT_GT(changes.size(), 3);
  for (const LaunchChange& change : changes) {
    const Grid::Sides local = change.local.value().local;
    EXPECT_TRUE(local[0] == 0 || (1000 % local[0] == 0 && 77 % local[1] == 0 && local[0] * local[1] <= 128));
  }
}

template <class Value>
Agreement::Match match_of(const CapturedMemory& memory, const std::vector<Value>& found,
                          const std::vector<Value>& expected) {
  return compare_piece(memory, 0, std::as_bytes(std::span(found)), std::as_bytes(std::span(expected))).match;
}

TEST(ResultCheck, OnlyFloatingPointHasATolerance) {
  using enum Agreement::Match;
  const CapturedMemory floats{.may_hold_floats = true};
  EXPECT_EQ(match_of<float>(floats, {1, 2.00001F}, {1, 2}), close);
  EXPECT_EQ(match_of<float>(floats, {1, 2.001F}, {1, 2}), differs);
  EXPECT_EQ(match_of<float>(floats, {1, NAN}, {1, 2}), differs);
  const float rounded = std::nextafter(1.0F, 2.0F);
  EXPECT_EQ(match_of<float>(floats, {rounded, rounded, rounded, 1e-6F}, {1, 1, 1, 0}), close)
      << "a sum that cancels";
  EXPECT_EQ(match_of<float>(floats, {3e38F, 3e38F, 3e38F, 6}, {3e38F, 3e38F, 3e38F, 5}), differs);
  std::vector<float> with_sentinel(1000, 1);
  with_sentinel[0] = 3e38F;
  std::vector<float> one_off = with_sentinel;
  one_off[1] = 1.01F;
  EXPECT_EQ(match_of(floats, one_off, with_sentinel), differs);
  std::vector<float> squares;
  std::vector<float> wrong;
  for (int index = 0; index < 4096; ++index)
    wrong.push_back(std::nextafter(squares.emplace_back(index * index + 1), 0.0F));
  EXPECT_EQ(match_of(floats, wrong, squares), close);
  wrong[7] += 1;
  EXPECT_EQ(match_of(floats, wrong, squares), differs) << "a small element among large ones";
  EXPECT_EQ(match_of<double>({.may_hold_doubles = true}, {1 + 1e-8}, {1}), differs);
  EXPECT_EQ(match_of<int>({.may_hold_integers = true}, {1'000'000'001}, {1'000'000'000}), differs);
  const int one = std::bit_cast<int>(1.0F);
  EXPECT_EQ(match_of<int>({.may_hold_floats = true, .may_hold_integers = true}, {one, 6}, {one, 5}), differs);
}

TEST(ResultCheck, AStepWithinTheToleranceMustStillBeTaken) {
  const auto match_after = [](float before, float found) {
    const auto bytes = [](const float& value) { return std::as_bytes(std::span(&value, 1)); };
    return compare_piece({.may_hold_floats = true}, 0, bytes(found), bytes(300.01F), bytes(before)).match;
  };
  EXPECT_EQ(match_after(299.99F, 300), Agreement::Match::differs);
  EXPECT_EQ(match_after(299.99F, std::nextafter(300.01F, 0.0F)), Agreement::Match::close);
  EXPECT_EQ(match_after(0, 300), Agreement::Match::close);
}

TEST(UnfilledParts, CoverAllThatIsWrongAndLeaveSomeOfEveryStretch) {
  constexpr std::size_t row = 5;
  const std::vector<float> expected(20'000 * row, 1);
  std::vector<float> found = expected;
  for (std::size_t index = 0; index < found.size(); index += row) found[index] = 0;
  UnfilledParts parts(3);
  for (const std::size_t begin : {0, 50'000}) {
    parts.add(std::as_bytes(std::span(found).subspan(begin, 50'000)),
              std::as_bytes(std::span(expected).subspan(begin, 50'000)));
  }
  EXPECT_LE(parts.spans().size(), 4096);
  for (const MemorySpan& span : parts.spans()) {
    EXPECT_LT(span.end - span.begin, 8 * row * sizeof(float));
    std::ranges::fill(std::span(found).first(span.end / 4).subspan(span.begin / 4), 1);
  }
  EXPECT_EQ(found, expected);
}

TEST(SourceWords, SeesWhatRelaxedMathsWouldBreak) {
  const auto needs_exact_maths = [](const std::string& test) {
    return SourceWords("kernel void k() {}\nint f() { return " + test + "; }", "", "k").needs_exact_maths();
  };
  for (const char* test : {"isnan(v)", "v != v", "(a[i + 1]==a[i+1])", "v < INFINITY",
                           "t = y + sum;\nc = (t - sum) - y", "t = s + x[i]; c += (s - t) + x[i]"})
    EXPECT_TRUE(needs_exact_maths(test)) << test;
  for (const char* test : {"v != w", "p.x == x", "i + n == n", "v /* != v */", "at = x + w * y; a[at - w]",
                           "i = i + n; a[i - 1]", "(n - 1) - i", "a[i] = x + y; b[i] - x"})
    EXPECT_FALSE(needs_exact_maths(test)) << test;
}

Experiment tried(const LaunchChange& change, std::vector<Nanos> finals,
                 Agreement::Match match = Agreement::Match::same) {
  return {{finals.front(), std::move(finals)}, change, {}, "", {match}};
}

TEST(KernelVerdict, AdvisesOnlyWhatIsCheckedAndClearlyFaster) {
  const LaunchChange swap{.swaps_dimensions = true};
  Inspection inspection{{.memories = {{.was_changed = true}}, .all_launches_time = 5000}};
  const auto findings_with = [&](const Experiment& experiment) {
    inspection.experiments = {tried({}, {100, 100, 100}), experiment};
    return verdict_of(inspection).findings;
  };
  EXPECT_EQ(findings_with(tried(swap, {80, 80, 80})).at(0).saving, 1000);
  EXPECT_TRUE(findings_with(tried(swap, {40})).empty());
  EXPECT_TRUE(findings_with(tried(swap, {30, 110, 30})).empty());
  EXPECT_TRUE(findings_with(tried(swap, {92, 92, 92})).empty());
  EXPECT_TRUE(findings_with(tried(swap, {70, 120, 70})).empty());
  EXPECT_TRUE(findings_with(tried(swap, {70})).empty());
  EXPECT_TRUE(findings_with(tried(swap, {10, 10, 10}, Agreement::Match::differs)).empty());
  Experiment elsewhere = tried({}, {10, 10, 10});
  elsewhere.other_device.emplace();
  elsewhere.with_transfers = 60;
  EXPECT_EQ(findings_with(elsewhere).at(0).saving, 2000);
  elsewhere.with_transfers = 300;
  EXPECT_TRUE(findings_with(elsewhere).at(0).needs_resident_data);
  inspection.launch.time = 1000;
  EXPECT_EQ(findings_with(tried(swap, {40, 40, 40})).at(0).saving, 300)
      << "only the time that was replayed gains";
  inspection.experiments = {tried({}, {second}), tried(swap, {second / 3})};
  EXPECT_EQ(verdict_of(inspection).findings.size(), 1) << "a long launch needs no finals";
  inspection.launch.memories[0].was_changed = false;
  EXPECT_TRUE(findings_with(tried(swap, {10, 10, 10})).empty());
}

}  // namespace
}  // namespace cltare
