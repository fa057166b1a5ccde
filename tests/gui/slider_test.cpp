#include <QtTest/qtest_widgets.h>
#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>
#include <gmock/gmock.h>

#include <QChartView>
#include <QValueAxis>

#include "tests/gui/window_fixture.h"
#include "tests/support/program.h"
#include "ui/job/split_slider.h"
#include "ui/timeline/timeline_view.h"

namespace cltare {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Slider : public WindowTest {
 protected:
  /// Each kernel then takes that much longer, so that the plain CPU alone is the fastest.
  void slow_down_kernels(const char* milliseconds) {
    set_variable("OPENCL_LAYERS", fault_layer);
    set_variable("FAULT_KERNEL_MS", milliseconds);
  }

  [[nodiscard]] SplitSlider& slider() const { return *part<SplitSlider>("Split"); }

  void press(Qt::Key key) const {
    QTest::keyClick(&slider(), key);
    wait_for_run();
  }

  [[nodiscard]] std::vector<double> dots() const {
    std::vector<double> percents;
    for (const SplitPoint& point : slider().curve().points()) percents.push_back(point.percent);
    return percents;
  }
};

TEST_F(Slider, DraggingRerunsWarmAndKeepsTheColdResult) {
  open_window();
  EXPECT_THAT(text_of("Status"), HasSubstr("share one processor"));
  run();
  EXPECT_EQ(recording().run->start, Start::cold);
  const std::vector<Bar> cold_bars = bars("Left bars").bars;
  const KeyFigure cold_figure = first_result_figure(window->model().job().current->analysed());

  std::vector<QPoint> path;
  for (int percent = 50; percent <= 80; ++percent)
    path.emplace_back(slider().width() * percent / 100, slider().height() - 6);
  drag(&slider(), path);
  wait_until(
      [&] { return !window->model().job().is_running && job().shares[0].percent == slider().value(); });
  EXPECT_NEAR(slider().value(), 80, 2);
  EXPECT_EQ(recording().run->start, Start::warm);
  EXPECT_TRUE(recording().complete());
  EXPECT_EQ(std::ranges::count(recording().names, "clBuildProgram"), 0);
  EXPECT_EQ(bars("Left bars").bars, cold_bars);
  EXPECT_THAT(bars("Left bars").title, HasSubstr("with 50% on"));
  EXPECT_THAT(texts_in(part("Figures")), HasSubstr("from cold|" + cold_figure.value));
  EXPECT_THAT(text_of("First share"), HasSubstr(std::to_string(job().shares[0].rows) + " rows"));
}

TEST_F(Slider, DraggingDuringTheColdRunStillGivesItsBar) {
  open_window();
  click("Run");
  press(Qt::Key_Right);
  EXPECT_EQ(job().shares[0].percent, 51);
  EXPECT_EQ(window->model().job().first->recording.run->start, Start::cold);
}

TEST_F(Slider, EachRunLeavesADotUntilTheJobChanges) {
  slow_down_kernels("100");
  open_window();
  run();
  EXPECT_THAT(texts_in(part("Figures")), HasSubstr("help?|Not measured"));
  press(Qt::Key_End);
  press(Qt::Key_Home);
  EXPECT_THAT(dots(), ElementsAre(0, 50, 100));
  EXPECT_EQ(slider().curve().best()->percent, 0);
  EXPECT_THAT(texts_in(part("Figures")), HasSubstr("help?|Yes|Plain CPU alone is"));

  QTest::mouseClick(&slider(), Qt::LeftButton, {},
                    slider().position_of(slider().curve().points()[1]).toPoint() + QPoint(5, 0));
  wait_for_run();
  EXPECT_EQ(job().shares[0].percent, 50);

  type("Size", "64");
  EXPECT_THAT(dots(), ElementsAre());
  press(Qt::Key_Home);
  EXPECT_THAT(dots(), ElementsAre(0));
}

TEST_F(Slider, TheLastResultAndItsAxesStayDuringARun) {
  slow_down_kernels("100");
  open_window();
  run();
  const auto axis_end = [&] {
    return dynamic_cast<QValueAxis&>(*part<QChartView>("Right bars")->chart()->axes(Qt::Horizontal).at(0))
        .max();
  };
  const BarGroup last = bars("Right bars");
  QTest::keyClick(&slider(), Qt::Key_Right);
  wait_until([&] { return !window->model().job().is_running || is_dimmed(); });
  if (window->model().job().is_running) {
    EXPECT_EQ(bars("Right bars"), last);
  }
  wait_for_run();
  EXPECT_NE(bars("Right bars"), last);
  EXPECT_FALSE(is_dimmed());

  const double slow_end = axis_end();
  const TimelineView& timeline = *part<TimelineView>("Timeline");
  const Nanos slow_length = timeline.view().length();
  press(Qt::Key_Home);
  EXPECT_DOUBLE_EQ(axis_end(), slow_end);
  EXPECT_EQ(timeline.view().length(), slow_length);
  EXPECT_EQ(timeline.excerpt().only, window->model().job().current->analysis.steady->budgets.span);
}

TEST_F(Slider, FindingTheBestSplitMovesItAndFillsInTheCurve) {
  slow_down_kernels("20");
  open_window();
  click("Find the best split");
  wait_for_run();
  EXPECT_TRUE(recording().split_choice);
  EXPECT_EQ(slider().value(), 0);
  EXPECT_GT(dots().size(), 1);
  EXPECT_FALSE(is_dimmed());
  EXPECT_THAT(text_of("Second share"), AllOf(HasSubstr("100%"), HasSubstr("96 rows")));
  run();
  EXPECT_FALSE(recording().split_choice);
  EXPECT_EQ(job().shares[1].rows, 96);
}

TEST_F(Slider, ASearchThatIsStoppedLeavesTheEarlierResults) {
  slow_down_kernels("100");
  open_window();
  run();
  WindowModel& model = window->model();
  const SnapshotPointer earlier = model.job().current;
  Plan search = job();
  search.is_split_auto = true;
  // A second search waits behind the first, and so is stopped before it begins.
  for (const bool is_queued : {false, true}) {
    click("Find the best split");
    QTest::qWait(20);
    if (is_queued) model.start_job(search);
    click("Run");
    wait_until([&] { return model.measuring() == Measurement::none; });
    EXPECT_EQ(model.job().current, earlier) << is_queued;
  }
}

TEST_F(Slider, RunDoesNotResumeASearchThatWasStopped) {
  slow_down_kernels("100");
  open_window();
  click("Find the best split");
  click("Run");
  wait_for_run();
  EXPECT_FALSE(recording().complete());
  run();
  EXPECT_FALSE(job().is_split_auto);
  EXPECT_EQ(job().shares[0].percent, 50);
}

}  // namespace
}  // namespace cltare
