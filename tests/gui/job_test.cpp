#include <QtTest/qtest_widgets.h>
#include <QtTest/qtestkeyboard.h>
#include <gmock/gmock.h>

#include <QComboBox>
#include <QLabel>
#include <QSlider>

#include "core/tuning/tuner.h"
#include "core/workload/description.h"
#include "tests/gui/window_fixture.h"
#include "tests/support/program.h"
#include "ui/budget/budget_chart.h"
#include "ui/job/tune_dialog.h"

namespace cltare {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST_F(WindowTest, DraggingRerunsWarmAndKeepsTheColdBar) {
  open_window();
  EXPECT_THAT(text_of("Split note"), HasSubstr("share one processor"));
  run();
  EXPECT_EQ(recording().run->start, Start::cold);
  EXPECT_THAT(text_of("Headline"),
              AllOf(HasSubstr("first result took"), HasSubstr("compute"), HasSubstr("last")));
  const auto* first_chart = dynamic_cast<BudgetChart*>(part("First run chart"));
  const BarGroup cold_bars = first_chart->group();
  EXPECT_THAT(cold_bars.title, HasSubstr("(cold), split 50% / 50%"));

  auto* slider = part<QSlider>("Split");
  std::vector<QPoint> path;
  for (int percent = 50; percent <= 80; ++percent) path.emplace_back(slider->width() * percent / 100, 8);
  drag(slider, path);
  wait_until([&] {
    EXPECT_EQ(job().shares[0].percent, slider->value()) << "a stale result is showing";
    return !window->model().job().is_running;
  });
  EXPECT_NEAR(slider->value(), 80, 1);
  EXPECT_EQ(recording().run->start, Start::warm);
  EXPECT_TRUE(recording().complete());
  EXPECT_EQ(std::ranges::count(recording().names, "clBuildProgram"), 0);
  EXPECT_EQ(first_chart->group(), cold_bars);
  EXPECT_THAT(text_of("First share"), HasSubstr(std::to_string(job().shares[0].rows) + " rows"));

  QTest::keyClick(slider, Qt::Key_Home);
  wait_for_run();
  EXPECT_EQ(job().shares[1].rows, 96);
  EXPECT_TRUE(recording().complete());
}

TEST_F(WindowTest, DraggingDuringTheColdRunStillGivesItsBar) {
  open_window();
  click("Run");
  QTest::keyClick(part("Split"), Qt::Key_Right);
  wait_for_run();
  EXPECT_EQ(job().shares[0].percent, 51);
  EXPECT_EQ(window->model().job().first->recording.run->start, Start::cold);
}

TEST_F(WindowTest, AutoMovesTheSlider) {
  set_variable("OPENCL_LAYERS", fault_layer);
  set_variable("FAULT_KERNEL_MS", "20");
  open_window();
  click("Auto");
  wait_for_run();
  EXPECT_TRUE(recording().split_choice);
  EXPECT_EQ(part<QSlider>("Split")->value(), 0);
  EXPECT_THAT(text_of("Second share"), HasSubstr("100%, 96 rows"));
  run();
  EXPECT_FALSE(recording().split_choice);
  EXPECT_EQ(job().shares[1].rows, 96);
}

TEST_F(WindowTest, TuneShowsProgressAndStops) {
  open_window();
  click("Tune");
  EXPECT_THAT(text_of("Error"), HasSubstr("tuned kernel"));
  open_window(JobOptions{.size = "32"});
  click("Tune");
  wait_until([&] { return text_of("Tuning text").find("GFLOP/s") != std::string::npos; });
  QTest::keyClick(part("Tuning"), Qt::Key_Escape);
  wait_until([&] { return text_of("Tuning text").find("nothing is remembered") != std::string::npos; });
}

TEST_F(WindowTest, ATuningResultReachesTheNextRun) {
  open_window(JobOptions{.size = "32"});
  WindowModel& model = window->model();
  (new TuneDialog(window.get(), model, plan_tuning({.size = "32"}, model.listing().devices), 1))->show();
  wait_until([&] { return text_of("Tuning text").find("will use that") != std::string::npos; });
  QTest::keyClick(part("Tuning"), Qt::Key_Escape);
  run();
  EXPECT_TRUE(job().shares[0].tiling);
}

TEST_F(WindowTest, OnlyTheSwitchMakesALaterRunCold) {
  open_window(JobOptions{.devices = {"host"}, .size = "16"});
  run();
  run();
  EXPECT_EQ(recording().run->start, Start::warm);
  click("Cold start");
  run();
  EXPECT_EQ(recording().run->start, Start::cold);
}

TEST_F(WindowTest, RemembersTheSettings) {
  open_window();
  QTest::keyClick(part("First device"), Qt::Key_Down);
  EXPECT_THAT(part<QComboBox>("Second device")->currentText().toStdString(), HasSubstr("(cpu, Portable"))
      << "swapped";
  QTest::keyClick(part("Second device"), Qt::Key_End);
  EXPECT_FALSE(part("Split")->isEnabled());
  type("Size", "5x6x7");
  QTest::keyClick(part("Precision"), Qt::Key_Down);
  window->close();

  open_window(std::nullopt);
  run();
  EXPECT_EQ(describe_job(job()), "5×6×7 multiply, f64");
  EXPECT_EQ(job().shares.at(0).device.id, "host");
}

TEST_F(WindowTest, LimitsCoresOnAWarmEngineAndDescribesTheDevices) {
  open_window();
  run();
  QTest::keyClick(part("Cores"), Qt::Key_Up);
  run();
  EXPECT_TRUE(recording().complete());
  EXPECT_EQ(job().cores, 1);
  QString page;
  for (const QLabel* label : part("Devices")->findChildren<QLabel*>()) page += label->text();
  EXPECT_THAT(page.toStdString(), AllOf(HasSubstr("hardware thread"), HasSubstr("OpenBLAS")));
}

TEST_F(WindowTest, BadInputIsNamedAndTheResultsStay) {
  open_window(JobOptions{.devices = {"host"}, .size = "16"});
  run();
  type("Size", "<b>0");
  QTest::keyClick(part("Size"), Qt::Key_Return);
  EXPECT_THAT(text_of("Error"), HasSubstr("The size '<b>0' is not allowed"));
  EXPECT_TRUE(recording().complete());
}

TEST_F(WindowTest, FillsLiveAndStopsInsideAKernel) {
  set_variable("OPENCL_LAYERS", fault_layer);
  set_variable("FAULT_KERNEL_MS", "600000");
  open_window();
  click("Run");
  wait_until([&] { return std::ranges::count(recording().names, "clEnqueueReadBuffer") > 0; });
  EXPECT_TRUE(window->model().job().is_running);
  EXPECT_FALSE(window->model().job().current->lanes.at(1).rows[0]->empty());
  window->open("/no/such/file");
  wait_until([&] { return part("Error")->isVisible(); });
  click("Stop");
  wait_for_run();
  EXPECT_THAT(text_of("Error"), AllOf(HasSubstr("stopped"), HasSubstr("/no/such/file")));

  set_variable("FAULT_KERNEL_MS", "0");
  run();
  EXPECT_TRUE(recording().complete());
  EXPECT_FALSE(part("Error")->isVisible());
}

}  // namespace
}  // namespace cltare
