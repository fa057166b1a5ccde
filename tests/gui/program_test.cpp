#include <QtCore/qtestsupport_core.h>
#include <QtTest/qtestmouse.h>
#include <gmock/gmock.h>

#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QTabWidget>
#include <QTreeWidget>

#include "core/model/text.h"
#include "core/model/user_folders.h"
#include "tests/gui/window_fixture.h"
#include "tests/support/job_maker.h"
#include "tests/support/program.h"

namespace cltare {
namespace {

using testing::HasSubstr;

class Profiling : public WindowTest {
 protected:
  void start(const QString& program, const QString& arguments, const QString& environment = " ") {
    if (!window) open_window();
    window->turn_to(MainWindow::Tab::program);
    type("Program", program);
    type("Arguments", arguments);
    type("Folder", BUILD_FOLDER "/bin");
    type("Environment", environment);
    click("Run program");
  }

  void wait_for_end() const {
    wait_until([&] { return !window->model().program().is_running; });
  }
};

TEST_F(Profiling, ShowsOutputFindingsAndSortableTables) {
  start("sh", R"(-c 'echo "<b>$WORD"; ./findings_client leak 1')", "WORD='two words'");
  wait_for_end();
  EXPECT_EQ(text_of("Output"), "<b>two words\n");
  EXPECT_THAT(text_of("Program status"), HasSubstr("exited with status 0"));
  EXPECT_THAT(text_of("Program notes"), HasSubstr("Tracing slowed the program"));
  EXPECT_NE(part("Program results")->findChild<QWidget*>("leak"), nullptr);

  auto* calls = part("Program results")->findChild<QTreeWidget*>("Calls");
  part("Program results")->findChild<QTabWidget*>()->setCurrentWidget(calls);
  QCoreApplication::processEvents();
  QTest::mouseClick(calls->header()->viewport(), Qt::LeftButton, {},
                    {calls->header()->sectionViewportPosition(2) + 12, 6});
  EXPECT_EQ(calls->topLevelItem(0)->text(0).toStdString(), "clEnqueueNDRangeKernel");
  EXPECT_EQ(calls->topLevelItem(0)->text(2).toStdString(), "100");

  EXPECT_FALSE(is_dimmed());
  type("Arguments", "-c true");
  EXPECT_TRUE(is_dimmed());
}

TEST_F(Profiling, IsLiveAndStopKeepsTheRecordsForSaving) {
  start("./behaviour_client", "hang");
  wait_until([&] { return !window->model().program().current->analysis.kernels.empty(); });
  EXPECT_TRUE(window->model().program().is_running);
  EXPECT_FALSE(part("Run")->isEnabled());
  click("Run program");
  wait_for_end();
  EXPECT_THAT(text_of("Program error"), HasSubstr("signal 15"));

  const TestFolder folder;
  const QString path = QString::fromStdString(folder / "saved.cltare");
  answer_file_dialog(path, [&] { press_shortcut(Qt::Key_S); });
  const Recording recorded = window->model().program().current->recording;
  open_window();
  window->open(path);
  wait_until([&] { return window->model().program().has_results(); });
  EXPECT_TRUE(window->model().program().current->recording == recorded);
  EXPECT_EQ(shell("cltare-gui " + folder / "saved.cltare" + " --export-png " + folder / "all").status, 0);
  EXPECT_FALSE(QImage(QString::fromStdString(folder / "all/timeline.png")).isNull());
}

TEST_F(Profiling, StopAsksTheProgramToEndAndOnlyASecondPressKillsIt) {
  start("./rough_client", "print-signals 2");
  wait_until([&] { return text_of("Output") == "waiting\n"; });
  click("Run program");
  wait_until([&] { return text_of("Output") == "waiting\n15\n"; });
  EXPECT_EQ(part<QPushButton>("Run program")->text(), "Kill");
  QTest::qWait(1000);
  EXPECT_TRUE(window->model().program().is_running);
  click("Run program");
  wait_for_end();
  EXPECT_THAT(text_of("Program error"), HasSubstr("signal 9"));
}

TEST_F(Profiling, ClosingLetsTheProgramSaveItsWork) {
  const TestFolder folder;
  start("sh", QString::fromStdString("-c 'trap \"sleep 1; touch " + folder / "saved" +
                                     "; exit\" TERM; ./rough_client print-signals 1 & wait'"));
  wait_until([&] { return text_of("Output") == "waiting\n"; });
  EXPECT_FALSE(window->close());
  wait_until([&] { return !window->isVisible(); });
  EXPECT_TRUE(std::filesystem::exists(folder / "saved"));
}

TEST_F(Profiling, ATraceGrowsOnDisk) {
  const std::filesystem::path file = traces_folder() / "behaviour_client.cltare";
  std::filesystem::remove(file);
  start("./behaviour_client", "hang");
  wait_until([&] { return !window->model().program().current->analysis.kernels.empty(); });
  EXPECT_FALSE(load_recording(file).commands.empty());
  click("Run program");
  wait_for_end();
  EXPECT_THAT(text_of("Program status"), HasSubstr(file.string()));
  EXPECT_TRUE(load_recording(file) == window->model().program().current->recording);
}

TEST_F(Profiling, ASecretIsNotRememberedAndItsMaskIsNotRun) {
  start("clinfo", "--token=hunter2 -l");
  wait_for_end();
  open_window();
  window->turn_to(MainWindow::Tab::program);
  EXPECT_EQ(part<QLineEdit>("Arguments")->text(), "'--token=***' -l");
  click("Run program");
  EXPECT_THAT(text_of("Program error"), HasSubstr("Type the value again"));
}

TEST_F(Profiling, SaysWhatIsWrong) {
  for (const auto& [program, arguments, environment, cause] :
       {std::array{"true", "'open", " ", "quote is left open"},
        {"true", " ", "PATH", "NAME=value"},
        {"./missing", " ", " ", "no such file"},
        {"true", " ", " ", "No OpenCL call was recorded"}}) {
    start(program, arguments, environment);
    wait_for_end();
    EXPECT_THAT(text_of("Program error"), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace cltare
