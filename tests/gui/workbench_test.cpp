// What makes the window one to keep open: selecting, searching, comparing, and getting data in and out.
#include <QtTest/qtest_widgets.h>
#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <QAbstractButton>
#include <QAccessible>
#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QMessageBox>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QPointer>
#include <QProgressDialog>
#include <QPushButton>
#include <QSvgRenderer>
#include <QTabWidget>
#include <QTimer>
#include <QTreeWidget>

#include "tests/gui/window_fixture.h"
#include "tests/support/job_maker.h"
#include "tests/support/program.h"
#include "ui/timeline/timeline_view.h"

namespace cltare {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Workbench : public WindowTest {
 protected:
  void open_recording() {
    open_window();
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(fixture("format-1").c_str())});
    QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent drop({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(window.get(), &enter);
    QApplication::sendEvent(window.get(), &drop);
    wait_until([&] { return window->model().job().has_results(); });
  }

  void choose(const QString& text) const {
    for (QAction* action : window->findChildren<QAction*>()) {
      if (action->text().remove('&').endsWith(text) && action->isEnabled()) {
        action->trigger();
        return;
      }
    }
    FAIL() << text.toStdString();
  }

  [[nodiscard]] TimelineView* timeline() const { return part<TimelineView>("Timeline"); }
  [[nodiscard]] const BarGroup& left_bars() const { return bars("Left bars"); }

  /// Presses Enter in the search field, and waits for the answer.
  void find_next(const testing::Matcher<std::string>& details) const {
    QTest::keyClick(part("Search"), Qt::Key_Return);
    wait_until([&] { return details.Matches(text_of("Details")); });
  }

  void open_file(const std::string& path) const {
    const SnapshotPointer earlier = window->model().job().current;
    window->open(QString::fromStdString(path));
    wait_until([&] { return window->model().job().current != earlier; });
  }

  [[nodiscard]] QTreeWidget& history() const {
    window->turn_to(MainWindow::Tab::compare);
    return *part<QTreeWidget>("History");
  }
};

TEST_F(Workbench, KeysAndTheOverviewMoveTheView) {
  open_recording();
  click("Everything");
  const Interval all = timeline()->view();
  QTest::keyClicks(timeline(), "wwww");
  const Interval zoomed = timeline()->view();
  EXPECT_LT(3 * zoomed.length(), all.length());
  QTest::keyClick(timeline(), Qt::Key_Right);
  EXPECT_GT(timeline()->view().begin, zoomed.begin);
  QTest::mouseClick(part("Overview"), Qt::LeftButton, {}, {2, 4});
  EXPECT_EQ(timeline()->view(), (Interval{all.begin, all.begin + zoomed.length()}));
  QTest::keyClick(timeline(), Qt::Key_F);
  EXPECT_EQ(timeline()->view(), all);
}

TEST_F(Workbench, ARangeHasItsOwnBarsAndTables) {
  open_recording();
  click("One iteration");
  drag(timeline(), {{timeline()->width() / 3, 4}, {timeline()->width() / 2, 4}});
  wait_until([&] { return left_bars().title.find("selection") != std::string::npos; });
  EXPECT_EQ(left_bars().bars[0].budget.wall(), timeline()->selection().range.value_or(Interval{}).length());
  QTest::keyClick(timeline(), Qt::Key_Escape);
  EXPECT_THAT(left_bars().title, HasSubstr("First result"));
}

TEST_F(Workbench, SearchTablesAndTimelineSelectEachOther) {
  open_recording();
  auto* kernels = part<QTreeWidget>("Kernels");
  dynamic_cast<QTabWidget&>(*kernels->parent()->parent()).setCurrentWidget(kernels);
  type("Search", "GEMM_c");
  find_next(AllOf(HasSubstr("gemm_cpu"), HasSubstr("QUEUED"), HasSubstr("END")));
  EXPECT_TRUE(enqueuer_of(*timeline()->run(), timeline()->selection().pick.value_or(Pick{})));
  ASSERT_NE(kernels->currentItem(), nullptr);
  EXPECT_EQ(kernels->currentItem()->text(0), "gemm_cpu");

  QTreeWidgetItem* pack = kernels->findItems("pack_b", Qt::MatchExactly).at(0);
  QTest::mouseClick(kernels->viewport(), Qt::LeftButton, {}, kernels->visualItemRect(pack).center());
  wait_until([&] { return text_of("Details").find("pack_b") != std::string::npos; });
  type("Search", "write");
  find_next(testing::ContainsRegex("[wW]rite"));
  type("Search", "nothing like it");
  find_next(HasSubstr("No call or command"));
}

TEST_F(Workbench, TheSearchAndTheTitleEndWithTheirFile) {
  open_recording();
  EXPECT_THAT(window->windowTitle().toStdString(), HasSubstr("format-1.cltare"));
  type("Search", "gemm");
  open_file(fixture("format-1-auto"));
  EXPECT_EQ(text_of("Search"), "");
  EXPECT_THAT(window->windowTitle().toStdString(), HasSubstr("format-1-auto.cltare"));
  type("Search", "gemm");
  window->model().start_job(
      make_plan({.devices = {"host"}, .size = "16"}, window->model().listing().devices));
  wait_for_run();
  EXPECT_EQ(text_of("Search"), "");
  EXPECT_EQ(window->windowTitle(), "cltare");
}

TEST_F(Workbench, APickSurvivesALiveUpdate) {
  const Recording whole = load_recording(fixture("format-1-trace"));
  Recording so_far = whole;
  so_far.outcome.reset();
  so_far.calls.resize(whole.calls.size() - 3);
  SelectionModel selection;
  TimelineView view(selection);
  const SnapshotPointer earlier = make_snapshot(so_far);
  view.show_excerpt({earlier, whole_span(*earlier)});
  selection.set_search("spin", true);
  view.pick_next_match();
  wait_until([&] { return view.selection().pick.has_value(); });
  const std::uint32_t picked = view.selection().pick.value_or(Pick{}).item.source;
  ASSERT_GT(picked, 0);
  view.show_excerpt({make_snapshot(whole), view.view()});
  EXPECT_EQ(view.selection().pick.value_or(Pick{}).item.source, picked);
}

TEST_F(Workbench, CancelDropsAFileThatIsBeingOpened) {
  open_window();
  const TestFolder folder;
  ASSERT_EQ(mkfifo((folder / "slow").c_str(), 0600), 0);
  window->open(QString::fromStdString(folder / "slow"));
  const QPointer progress = window->findChild<QProgressDialog*>();
  wait_until([&] { return progress->isVisible(); });
  progress->findChild<QPushButton*>()->click();
  shell("cat " + shell_word(fixture("format-1")) + " >" + folder / "slow");
  wait_until([&] { return progress.isNull(); });
  window->open(fixture("format-1-auto").c_str());
  wait_until([&] { return window->model().job().has_results(); });
  EXPECT_EQ(history().topLevelItemCount(), 1);
  EXPECT_TRUE(job().is_split_auto);
}

TEST_F(Workbench, ComparesTheLastTwoRunsOrThePinnedOne) {
  open_window(JobOptions{.devices = {"host"}, .size = "16"});
  const auto run_at = [&](const char* size) {
    window->turn_to(MainWindow::Tab::job);
    type("Size", size);
    run();
    window->turn_to(MainWindow::Tab::compare);
  };
  const auto wait_for_difference = [&](const char* text) {
    wait_until([&] { return text_of("Differences").find(text) != std::string::npos; });
  };
  run_at("16");
  click("Pin as baseline");
  run_at("24");
  run_at("200");
  wait_for_difference("16×16×16 multiply in f32 → 200×200×200");
  EXPECT_EQ(history().topLevelItemCount(), 3);
  history().setCurrentItem(history().topLevelItem(2));
  click("Pin as baseline");
  history().setCurrentItem(history().topLevelItem(0));
  wait_for_difference("24×24×24 multiply in f32 → 200×200×200");

  answer_file_dialog(fixture("format-1-trace").c_str(), [&] { click("Open a baseline"); });
  wait_until([&] { return text_of("Comparison").find("can't be compared") != std::string::npos; });
}

TEST_F(Workbench, AFileThatIsOpenedAgainIsListedOnce) {
  open_recording();
  open_file(fixture("format-1-auto"));
  open_file(fixture("format-1"));
  EXPECT_EQ(history().topLevelItemCount(), 2);
}

TEST_F(Workbench, OffersAGpusRecordingWhereThereIsNone) {
  open_window();
  click("Sample");
  wait_until([&] { return window->model().job().has_results(); });
  const DeviceInfo gpu = job().shares.at(0).device;
  EXPECT_EQ(gpu.type, DeviceType::gpu);
  EXPECT_THAT(text_of("Recording"), HasSubstr("A recording from another machine"));
  EXPECT_FALSE(part("Run")->isVisible());
  EXPECT_EQ(text_of("Error"), "");
  const auto describes_gpu = [&] {
    return texts_in(page(MainWindow::Tab::devices)).find(gpu.name) != std::string::npos;
  };
  EXPECT_TRUE(describes_gpu());
  click("Run a job here");
  EXPECT_TRUE(part("Run")->isVisible() && !part("Recording")->isVisible());
  EXPECT_FALSE(window->model().job().has_results());
  EXPECT_FALSE(describes_gpu());

  set_variable("OPENCL_LAYERS", fault_layer);
  set_variable("FAULT_TYPE", "gpu");
  open_window();
  EXPECT_FALSE(part("Sample")->isVisible());
}

TEST_F(Workbench, ChartsAndTheSummaryTravel) {
  open_recording();
  const TestFolder folder;
  answer_file_dialog(QString::fromStdString(folder / "chart.svg"), [&] { click("Export Timeline"); });
  wait_until([&] { return read_file(folder / "chart.svg").ends_with("</svg>\n"); });
  EXPECT_TRUE(QSvgRenderer(QString::fromStdString(folder / "chart.svg")).isValid());
  EXPECT_THAT(read_file(folder / "chart.svg"), HasSubstr("gemm_cpu"));
  click("Copy summary");
  EXPECT_EQ(QApplication::clipboard()->image().width(), 2200);
  choose("as Markdown");
  EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
              AllOf(HasSubstr("```text"), HasSubstr("Where the time went")));
  shell("cltare-gui " + shell_word(fixture("format-1")) + " --png-width 640 --export-png " + folder / "out");
  EXPECT_EQ(QImage(QString::fromStdString(folder / "out/budget.png")).width(), 640);
}

TEST_F(Workbench, RemembersRecentFilesAndShowsTheLog) {
  open_recording();
  open_window(JobOptions{.devices = {"host"}, .size = "16"});
  for (QMenu* menu : window->findChildren<QMenu*>()) Q_EMIT menu->aboutToShow();
  choose("format-1.cltare");
  wait_until([&] { return window->model().job().has_results(); });
  run();
  choose("Log");
  wait_until([&] { return part<QPlainTextEdit>("Log")->toPlainText().contains("16×16×16"); });
}

TEST_F(Workbench, ClosingInMidRunNamesThatRunAndSavesIt) {
  open_window(JobOptions{.devices = {"host"}, .size = "16"});
  run();
  FileActions files(*window, window->model());
  UnsavedWork patient(*window, window->model(), files, 3600 * second);
  UnsavedWork anxious(*window, window->model(), files, 0);
  window->model().start_program({.program = {{BUILD_FOLDER "/bin/behaviour_client", "hang"}}});
  wait_until([&] { return !window->model().program().current->analysis.kernels.empty(); });
  EXPECT_TRUE(patient.may_close());

  std::string question;
  QTimer::singleShot(0, [&] {
    auto& box = dynamic_cast<QMessageBox&>(*QApplication::activeModalWidget());
    question = box.text().toStdString();
    box.button(QMessageBox::Save)->click();
  });
  EXPECT_FALSE(anxious.may_close());
  EXPECT_THAT(question, AllOf(HasSubstr("behaviour_client"), testing::Not(HasSubstr("multiply"))));
  const TestFolder folder;
  answer_file_dialog(QString::fromStdString(folder / "kept.cltare"),
                     [&] { wait_until([&] { return !window->isVisible(); }); });
  EXPECT_TRUE(load_recording(folder / "kept.cltare") == window->model().program().current->recording);
}

TEST_F(Workbench, FitsASmallScreenAndNamesAllThatTakesTheFocus) {
  open_recording();
  EXPECT_LE(window->minimumSizeHint().width(), 960) << "1920×1080 at a scale factor of 2";
  EXPECT_LE(window->minimumSizeHint().height(), 500);
  for (QWidget* widget : window->findChildren<QWidget*>()) {
    const bool is_stop = (widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr;
    if (!is_stop || widget->isWindow() || widget->window() != window.get()) continue;
    EXPECT_FALSE(QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty())
        << widget->metaObject()->className() << " " << widget->objectName().toStdString();
  }
}

}  // namespace
}  // namespace cltare
