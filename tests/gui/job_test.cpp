#include <QtTest/qtest_widgets.h>
#include <QtTest/qtestkeyboard.h>
#include <gmock/gmock.h>

#include <QComboBox>
#include <QLineEdit>

#include "core/tuning/tuner.h"
#include "core/workload/description.h"
#include "tests/gui/window_fixture.h"
#include "tests/support/program.h"
#include "ui/job/tune_dialog.h"
#include "ui/look/settings.h"

namespace cltare {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST_F(WindowTest, AChangedSettingDimsTheResultsUntilItIsChangedBackOrRun) {
  open_window();
  run();
  EXPECT_THAT(text_of("Status"), HasSubstr("verified"));
  for (const auto& [control, there, back] : {std::tuple("First device", Qt::Key_Down, Qt::Key_Up),
                                             {"Transfer", Qt::Key_Down, Qt::Key_Up},
                                             {"Precision", Qt::Key_Down, Qt::Key_Up},
                                             {"Kernel choice", Qt::Key_Down, Qt::Key_Up},
                                             {"Size", Qt::Key_0, Qt::Key_Backspace},
                                             {"Repeats", Qt::Key_0, Qt::Key_Backspace},
                                             {"Cold start", Qt::Key_Space, Qt::Key_Space}}) {
    QTest::keyClick(part(control), there);
    EXPECT_TRUE(is_dimmed()) << control;
    EXPECT_THAT(text_of("Status"), HasSubstr("Settings changed")) << control;
    QTest::keyClick(part(control), back);
    EXPECT_FALSE(is_dimmed()) << control;
  }
  type("Size", "32");
  run();
  EXPECT_FALSE(is_dimmed());
  EXPECT_THAT(text_of("Status"), HasSubstr("verified"));
}

TEST_F(WindowTest, RepeatsAreReadAsTheyWereTyped) {
  open_window(JobOptions{.devices = {"host"}, .size = "16"});
  type("Repeats", "1e3");
  run();
  EXPECT_THAT(text_of("Error"), HasSubstr("'1e3'"));
  EXPECT_FALSE(window->model().job().has_results());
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
  EXPECT_THAT(part<QComboBox>("Second device")->currentText().toStdString(), HasSubstr("(PoCL")) << "swapped";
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

TEST_F(WindowTest, ReadsTheSettingsOfEachRelease) {
  for (const char* release : releases) {
    window.reset();
    write_file(open_settings().fileName().toStdString(), read_file(release_folder(release) / "cltare.ini"));
    open_window(std::nullopt);
    run();
    EXPECT_EQ(describe_job(job()), "5×6×7 multiply, f64") << release;
    EXPECT_EQ(job().shares.at(0).device.id, "host");
    EXPECT_EQ(job().repeat, 4);
    EXPECT_EQ(part<QLineEdit>("Program")->text(), "clinfo");
    EXPECT_EQ(part<QLineEdit>("Arguments")->text(), "--list");
  }
}

TEST_F(WindowTest, LimitsCoresOnAWarmEngineAndDescribesTheDevices) {
  open_window();
  run();
  type("Cores", "1");
  run();
  EXPECT_TRUE(recording().complete());
  EXPECT_EQ(job().cores, 1);
  EXPECT_THAT(
      texts_in(page(MainWindow::Tab::devices)),
      AllOf(HasSubstr("hardware thread"), HasSubstr("OpenBLAS"), HasSubstr(job().shares[0].device.name)));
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
  EXPECT_EQ(text_of("Run"), "St&op");
  click("Run");
  wait_for_run();
  EXPECT_EQ(text_of("Status"), "Stopped");
  EXPECT_THAT(text_of("Error"), HasSubstr("/no/such/file"));

  set_variable("FAULT_KERNEL_MS", "0");
  run();
  EXPECT_TRUE(recording().complete());
  EXPECT_FALSE(part("Error")->isVisible());
}

}  // namespace
}  // namespace cltare
