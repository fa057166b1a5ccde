#include <QtTest/qtest_widgets.h>
#include <QtTest/qtestkeyboard.h>
#include <gmock/gmock.h>

#include <QBarCategoryAxis>
#include <QChartView>
#include <QLabel>
#include <QTextDocument>

#include "tests/gui/window_fixture.h"
#include "tests/support/program.h"
#include "ui/budget/budget_chart.h"
#include "ui/iterations/iterations_chart.h"
#include "ui/timeline/timeline_view.h"
#include "ui/timeline/viewport.h"

namespace cltare {
namespace {

using testing::HasSubstr;

TEST(Histogram, CountsEachTimeInItsBin) {
  const Histogram histogram = histogram_of({1000, 1004, 1030, 1200});
  EXPECT_EQ(histogram.bin_width, 10);
  EXPECT_EQ(histogram.counts.at((1000 - histogram.from) / 10), 2);
  EXPECT_EQ(histogram.counts.at((1200 - histogram.from) / 10), 1);
}

TEST_F(WindowTest, AClickOnAFindingZoomsToItsPlace) {
  open_window();
  run();
  EXPECT_THAT(text_of("Spread"), HasSubstr("Unprofiled"));
  const SnapshotPointer cold = window->model().job().current;
  const auto finding = std::ranges::find(cold->analysis.findings, "launch-time-compile", &Finding::id);
  ASSERT_NE(finding, cold->analysis.findings.end());
  QTest::keyClick(part("Split"), Qt::Key_Left);
  wait_for_run();
  click("launch-time-compile");
  EXPECT_EQ(part<TimelineView>("Timeline")->run(), cold);
  EXPECT_EQ(part<TimelineView>("Timeline")->view(), padded(finding->place));
}

TEST_F(WindowTest, CarriesOnAfterTheUsersKernelCrashes) {
  const TestFolder folder;
  const std::string head =
      "kernel void gemm(int m, int n, int k, global const float* a, global const float* b, global float* c)";
  write_file(folder / "mine.cl", head + "{ c[(long)k << 40] = 1; }");
  open_window(JobOptions{.devices = {"cpu"}, .size = "1"});
  answer_file_dialog(QString::fromStdString(folder / "mine.cl"),
                     [&] { QTest::keyClick(part("Kernel choice"), Qt::Key_End); });
  run();
  EXPECT_THAT(text_of("Error"), HasSubstr("mine.cl probably crashed"));
  EXPECT_TRUE(part("failure")->isVisible());

  write_file(folder / "mine.cl", head + "\n#include \"body.h\"\n");
  write_file(folder / "body.h", "{ c[0] = a[0] * b[0]; }");
  click("Beside tuned");
  run();
  EXPECT_TRUE(recording().complete());
  EXPECT_THAT(dynamic_cast<BudgetChart*>(part("Steady state chart"))->group().bars.back().name,
              HasSubstr("Tuned kernel"));

  write_file(folder / "body.h", "{ c[0] = 5; }");
  run();
  EXPECT_THAT(text_of("Error"), HasSubstr("C[0][0] is 5")) << "an edited header is read again";
}

TEST_F(WindowTest, NamesStayPlainText) {
  set_variable("OPENCL_LAYERS", fault_layer);
  set_variable("FAULT_NAME", "<h1>x&amp;");
  open_window();
  run();
  int labels_with_name = 0;
  for (const QLabel* label : window->findChildren<QLabel*>()) {
    if (!label->text().contains("<h1>")) continue;
    EXPECT_EQ(label->textFormat(), Qt::PlainText);
    ++labels_with_name;
  }
  EXPECT_GE(labels_with_name, 2);
  const QChart* chart = part("First run chart")->findChild<QChartView*>()->chart();
  QTextDocument rendered;
  rendered.setHtml(dynamic_cast<QBarCategoryAxis*>(chart->axes(Qt::Vertical).at(0))->at(1));
  EXPECT_EQ(rendered.toPlainText().toStdString(), "<h1>x&amp;");
}

}  // namespace
}  // namespace cltare
