// A traced program's lines in the window.
#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>
#include <gmock/gmock.h>

#include <QComboBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTabWidget>
#include <QTextBlock>
#include <QTreeWidget>

#include "core/model/text.h"
#include "tests/gui/window_fixture.h"
#include "tests/support/program.h"
#include "ui/code/flame_view.h"
#include "ui/look/settings.h"
#include "ui/timeline/timeline_view.h"

namespace cltare {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

class YourCode : public WindowTest {
 protected:
  void profile(const std::string& scene, const std::string& client = "sites_client") {
    const std::string file = folder / "lines.cltare";
    ASSERT_EQ(shell("cltare trace -o " + file + " -- " + client + " " + scene).status, 0);
    open_window();
    window->open(QString::fromStdString(file));
    wait_until([&] { return window->model().program().has_results(); });
    lines = part<QTreeWidget>("Lines");
    timeline = page(MainWindow::Tab::program)->findChild<TimelineView*>();
  }

  /// Returns the line's place, such as "main.c:12".
  QString click_line(const QString& source) const {
    const QTreeWidgetItem* item =
        lines->findItems(source, Qt::MatchContains | Qt::MatchRecursive, 1).value(0);
    if (item == nullptr) throw std::runtime_error("No line has " + source.toStdString());
    lines->scrollToItem(item);
    QTest::mouseClick(lines->viewport(), Qt::LeftButton, {}, lines->visualItemRect(item).center());
    QCoreApplication::processEvents();  // This gives the source its room.
    return item->text(0);
  }

  [[nodiscard]] std::string marked_source() const {
    return part<QPlainTextEdit>("Source")->textCursor().block().text().toStdString();
  }

  TestFolder folder;
  QTreeWidget* lines = nullptr;
  TimelineView* timeline = nullptr;
};

TEST_F(YourCode, ALineShowsItsSourceItsCallsAndItsCallers) {
  profile("stages 50");
  ASSERT_TRUE(lines->isVisible());
  const QString place = click_line("clEnqueueWriteBuffer");
  EXPECT_THAT(marked_source(), HasSubstr("clEnqueueWriteBuffer"));
  wait_until([&] { return timeline->selection().pick.has_value(); });
  EXPECT_THAT(text_of("Details"), HasSubstr(place.toStdString()));

  click_line("clEnqueueNDRangeKernel");
  QTest::keyClick(part<QComboBox>("Call stack"), Qt::Key_Down);
  EXPECT_THAT(marked_source(), HasSubstr("device.launch("));
}

TEST_F(YourCode, TheTableTheTimelineAndTheFlameGraphSelectEachOthersFunction) {
  SKIP_WITHOUT(perf_events);
  profile("planted 600", "sampled_client");
  click_line("make_input: ");
  EXPECT_THAT(marked_source(), testing::ContainsRegex("[0-9] ms +[0-9]+ .*tgamma"));
  EXPECT_GT(part<QPlainTextEdit>("Source")->blockCount(), 14);
  wait_until([&] { return timeline->selection().pick.has_value(); });
  EXPECT_THAT(text_of("Details"), HasSubstr("make_input"));

  auto* flames = part<FlameView>("Flame graph");
  page(MainWindow::Tab::program)->findChild<QTabWidget*>("Summaries")->setCurrentIndex(1);
  QCoreApplication::processEvents();
  const auto find = [&](const char* name) { return std::ranges::find(flames->flames(), name, &Flame::name); };
  ASSERT_NE(find("client::compare_results"), flames->flames().end());
  const Flame check = *find("client::compare_results");
  QTest::mouseClick(flames, Qt::LeftButton, {}, flames->box_of(check).center().toPoint());
  wait_until([&] { return text_of("Details").find("compare_results") != std::string::npos; });
  EXPECT_THAT(lines->currentItem()->text(1).toStdString(), HasSubstr("compare_results"));
  QTest::keyClick(flames, Qt::Key_Return);
  EXPECT_EQ(flames->box_of(check).width(), flames->width());

  window->model().program_selection().set_range(timeline->selection().pick.value().item.activity.span);
  wait_until([&] { return find("client::make_input") == flames->flames().end(); });
  EXPECT_NE(find("client::compare_results"), flames->flames().end());
}

TEST_F(YourCode, ABoxSelectsItsLine) {
  profile("stages 50");
  type("Search", "clEnqueueWriteBuffer");
  QTest::keyClick(part("Search"), Qt::Key_Return);
  wait_until([&] { return lines->currentItem() != nullptr; });
  EXPECT_THAT(lines->currentItem()->text(1).toStdString(), HasSubstr("clEnqueueWriteBuffer"));
}

TEST_F(YourCode, AFindingShowsThreeIterationsAndItsLineMarksIt) {
  profile("polls 0");
  QWidget* finding = part("busy-wait");
  click_line("clBuildProgram");
  EXPECT_FALSE(finding->autoFillBackground());
  QTest::mouseClick(finding->findChild<QPushButton*>("Line"), Qt::LeftButton);
  EXPECT_THAT(marked_source(), HasSubstr("clGetEventInfo"));
  EXPECT_TRUE(finding->autoFillBackground());
  EXPECT_TRUE(timeline->selection().filter.is_by_site());
  const Loop& loop = timeline->run()->analysis.loops.at(0);
  const std::size_t first = loop.iteration_at(timeline->view().begin);
  const std::size_t last = loop.iteration_at(timeline->view().end);
  EXPECT_GE(last - first, 2);
  EXPECT_LE(last - first, 6);
}

TEST_F(YourCode, ALineOpensInTheChosenEditor) {
  profile("stages 5");
  const std::string place = click_line("clEnqueueWriteBuffer").toStdString();
  open_settings().setValue("program/editor", QString::fromStdString("ln -s %f:%l " + folder / "opened"));
  click("Open in editor");
  wait_until([&] { return std::filesystem::is_symlink(folder / "opened"); });
  EXPECT_THAT(std::filesystem::read_symlink(folder / "opened").string(), EndsWith("/tests/clients/" + place));

  open_settings().setValue("program/editor", "no-such-editor");
  click("Open in editor");
  EXPECT_THAT(text_of("Program error"), HasSubstr("no-such-editor could not be started"));
}

}  // namespace
}  // namespace cltare
