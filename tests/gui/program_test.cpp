#include <QtCore/qtestsupport_core.h>
#include <QtTest/qtestmouse.h>
#include <gmock/gmock.h>

#include <QtTest/qtestkeyboard.h>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QTabWidget>
#include <QTreeWidget>

#include "core/model/text.h"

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
  EXPECT_EQ(text_of("Program error"), "");
  EXPECT_THAT(text_of("Program status"), HasSubstr("It was stopped."));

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
  EXPECT_EQ(window->model().program().current->recording.outcome->exit_status, 128 + 9);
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
  start("./behaviour_client", "hang");
  wait_until([&] { return !window->model().program().current->analysis.kernels.empty(); });
  const std::filesystem::path file = list_kept_runs().at(0).path;
  EXPECT_FALSE(load_recording(file).commands.empty());
  click("Run program");
  wait_for_end();
  EXPECT_THAT(text_of("Program status"), HasSubstr("kept under Compare"));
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

TEST_F(Profiling, TakesAWholeCommandWithAHomeAndAnInput) {
  const TestFolder folder;
  write_file(folder / "in.txt", "from the file\n");
  const std::string home = qgetenv("HOME").toStdString();
  start(QString::fromStdString("WORD=said sh -c 'cat; echo $WORD $0; exit 1' ~/x < " + folder / "in.txt"),
        " ");
  wait_for_end();
  EXPECT_EQ(text_of("Output"), "from the file\nsaid " + home + "/x\n");
  EXPECT_THAT(text_of("Program error"),
              testing::AllOf(HasSubstr("its own output"), testing::Not(HasSubstr("setuid"))));
}

TEST_F(Profiling, F5RunsAndEscStops) {
  open_window();
  window->turn_to(MainWindow::Tab::program);
  type("Program", "'" BUILD_FOLDER "/bin/behaviour_client' hang");
  wait_until([&] { return window->isActiveWindow(); });
  QTest::keyClick(window.get(), Qt::Key_F5);
  wait_until([&] { return !window->model().program().current->analysis.kernels.empty(); });
  QTest::keyClick(window.get(), Qt::Key_Escape);
  wait_for_end();
  EXPECT_THAT(text_of("Program status"), HasSubstr("stopped"));
}

TEST_F(Profiling, ARunAfterARestartIsHeldAgainstTheOneBefore) {
  start("./findings_client", "leak 1");
  wait_for_end();
  open_window();
  start("./findings_client", "leak 0");
  wait_until([&] { return part("Measured change")->isVisible(); });
  EXPECT_THAT(text_of("Measured change"), HasSubstr(" → "));
  EXPECT_THAT(text_of("Remarks"), testing::ContainsRegex("No longer needed: [^.]*“Release each"));
  click("Compare");
  EXPECT_EQ(window->front(), MainWindow::Tab::compare);
  wait_until([&] { return part("Changes")->isVisible(); });
}

TEST_F(Profiling, TheSampleFillsTheFieldsAndSetsTheUsersLineApartFromTheExample) {
  open_window();
  window->turn_to(MainWindow::Tab::program);
  type("Program", "./another");
  click("Sample");
  wait_until([&] { return window->model().program().has_results(); });
  EXPECT_EQ(text_of("Program"), "./heat");
  EXPECT_THAT(texts_in(part("Own line")), HasSubstr("Your line 36|queue.enqueueWriteBuffer(material"));
  EXPECT_THAT(texts_in(part("Example")), HasSubstr("not your code"));
  type("Search", "diffuse");
  QTest::keyClick(part("Search"), Qt::Key_Return);
  wait_until([&] { return text_of("Matches") == "1 of 500"; });
  QTest::keyClick(part("Search"), Qt::Key_Return);
  wait_until([&] { return text_of("Matches") == "2 of 500"; });
}

}  // namespace
}  // namespace cltare
