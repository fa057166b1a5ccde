#include <QtTest/qtest_widgets.h>
#include <QtTest/qtestmouse.h>
#include <gmock/gmock.h>

#include <QChartView>
#include <QPainter>
#include <QSvgRenderer>
#include <QToolTip>
#include <QValueAxis>

#include "tests/gui/window_fixture.h"
#include "tests/support/job_maker.h"
#include "tests/support/program.h"
#include "ui/common/time_axis.h"
#include "ui/export/captions.h"
#include "ui/export/pictures.h"
#include "ui/look/category_style.h"
#include "ui/timeline/timeline_painter.h"
#include "ui/timeline/timeline_view.h"

namespace cltare {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

const std::string recording_file = fixture("format-1");

class ChartsTest : public WindowTest {
 protected:
  void SetUp() override {
    open_window();
    window->open(QString::fromStdString(recording_file));
    wait_until([&] { return recording().complete(); });
    timeline = part<TimelineView>("Timeline");
  }

  [[nodiscard]] Viewport viewport() const {
    return TimelinePainter(timeline->excerpt(), timeline->selection(), *timeline).viewport();
  }

  TimelineView* timeline = nullptr;
};

int pixels_of(const QImage& image, Category category) {
  const QRgb colour = category_colour(QPalette(Qt::white), category).rgb();
  int count = 0;
  for (int y = 0; y < image.height(); y += 2) {
    for (int x = 0; x < image.width(); x += 2) count += image.pixel(x, y) == colour ? 1 : 0;
  }
  return count;
}

TEST(TimeAxis, HasRoundSteps) {
  EXPECT_EQ(round_step(1'990'000'000, 10), 200 * millisecond);
  EXPECT_EQ(round_step(1, 10), 1);
  EXPECT_EQ(format_tick(1'200'000'000, 200 * millisecond, unit_for(2 * second)), "1.2 s");
}

TEST_F(ChartsTest, OneClickShowsEachPart) {
  const Analysis& analysis = window->model().job().current->analysis;
  click("One iteration");
  EXPECT_EQ(timeline->view(), analysis.steady->budgets.span);
  click("First result");
  EXPECT_EQ(timeline->view(), padded(analysis.first->span));
  click("Everything");
  EXPECT_EQ(timeline->view(), padded(whole_span(*timeline->run())));
}

TEST_F(ChartsTest, TheWheelZoomsAroundTheMouseAndDraggingPans) {
  click("Everything");
  const Viewport before = viewport();
  QWheelEvent wheel({500, 60}, {}, {}, {0, 360}, Qt::NoButton, {}, Qt::NoScrollPhase, false);
  QCoreApplication::sendEvent(timeline, &wheel);
  EXPECT_LT(timeline->view().length(), before.view.length() / 2);
  EXPECT_NEAR(viewport().x_of(before.time_at(500)), 500, 0.01);
  drag(timeline, {{500, 60}, {450, 60}, {400, 60}});
  EXPECT_NEAR(viewport().x_of(before.time_at(500)), 400, 0.01);
}

TEST_F(ChartsTest, TooltipsDescribeCallsAndCommands) {
  click("One iteration");
  std::optional<PlacedCommand> kernel;
  for (const PlacedCommand& command : window->model().job().current->analysis.timing.devices[1].commands) {
    if (command.record->kind == CommandKind::kernel && timeline->view().contains(command.at.start))
      kernel = command;
  }
  ASSERT_TRUE(kernel);
  const auto x = static_cast<int>(viewport().x_of((kernel->at.start + kernel->at.end) / 2));
  std::string tips;
  for (int y = 0; y < timeline->height(); y += 3) {
    QMouseEvent move(QEvent::MouseMove, QPointF(x, y), timeline->mapToGlobal(QPointF(x, y)), Qt::NoButton, {},
                     {});
    QCoreApplication::sendEvent(timeline, &move);
    tips += QToolTip::text().toStdString();
  }
  EXPECT_THAT(tips, AllOf(HasSubstr("clFinish"), HasSubstr("gemm_cpu"), HasSubstr("of compute"),
                          HasSubstr("Local size: 1×1")));
}

TEST_F(ChartsTest, BarsHaveAnAxisEachInTimeOrPercent) {
  const auto axis_of = [&](const char* chart) {
    return dynamic_cast<QValueAxis*>(part<QChartView>(chart)->chart()->axes(Qt::Horizontal).at(0));
  };
  EXPECT_EQ(axis_of("Left bars")->labelFormat(), "%g s");
  EXPECT_EQ(axis_of("Right bars")->labelFormat(), "%g ms");
  click("Percent");
  EXPECT_DOUBLE_EQ(axis_of("Right bars")->max(), 100);
}

TEST_F(ChartsTest, SavesOpensAndExports) {
  const TestFolder folder;
  const auto in_folder = [&](const char* name) { return QString::fromStdString(folder / name); };
  const auto wait_for_saved = [&](const char* name) {
    wait_until([&] { return text_of("Message") == std::string("Saved ") + name; });
  };
  answer_file_dialog(in_folder("copy"), [&] { press_shortcut(Qt::Key_S); });
  wait_for_saved("copy.cltare");
  EXPECT_TRUE(load_recording(folder / "copy.cltare") == load_recording(recording_file));

  answer_file_dialog(in_folder("bars.png"), [&] { click("Export summary"); });
  wait_for_saved("bars.png");
  EXPECT_GT(pixels_of(QImage(in_folder("bars.png")), Category::compute), 2000);

  std::filesystem::create_directory(folder / "all");
  answer_file_dialog(in_folder("all"), [&] { press_shortcut(Qt::Key_E); });
  wait_for_saved("all");
  for (const char* name : {"all/timeline.png", "all/split.png"})
    EXPECT_EQ(QImage(in_folder(name)).width(), 2200);

  write_file(folder / "foreign.cltare", "<b>text");
  answer_file_dialog(in_folder("foreign.cltare"), [&] { press_shortcut(Qt::Key_O); });
  wait_until([&] { return part("Error")->isVisible(); });
  EXPECT_THAT(text_of("Error"), HasSubstr("not a cltare file"));
  EXPECT_TRUE(recording().complete());
}

TEST_F(ChartsTest, EachDeviceHasOneBarAndTheLastIsTagged) {
  const Steady& steady = window->model().job().current->analysis.steady.value();
  const std::vector<Bar>& shown = bars("Right bars").bars;
  ASSERT_EQ(shown.size(), 2);
  for (DeviceIndex device = 0; device < 2; ++device) {
    EXPECT_EQ(shown[device].name, recording().device_name(device));
    EXPECT_EQ(shown[device].budget, steady.typical.devices[device]);
    EXPECT_EQ(shown[device].tag, device == steady.typical.last_device ? "last" : "");
  }
}

TEST(BarParts, FoldOverheadThatIsASliverInEveryBar) {
  using enum Category;
  Budget busy;
  Budget brief;
  for (const auto& [category, time] :
       {std::pair(compute, 900), {upload, 20}, {launch, 29}, {sync, 1}, {idle, 50}})
    busy.add(category, time);
  brief.add(upload, 30);
  const auto names = [&](Scale scale, const std::vector<Bar>& bars) {
    std::vector<std::string> all;
    for (const BarPart& part : parts_of({"", bars}, scale))
      all.push_back(part.name() + " " + std::to_string(part.time_in(busy)));
    return all;
  };
  EXPECT_THAT(names(Scale::time, {{"", busy}}),
              ElementsAre("compute 900", "other overhead 50", EndsWith(" 50")));
  EXPECT_THAT(names(Scale::time, {{"", busy}, {"", brief}}),
              ElementsAre("compute 900", "upload 20", "other overhead 30", EndsWith(" 50")));
}

TEST_F(ChartsTest, ADrawingKeepsTheStripesOfWhatIsInferred) {
  const auto drawn = [](bool is_inferred) {
    Budget budget;
    budget.add(Category::compile, second, is_inferred);
    QImage image(1100, 300, QImage::Format_RGB32);
    QPainter painter(&image);
    QSvgRenderer(budget_picture({}, {{"", {{"A", budget}}}}, Scale::time).svg()).render(&painter);
    return pixels_of(image, Category::compile);
  };
  const int plain = drawn(false);
  EXPECT_THAT(drawn(true), AllOf(testing::Gt(plain / 4), testing::Lt(plain * 9 / 10)));
}

TEST_F(ChartsTest, APictureHasEachTickOnce) {
  Budget budget;
  budget.add(Category::compile, 2 * second);
  EXPECT_EQ(budget_picture({}, {{"", {{"A", budget}}}}, Scale::time).svg().count(">0 s<"), 1);
}

TEST_F(ChartsTest, TheSuggestedNameTellsRunsApart) {
  Recording other = recording();
  std::get<Plan>(other.run->subject).shares[0].percent = 33;
  EXPECT_THAT(file_stem(other).toStdString(),
              testing::MatchesRegex("gemm-.*-33-pageable-20[0-9]{6}-[0-9]{6}"));
  other = recording();
  ++other.run->unix_time;
  EXPECT_NE(file_stem(other), file_stem(recording()));
}

TEST_F(WindowTest, ExportsWithoutADisplay) {
  const TestFolder folder;
  const Ran ran =
      shell("env -u DISPLAY -u QT_QPA_PLATFORM cltare-gui --cold --size 200 --export-png " + folder / "new");
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("was verified"));
  for (const std::string name : {"timeline.png", "budget.png"}) {
    EXPECT_GT(pixels_of(QImage(QString::fromStdString(folder / ("new/" + name))), Category::compile), 1000)
        << name;
  }
  const Ran unwritable = shell("cltare-gui --export-png /etc/passwd/charts");
  EXPECT_EQ(unwritable.status, 2);
  EXPECT_THAT(unwritable.err, testing::Not(HasSubstr("running")));
}

}  // namespace
}  // namespace cltare
