#include <QtTest/qtest_widgets.h>
#include <QtTest/qtestkeyboard.h>
#include <gmock/gmock.h>

#include <QLabel>
#include <QPushButton>

#include "core/model/text.h"
#include "tests/gui/window_fixture.h"
#include "tests/support/program.h"
#include "ui/charts/iterations_chart.h"
#include "ui/common/plain_text.h"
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

TEST_F(WindowTest, AFindingsEvidenceUnfoldsAndShowsItsPlace) {
  open_window();
  run();
  EXPECT_THAT(text_of("Spread"), HasSubstr("Unprofiled"));
  const SnapshotPointer cold = window->model().job().current;
  const Finding finding = *std::ranges::find_if(cold->analysis.findings, [](const Finding& one) {
    return one.kind == Finding::Kind::first_run && !one.within;
  });
  QTest::keyClick(part("Split"), Qt::Key_Left);
  wait_for_run();
  const QWidget* entry = part(to_qt(finding.id()));
  const auto* evidence = entry->findChild<QLabel*>("Evidence text");
  EXPECT_FALSE(evidence->isVisibleTo(entry));
  entry->findChild<QPushButton*>("Evidence")->click();
  EXPECT_TRUE(evidence->isVisibleTo(entry));
  EXPECT_THAT(evidence->text().toStdString(), HasSubstr("from the cold run"));
  // PoCL 7 compiles so little in a launch that it may be no finding.
  EXPECT_EQ(evidence->text().contains("hidden compile"),
            std::ranges::any_of(cold->analysis.findings, &Finding::is<evidence::LaunchTimeCompile>));
  EXPECT_EQ(part<TimelineView>("Timeline")->run(), cold);
  EXPECT_EQ(part<TimelineView>("Timeline")->view(), padded(finding.place));
}

TEST_F(WindowTest, TryItAppliesTheRemedyAndShowsTheMeasuredChange) {
  set_variable("OPENCL_LAYERS", fault_layer);
  set_variable("FAULT_KERNEL_MS", "100");
  open_window();
  run();
  const Nanos before = window->model().job().current->analysis.steady->typical.overall.wall();
  click("Try it");
  wait_until([&] { return !text_of("Measured change").empty(); });
  EXPECT_EQ(job().shares[0].rows, 0);
  EXPECT_THAT(text_of("First share"), testing::StartsWith("0%"));
  const Nanos after = window->model().job().current->analysis.steady->typical.overall.wall();
  EXPECT_THAT(text_of("Measured change"),
              testing::StartsWith(
                  to_paragraph(format_duration(before) + " → " + format_duration(after)).toStdString()));
  EXPECT_THAT(text_of("Measured change"), HasSubstr("Predicted: "));
  click("Undo");
  wait_for_run();
  EXPECT_EQ(job().shares[0].percent, 50);
  EXPECT_FALSE(part("Measured change")->isVisible());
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
  wait_until([&] { return part("failure")->isVisible(); });

  write_file(folder / "mine.cl", head + "\n#include \"body.h\"\n");
  write_file(folder / "body.h", "{ c[0] = a[0] * b[0]; }");
  click("Beside tuned");
  run();
  EXPECT_TRUE(recording().complete());
  EXPECT_EQ(bars("Right bars").bars.back().tag, "tuned kernel");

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
  EXPECT_THAT(bars("Left bars").bars[0].name, HasSubstr("<h1>x&amp;"));
}

}  // namespace
}  // namespace cltare
