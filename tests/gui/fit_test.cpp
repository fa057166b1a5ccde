// In a small window and in the pictures, no figure is cut off.
#include <QtTest/qtest_widgets.h>
#include <gmock/gmock.h>

#include <QLabel>
#include <QRegularExpression>
#include <QTabWidget>

#include "tests/gui/window_fixture.h"
#include "ui/common/plain_text.h"
#include "ui/export/kernel_pictures.h"
#include "ui/export/pictures.h"
#include "ui/export/study_pictures.h"

namespace cltare {
namespace {

/// The texts with a figure that their labels have no room for.
QStringList cut_figures_in(const QWidget& top) {
  static const QRegularExpression figure("[0-9]");
  QStringList cut;
  for (const QLabel* label : top.findChildren<QLabel*>()) {
    // An example's numbers are not figures.
    if (!label->isVisibleTo(&top) || label->parent()->objectName() == "Example" ||
        !label->text().contains(figure))
      continue;
    const bool is_clipped = label->wordWrap() && label->heightForWidth(label->width()) > label->height() + 2;
    if (is_clipped || visible_text(*label).count(figure) < label->text().count(figure)) cut << label->text();
  }
  return cut;
}

class Fit : public WindowTest {
 protected:
  void expect_whole_figures(const std::vector<Picture>& pictures) const {
    QTest::qWait(50);
    // A worker's text may have come only just now. Each layout then asks the one around it.
    for (int depth = 0; depth < 10; ++depth)
      QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    EXPECT_EQ(window->size(), QSize(1280, 720));
    EXPECT_EQ(cut_figures_in(*window).join('\n').toStdString(), "");
    for (const Picture& picture : pictures)
      EXPECT_EQ(cut_figures_in(*picture.sheet).join('\n').toStdString(), "");
  }

  [[nodiscard]] std::vector<Picture> pictures_of(const std::string& name) const {
    const WindowModel& model = window->model();
    if (const auto kind = from_word<StudyKind>(name)) return all_pictures(*model.study(*kind).snapshot);
    if (window->front() == MainWindow::Tab::kernel) return all_pictures(*model.kernel().inspection);
    return all_pictures(window->front() == MainWindow::Tab::program ? model.program() : model.job());
  }
};

TEST_F(Fit, NoFigureIsCutOffOnAnyPageOrPicture) {
  open_window();
  window->resize(1280, 720);
  run();
  expect_whole_figures(all_pictures(window->model().job()));
  std::vector<std::filesystem::path> files{SOURCE_FOLDER "/resources/sample.cltare"};
  for (const auto& entry : std::filesystem::directory_iterator(SOURCE_FOLDER "/docs/recordings"))
    files.push_back(entry);
  for (const std::filesystem::path& file : files) {
    SCOPED_TRACE(file);
    window->open(file.c_str());
    wait_until([&] { return window->windowTitle().startsWith(file.filename().c_str()); });
    expect_whole_figures(pictures_of(file.stem()));
    for (const auto tab : {MainWindow::Tab::compare, MainWindow::Tab::devices}) {
      window->turn_to(tab);
      expect_whole_figures({});
    }
  }
}

TEST_F(Fit, TheCheckSeesACutFigure) {
  QWidget top;
  QLabel* label = line_label("not up to size 1024");
  label->setParent(&top);
  label->resize(label->fontMetrics().horizontalAdvance("not up to size 102"), 20);
  EXPECT_EQ(cut_figures_in(top).size(), 1);
  EXPECT_FALSE(visible_text(*label).contains('1'));
}

}  // namespace
}  // namespace cltare
