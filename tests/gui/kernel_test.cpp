#include <gmock/gmock.h>

#include <QComboBox>
#include <QFile>
#include <QGraphicsView>
#include <QPushButton>

#include "tests/gui/window_fixture.h"
#include "tests/support/program.h"
#include "ui/export/kernel_pictures.h"
#include "ui/kernel/kernel_source.h"

namespace cltare {
namespace {

using testing::HasSubstr;

class InsideAKernel : public WindowTest {
 protected:
  void open_capture(const std::string& scene) {
    ASSERT_EQ(
        shell("cltare capture --kernel " + scene + " -o " + file + " -- capture_client " + scene).status, 0);
    open_window();
    window->open(QString::fromStdString(file));
    wait_until([&] { return window->model().kernel().inspection != nullptr; });
  }

  void wait_for_rest() const {
    wait_until([&] { return window->model().measuring() == Measurement::none; });
  }

  const TestFolder folder;
  const std::string file = folder / "launch.cltare";
};

TEST_F(InsideAKernel, OneButtonLeadsFromATraceToWhatWasTried) {
  open_window();
  window->turn_to(MainWindow::Tab::program);
  type("Program", "./capture_client");
  type("Arguments", "by-columns 12");
  type("Folder", BUILD_FOLDER "/bin");
  click("Run program");
  wait_for_rest();
  click("Run the program again, and look inside");
  EXPECT_EQ(window->front(), MainWindow::Tab::kernel);
  wait_until(
      [&] { return part("What was tried")->accessibleDescription().contains("Dimensions swapped: "); });
  click("Measure");
  wait_for_rest();
  EXPECT_EQ(text_of("Kernel name"), "by_columns");
  EXPECT_THAT(text_of("Kernel status"), HasSubstr("Same result"));
  EXPECT_THAT(part("Kernel source")->accessibleDescription().toStdString(),
              HasSubstr("kernel void by_columns"));
  const Picture picture = inspection_picture(*window->model().kernel().inspection);
  EXPECT_LT(picture.sheet->findChild<QGraphicsView*>()->geometry().bottom(),
            picture.sheet->findChild<QWidget*>("Footer")->y());
}

TEST_F(InsideAKernel, OpeningRunsNothingAndEachSaveIsMeasured) {
  open_capture("square");
  EXPECT_EQ(window->front(), MainWindow::Tab::kernel);
  EXPECT_EQ(window->model().measuring(), Measurement::none);
  const std::string edited = folder / "mine.cl";
  page(MainWindow::Tab::kernel)->findChild<KernelSource*>()->follow(QString::fromStdString(edited));
  EXPECT_THAT(read_file(edited), HasSubstr("kernel void square"));
  const auto save = [&](const std::string& value) {
    // As editors do, by putting a new file in the old one's place.
    write_file(folder / "new",
               "kernel void square(global float* to, global float* from) {\n"
               "const int i = get_global_id(0); to[i] = " +
                   value + "; }");
    std::filesystem::rename(folder / "new", edited);
  };
  save("i == 7 ? 1 : from[i] * from[i] / 3");
  wait_until([&] { return texts_in(part("Kernel figures")).find("to[7] is 1") != std::string::npos; });
  wait_for_rest();
  EXPECT_EQ(text_of("Kernel status"), "Your edit gives another result");
  save("missing");
  wait_until([&] { return text_of("Kernel error").find("mine.cl:2:") != std::string::npos; });
  save("from[i] * from[i] / 3");
  wait_until(
      [&] { return text_of("Kernel error").empty() && window->model().measuring() == Measurement::none; });
  EXPECT_THAT(texts_in(part("Kernel figures")),
              testing::AllOf(HasSubstr("With mine.cl"), testing::Not(HasSubstr("differs"))));
}

TEST_F(InsideAKernel, SavingAHeaderIsMeasuredToo) {
  SKIP_WITHOUT(clang);
  set_variable("CLTARE_CLANG", "");
  open_capture("square");
  write_file(folder / "third.h", "float third(float x) { return x / 3; }\n");
  write_file(folder / "mine.cl",
             "#include \"third.h\"\nkernel void square(global float* to, global float* from) {\n"
             "const int i = get_global_id(0); to[i] = third(from[i] * from[i]); }");
  page(MainWindow::Tab::kernel)
      ->findChild<KernelSource*>()
      ->follow(QString::fromStdString(folder / "mine.cl"));
  wait_for_rest();
  ASSERT_THAT(texts_in(part("Kernel figures")), HasSubstr("With mine.cl"));
  write_file(folder / "third.h", "float third(float x) { return x / 4; }\n");
  wait_until([&] { return text_of("Kernel status") == "Your edit gives another result"; });
}

TEST_F(InsideAKernel, TheTiledMultiplyOpensWithItsCountsAndItsRoofline) {
  SKIP_WITHOUT(clang);
  set_variable("CLTARE_CLANG", "");
  open_window();
  click("More options");
  type("Size", "64");
  auto* kernels = part<QComboBox>("Kernel choice");
  kernels->setCurrentText("tiled");
  Q_EMIT kernels->activated(kernels->currentIndex());
  click("Look inside");
  EXPECT_EQ(window->front(), MainWindow::Tab::kernel);
  wait_until([&] {
    return part("Roofline")->accessibleDescription().contains("of the limit") ||
           window->model().measuring() == Measurement::none;
  });
  EXPECT_THAT(part("Roofline")->accessibleDescription().toStdString(), HasSubstr("of the limit"))
      << text_of("Kernel error") << texts_in(part("Kernel advice"));
  EXPECT_THAT(part("Kernel source")->accessibleDescription().toStdString(),
              testing::AllOf(HasSubstr("a_tile[y][i] local read one address"),
                             HasSubstr("c[row * n + column] write in a row 100%")));
  EXPECT_EQ(all_pictures(*window->model().kernel().inspection).at(0).file_name, "kernel-lines.png");
}

TEST_F(InsideAKernel, TheCaptureGoesUnderTheSlider) {
  set_variable("POCL_DEVICES", "pthread basic");
  open_capture("ids");
  click("Split it between two devices");
  EXPECT_EQ(window->front(), MainWindow::Tab::job);
  run();
  EXPECT_EQ(job().workload, "capture");
  EXPECT_EQ(job().shares.at(1).rows, 32);
  EXPECT_EQ(recording().outcome.value().verified, true);

  auto* workloads = part<QComboBox>("Workload");
  EXPECT_EQ(workloads->currentText(), "launch");
  workloads->setCurrentIndex(0);
  Q_EMIT workloads->activated(0);
  type("Size", "32");
  run();
  EXPECT_EQ(job().workload, "gemm");
}

}  // namespace
}  // namespace cltare
