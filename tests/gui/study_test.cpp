#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>
#include <gmock/gmock.h>

#include <QApplication>
#include <QLineEdit>
#include <QListWidget>
#include <QSlider>
#include <QTableWidget>

#include "core/workload/description.h"
#include "tests/gui/window_fixture.h"
#include "tests/support/program.h"
#include "ui/charts/curve_view.h"
#include "ui/study/studies_page.h"
#include "ui/study/study_page.h"

namespace cltare {
namespace {

using testing::HasSubstr;

class Studies : public WindowTest {
 protected:
  void start(StudyKind kind, int seconds) {
    name_ = QString::fromStdString(std::string(word(kind)));
    window->turn_to(MainWindow::Tab::studies);
    part<QListWidget>("Questions")->setCurrentRow(static_cast<int>(kind));
    type(own("Seconds"), QString::number(seconds));
    click(own("Run"));
  }

  [[nodiscard]] QString own(const char* part_name) const { return name_ + ": " + part_name; }
  [[nodiscard]] StudyPointer finished() const {
    return window->findChild<StudiesPage*>()->current_page().shown().finished();
  }
  [[nodiscard]] StudyPointer wait_for_study() const {
    wait_until([&] { return finished() != nullptr; });
    return finished();
  }

 private:
  QString name_;
};

TEST_F(Studies, AClickOnTheSplitCurveSetsTheSliderAndOpensThatRun) {
  open_window();
  start(StudyKind::split, 1);
  EXPECT_FALSE(part("Run")->isEnabled()) << "a job would spoil the study's times";
  const StudyPointer study = wait_for_study();
  part<QLineEdit>("Size")->setText("7");
  EXPECT_THAT(text_of("split: Answer"), HasSubstr("split"));
  QCoreApplication::processEvents();

  const std::vector<Dot>& dots = study->result.views.at(0).charts.at(0).curves.at(0).dots;
  const auto* view = part(own("Charts"))->findChild<CurveView*>();
  QTest::mouseClick(view->viewport(), Qt::LeftButton, {},
                    view->position_of(0, *std::ranges::find(dots, 30, &Dot::x)).toPoint());
  EXPECT_EQ(part<QSlider>("Split")->value(), 30);
  EXPECT_EQ(text_of("Size"), "96");
  EXPECT_EQ(window->front(), MainWindow::Tab::job);
  EXPECT_EQ(job().shares.at(0).percent, 30);
  EXPECT_FALSE(window->model().job().is_running);
  EXPECT_FALSE(window->model().job().current->lanes.empty());
}

TEST_F(Studies, TheChartFillsLiveAndStopKeepsIt) {
  open_window(JobOptions{.size = "700"});
  start(StudyKind::split, 600);
  wait_until([&] { return part(own("Charts"))->findChild<CurveView*>() != nullptr; });
  EXPECT_EQ(finished(), nullptr);
  click(own("Run"));
  EXPECT_FALSE(wait_for_study()->result.points.empty());
  EXPECT_THAT(text_of(own("Error")), HasSubstr("stopped"));
  EXPECT_TRUE(part("Run")->isEnabled());
}

TEST_F(Studies, SaveOpenAndExport) {
  const TestFolder folder;
  const auto path = [&](const char* name) { return QString::fromStdString(folder / name); };
  open_window();
  start(StudyKind::devices, 1);
  const std::string answer = wait_for_study()->result.answer;
  answer_file_dialog(path("saved.cltare"), [&] { press_shortcut(Qt::Key_S); });
  answer_file_dialog(path("points.csv"), [&] { click(own("Export CSV")); });
  answer_file_dialog(path("chart.png"), [&] { click("Export devices chart"); });
  wait_until([&] {
    return !QImage(path("chart.png")).isNull() && read_file(folder / "points.csv").ends_with('\n');
  });
  EXPECT_THAT(read_file(folder / "points.csv"), HasSubstr("\nhost,"));

  open_window();
  window->open(path("saved.cltare"));
  EXPECT_EQ(wait_for_study()->result.answer, answer);
  EXPECT_TRUE(part(own("Table"))->isVisible());
  EXPECT_EQ(shell("cltare-gui " + folder / "saved.cltare" + " --export-png " + folder / "all").status, 0);
  EXPECT_FALSE(QImage(path("all/study-devices-2.png")).isNull());
}

TEST_F(Studies, TheTableFollowsAChangeOfColours) {
  open_window();
  start(StudyKind::devices, 1);
  static_cast<void>(wait_for_study());
  const auto* table = part<QTableWidget>(own("Table"));
  const QPalette light = QApplication::palette();
  QApplication::setPalette(QPalette(Qt::black));
  QCoreApplication::processEvents();
  EXPECT_LT(table->item(0, 0)->background().color().lightness(), 100);
  QApplication::setPalette(light);
}

TEST_F(Studies, AJobThatIsNotValidSaysWhy) {
  open_window();
  type("Size", "ten");
  start(StudyKind::cores, 1);
  EXPECT_THAT(text_of(own("Error")), HasSubstr("'ten'"));
}

TEST_F(WindowTest, AVectorHasItsOwnSizeAndNoKernelOrBatch) {
  open_window();
  type("Batch", "3");
  QTest::keyClicks(part("Workload"), "norm");
  EXPECT_EQ(text_of("Size"), "1048576");
  EXPECT_FALSE(part("Batch")->isEnabled());
  run();
  EXPECT_EQ(describe_job(job()), "norm of 1048576 elements, f32, pageable transfers");
  QTest::keyClick(part("Workload"), Qt::Key_Home);
  run();
  EXPECT_THAT(describe_job(job()), testing::StartsWith("batch of 3 multiplies of 96×96×96, f32, naive"));
  EXPECT_TRUE(recording().complete());
}

TEST(ChartScale, HasRoundTicksThatCoverItsValues) {
  const auto texts = [](const Axis& axis, const std::vector<double>& values) {
    std::vector<std::string> all;
    for (const Tick& tick : ChartScale(axis, values, false).ticks()) all.push_back(tick.text);
    return all;
  };
  using testing::ElementsAre;
  EXPECT_THAT(texts({"", Axis::Unit::nanoseconds, true}, {900, 2e6}),
              ElementsAre("1 µs", "10 µs", "100 µs", "1 ms"));
  EXPECT_THAT(texts({"", Axis::Unit::bytes, true}, {4, 1 << 30}),
              ElementsAre("32 B", "1 KiB", "32 KiB", "1 MiB", "32 MiB", "1 GiB"));
  EXPECT_THAT(texts({}, {1, 2}), ElementsAre("1", "2"));
}

}  // namespace
}  // namespace cltare
