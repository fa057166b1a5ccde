// Nothing on screen is lost: saved pages, the sample, and the runs that are kept on disk.
#include <QtTest/qtest_widgets.h>
#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>
#include <gmock/gmock.h>

#include <QTreeWidget>

#include "core/io/recording_file.h"
#include "tests/gui/window_fixture.h"
#include "tests/support/job_maker.h"
#include "tests/support/program.h"
#include "ui/job/split_slider.h"

namespace cltare {
namespace {

using testing::HasSubstr;

class Keeping : public WindowTest {
 protected:
  void measure_a_curve() {
    open_window();
    run();
    for (const Qt::Key key : {Qt::Key_End, Qt::Key_Home, Qt::Key_PageUp, Qt::Key_PageUp}) {
      QTest::keyClick(part("Split"), key);
      wait_for_run();
    }
  }

  [[nodiscard]] std::string all_it_says() const {
    return texts_in(part("Figures")) + texts_in(part("What to change"));
  }
  [[nodiscard]] const Shown& shown() const { return window->model().job(); }
};

TEST_F(Keeping, ASavedPageOpensAsItWasAndTheTerminalSaysTheSame) {
  measure_a_curve();
  const SplitCurve curve = shown().curve;
  const std::string said = all_it_says();
  ASSERT_EQ(curve.points().size(), 5);
  ASSERT_THAT(said, HasSubstr("from cold"));
  const TestFolder folder;
  const QString path = QString::fromStdString(folder / "page.cltare");
  answer_file_dialog(path, [&] { press_shortcut(Qt::Key_S); });
  wait_until([&] { return part("Message")->isVisible(); });

  open_window(std::nullopt);
  window->open(path);
  wait_until([&] { return shown().has_results(); });
  EXPECT_TRUE(shown().curve == curve);
  EXPECT_EQ(all_it_says(), said);
  const std::string report = shell("cltare report " + folder / "page.cltare").out;
  for (const KeyFigure& figure : figures_of(shown()))
    EXPECT_THAT(report, testing::AllOf(HasSubstr(figure.value), HasSubstr(figure.detail)));

  QTest::keyClick(part("Split"), Qt::Key_PageUp);
  wait_for_run();
  EXPECT_EQ(shown().curve.points().size(), 6);
}

TEST_F(Keeping, TheSamplesDotsCanBeClickedAndLeavingItBringsTheCurveBack) {
  measure_a_curve();
  const SplitCurve own = shown().curve;
  click("Sample");
  wait_until([&] { return shown().is_opened; });
  const std::string first_result = figures_of(shown()).front().value;
  SplitSlider* slider = part("Recording")->parentWidget()->findChild<SplitSlider*>();
  QCoreApplication::processEvents();
  ASSERT_GE(shown().dot_runs.size(), 11);
  for (const int percent : {0, 20, 40}) {
    QTest::mouseClick(slider, Qt::LeftButton, {}, slider->position_of(*shown().curve.at(percent)).toPoint());
    EXPECT_EQ(job().shares[0].percent, percent);
    EXPECT_EQ(figures_of(shown()).front().value, first_result);
  }
  QTest::keyClick(slider, Qt::Key_Left);
  EXPECT_EQ(job().shares[0].percent, 30);
  click("Run a job here");
  EXPECT_TRUE(part<SplitSlider>("Split")->curve() == own);
}

TEST_F(Keeping, AFileThatIsCutOffBeforeItsRunSaysWhatTheTerminalSays) {
  const TestFolder folder;
  write_file(folder / "cut.cltare", read_file(SOURCE_FOLDER "/docs/recordings/heat.cltare").substr(0, 40));
  open_window();
  window->open(QString::fromStdString(folder / "cut.cltare"));
  wait_until([&] { return part("Error")->isVisible(); });
  for (const std::string& text : {text_of("Error"), shell("cltare report " + folder / "cut.cltare").out})
    EXPECT_THAT(text, HasSubstr("cut off before it says what was run"));
}

TEST_F(Keeping, RunsOutlastTheWindowUntilTheyAreRemoved) {
  open_window();
  run();
  QTest::keyClick(part("Split"), Qt::Key_End);
  wait_for_run();
  const std::string said = all_it_says();
  window.reset();
  open_window();
  window->turn_to(MainWindow::Tab::compare);
  wait_until([&] { return part("Changes")->isVisible(); });
  EXPECT_EQ(part<QTreeWidget>("History")->topLevelItemCount(), 2);
  click("Show this run");
  EXPECT_EQ(all_it_says(), said);
  window->turn_to(MainWindow::Tab::compare);
  click("Remove");
  window.reset();
  EXPECT_EQ(list_kept_runs().size(), 1);
}

TEST_F(Keeping, OnlyRunsWithoutANameGiveWayToNewOnes) {
  const Recording recording =
      JobMaker({fake_device(DeviceType::gpu, "G")}).iterations(3, {{.compute = ms}}).finished();
  for (int number = 0; number < RunHistory::most_of_a_kind + 5; ++number)
    save_recording(make_runs_folder() / ("20200101-000000-" + std::to_string(100 + number) + "-run.cltare"),
                   recording);
  WindowModel model;
  RunHistory history(model);
  history.rename(1, "before");
  Q_EMIT model.run_finished(make_snapshot(recording), 0);
  wait_until([&] { return list_kept_runs().size() == RunHistory::most_of_a_kind + 1; });
  EXPECT_EQ(list_kept_runs().back().name, "before");
}

}  // namespace
}  // namespace cltare
