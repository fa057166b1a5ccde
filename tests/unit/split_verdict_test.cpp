// However a job's splits were measured, all who speak of the best one name the same.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>

#include "core/engine/split_search.h"
#include "core/io/recording_file.h"
#include "core/report/answer.h"
#include "core/report/brief_report.h"
#include "core/report/json_report.h"
#include "core/report/text_report.h"
#include "core/study/result.h"
#include "tests/support/job_maker.h"
#include "tests/support/program.h"
#include "tests/unit/any.h"
#include "tests/unit/made_up_devices.h"

namespace cltare {
namespace {

/// Two devices on a machine whose speed drifts from run to run, and a page that measures them.
class NoisyPage {
 public:
  std::array<double, 2> fixed_us{500, 500};
  std::array<double, 2> a_row_us{10, 20};
  double drag = 0;
  double noise = 0;
  std::mt19937 random;

  SplitCurve curve;
  Recording recording;
  Analysis analysis = analyse(recording);

  [[nodiscard]] ShownRun shown() const { return {{recording, analysis}, {recording, analysis}, curve}; }
  [[nodiscard]] double slider() const { return first_share(*recording.job()); }

  Recording run_at(std::int64_t rows) {
    JobMaker maker({gpu, cpu});
    maker.plan() = with_split(maker.plan(), {{rows, 1000 - rows}});
    maker.step(Phase::first, {{.compute = ms}, {.compute = ms}});
    const double drift = luck();
    for (int iteration = 0; iteration < 5; ++iteration) {
      const SplitTimes times = times_of(rows, drift);
      maker.iterations(1, {{.compute = times.busy[0]}, {.compute = times.busy[1]}});
    }
    return maker.finished();
  }

  void click(int percent) { show(run_at(std::int64_t{10} * percent)); }

  void search() {
    Plan plan = JobMaker({gpu, cpu}).plan();
    plan.standing_splits = curve.standing_splits();
    const SplitChoice choice =
        search_split(plan, [&](const Split& split) { return times_of(split.rows[0], luck()); });
    Recording run = run_at(choice.chosen.rows[0]);
    run.split_choice = choice;
    show(std::move(run));
  }

 private:
  double luck() { return 1 + noise * std::uniform_real_distribution(0.0, 1.0)(random); }

  SplitTimes times_of(std::int64_t first_rows, double drift) {
    SplitTimes times;
    const double slowdown = drift * (first_rows > 0 && first_rows < 1000 ? 1 + drag : 1);
    for (const std::size_t device : {0, 1}) {
      const auto rows = static_cast<double>(device == 0 ? first_rows : 1000 - first_rows);
      const double time =
          rows > 0 ? (fixed_us.at(device) + a_row_us.at(device) * rows) * slowdown * std::sqrt(luck()) : 0;
      times.wall = std::max(times.wall, times.busy.emplace_back(static_cast<Nanos>(1000 * time)));
    }
    return times;
  }

  void show(Recording run) {
    recording = std::move(run);
    analysis = analyse(recording);
    curve.add({recording, analysis});
  }
};

NoisyPage any_noisy_page() {
  NoisyPage page;
  for (double& fixed : page.fixed_us) fixed = std::pow(2.0, any_between(6, 13));
  for (double& a_row : page.a_row_us) a_row = std::pow(1.5, any_between(0, 9));
  page.drag = 0.2 * any_between(0, 6);
  page.noise = 0.1 * any_between(0, 7);
  page.random.seed(any_between(0, 1000));
  return page;
}

void check_that_all_agree(const NoisyPage& page) {
  const ShownRun shown = page.shown();
  const SplitPoint* ring = page.curve.best();
  const KeyFigure card = key_figures(shown).at(2);
  RC_LOG() << card.value << ": " << card.detail << "\n";
  if (ring == nullptr) {
    RC_ASSERT(card.value == "Not measured");
    return;
  }
  const std::string split = describe_split(page.recording, ring->percent);
  RC_ASSERT(ring->is_comparable());
  RC_ASSERT(card.value.starts_with("No") == (ring->percent == 100) || card.value == "Not measured");
  RC_ASSERT(card.value == "Not measured" || card.detail.find(split) != std::string::npos);
  RC_ASSERT(card.detail.find("slower") == std::string::npos);
  bool advises_ring = false;
  for (const Advice& advice : advice_for(shown)) {
    const std::optional<double> advised = advice.change ? advice.change->split : std::nullopt;
    RC_ASSERT(advised.value_or(ring->percent) == ring->percent);
    RC_ASSERT(advice.cause != "No split was clearly faster" || advice.action == "Keep to " + split);
    advises_ring = advises_ring || advised.has_value();
  }
  const SplitPoint& own = *page.curve.at(page.slider());
  RC_ASSERT(advises_ring == (is_clearly_faster(*ring, own) || (own.percent == 100 && ring->time < own.time)));
  // A search has its own, better evidence.
  for (const SplitPoint& point : page.curve.points())
    RC_ASSERT(page.curve.is_searched() || ring->time < 3 * point.time);
  RC_ASSERT(brief_text(shown, "").find(card.detail) != std::string::npos);
  RC_ASSERT(run_text(shown).find(card.detail) != std::string::npos);
  RC_ASSERT(nlohmann::json::parse(run_json(shown, nullptr))["split_verdict"]["best_percent"] ==
            ring->percent);
}

RC_GTEST_PROP(SplitVerdicts, NoTwoViewsEverDisagree, ()) {
  NoisyPage page = any_noisy_page();
  for (int step = any_between(1, 12); step > 0; --step) {
    if (any_between(0, 4) == 0) {
      page.search();
      RC_ASSERT(page.curve.best()->percent == page.slider());
      RC_ASSERT(key_figures(page.shown()).at(2).value == (page.slider() == 100 ? "No" : "Yes"));
    } else {
      page.click(std::clamp(any_between(-15, 116), 0, 100));
    }
    check_that_all_agree(page);
  }
}

RC_GTEST_PROP(SplitVerdicts, AStudyMarksTheSplitThatThePageThenRings, ()) {
  NoisyPage page = any_noisy_page();
  page.click(any_between(0, 101));
  StudyRecords records{{.kind = StudyKind::split, .devices = {gpu, cpu}}};
  for (int round = any_between(1, 7); round > 0; --round) {
    for (std::int64_t rows = 0; rows <= 1000; rows += 200) records.runs.push_back(page.run_at(rows));
  }
  const StudyResult result = result_of(make_study(records));
  RC_ASSERT(result.splits.size() == std::size_t{6});
  page.curve.add_search(result.splits);
  RC_ASSERT(result.key_figures.at(0).value == describe_split(page.recording, page.curve.best()->percent));
  check_that_all_agree(page);
}

TEST(SplitVerdicts, ASearchRacesTheStandingBestAndSetsOtherOldDotsAside) {
  NoisyPage page;
  page.a_row_us = {5, 10};
  for (const int percent : {12, 85, 3, 93, 30}) page.click(percent);
  ASSERT_EQ(page.curve.best()->percent, 85);
  page.a_row_us = {10, 20};  // The machine has become busy, so no new dot can be as low as the old ones.
  page.search();
  EXPECT_EQ(page.curve.at(85)->spread.count, 5);
  EXPECT_FALSE(page.curve.at(12)->is_comparable());
  EXPECT_NEAR(page.curve.best()->percent, 67, 3);
  page.a_row_us = {5, 10};
  page.click(70);
  EXPECT_EQ(page.curve.best()->percent, 70) << "a later run can still beat the search's choice";
}

TEST(SplitVerdicts, ASavedPageKeepsItsCurveAndOneThatIsCutOffItsOwnRun) {
  NoisyPage page;
  const Recording earlier = page.run_at(500);
  for (const int percent : {50, 100, 70}) page.click(percent);
  const TestFolder folder;
  SavedPage saved = page.curve.to_save();
  saved.has_cold_run = true;
  save_page(folder / "page.cltare", saved, {&page.recording, &earlier});
  Recording read = load_recording(folder / "page.cltare");
  EXPECT_TRUE(SplitCurve({read, analyse(read)}) == page.curve);
  EXPECT_TRUE(*read.cold_run() == earlier);

  std::filesystem::resize_file(folder / "page.cltare",
                               std::filesystem::file_size(folder / "page.cltare") - 5);
  read = load_recording(folder / "page.cltare");
  EXPECT_TRUE(read.complete());
  EXPECT_EQ(first_share(*read.job()), 70);

  saved.points[0].percent = NAN;
  save_page(folder / "page.cltare", saved, {&page.recording});
  EXPECT_THAT(failure_of([&] { load_recording(folder / "page.cltare"); }), testing::HasSubstr("is damaged"));
}

}  // namespace
}  // namespace cltare
