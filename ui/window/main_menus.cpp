// The main window's menus, which act on the page in front.
#include <QClipboard>
#include <QGuiApplication>
#include <QMenuBar>
#include <QMessageBox>
#include <QTabWidget>

#include "core/model/version.h"
#include "core/report/comparison_report.h"
#include "core/report/inspection_report.h"
#include "core/report/study_report.h"
#include "core/report/text_report.h"
#include "ui/common/controls.h"
#include "ui/common/plain_text.h"
#include "ui/common/toast.h"
#include "ui/compare/compare_page.h"
#include "ui/export/kernel_pictures.h"
#include "ui/export/pictures.h"
#include "ui/export/study_pictures.h"
#include "ui/files/recent_files.h"
#include "ui/job/job_page.h"
#include "ui/look/theme.h"
#include "ui/program/program_page.h"
#include "ui/results/results_view.h"
#include "ui/study/studies_page.h"
#include "ui/study/study_page.h"
#include "ui/window/log_pane.h"
#include "ui/window/main_window.h"
#include "ui/window/manual.h"

namespace cltare {
namespace {

constexpr const char* timeline_keys = R"(<table cellspacing="6">
<tr><td>Wheel, W and S, or ↑ and ↓</td><td>Zoom</td></tr>
<tr><td>Drag, A and D, or ← and →</td><td>Pan</td></tr>
<tr><td>F or Home</td><td>Show everything</td></tr>
<tr><td>Click</td><td>Select a call or a command</td></tr>
<tr><td>Drag along the axis, or with Shift</td><td>Select a range, for the bars and tables</td></tr>
<tr><td>R</td><td>Select the range in view</td></tr>
<tr><td>Z</td><td>Zoom to the selection</td></tr>
<tr><td>Ctrl+F, then Enter or N</td><td>Search, and go to the next match</td></tr>
<tr><td>Esc</td><td>Clear the selection</td></tr>
</table>)";

}  // namespace

void MainWindow::add_file_menu() {
  const auto on_recording = [this](auto act) {
    return [this, act] {
      if (const StudyPointer study = study_in_front()) {
        act(study);
      } else {
        act(run_in_front());
      }
    };
  };
  QMenu* menu = menuBar()->addMenu("&File");
  menu->addAction("&Open…", QKeySequence::Open, this,
                  [this] { opener_.ask_and_open(FileOpener::Purpose::show); });
  list_recent_files_in(*menu->addMenu("Open &recent"), [this](const QString& path) { open(path); });
  menu->addAction("Open the s&ample recording", this, [this] { open_sample(false); });
  menu->addAction("Open the sample &trace", this, [this] { open_sample(true); });
  actions_on_results_ << menu->addAction("&Save…", QKeySequence::Save, this, [this, on_recording] {
    if (const InspectionPointer inspection = inspection_in_front()) {
      files_.save_inspection(inspection);
    } else {
      on_recording([this](const auto& one) { files_.save(one); })();
    }
  });
  menu->addSeparator();
  connect(export_picture_, &QAction::triggered, this,
          [this] { files_.export_picture(Destination::file, picture_in_front()); });
  menu->addAction(export_picture_);
  actions_on_results_ << menu->addAction("&Export all charts…", QKeySequence("Ctrl+E"), this,
                                         [this] { files_.export_all(pictures_in_front()); });
  export_table_ = menu->addAction("Export &CSV…", this,
                                  on_recording([this](const auto& one) { files_.export_csv(one); }));
  actions_on_runs_ << menu->addAction("Export for &Perfetto…", this,
                                      [this] { files_.export_perfetto(run_in_front()); });
  menu->addSeparator();
  menu->addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);
}

void MainWindow::add_edit_menu() {
  QMenu* menu = menuBar()->addMenu("&Edit");
  actions_on_results_ << menu->addAction(
      "Copy the summary as &Markdown", QKeySequence("Ctrl+Shift+C"), this, [this] {
        QGuiApplication::clipboard()->setText(QString::fromStdString(as_markdown(report_in_front())));
        toast_->say("The summary is on the clipboard.");
      });
  actions_on_runs_ << menu->addAction("&Pin as baseline", QKeySequence("Ctrl+B"), this, [this] {
    compare_->pin(history_.add_opened(run_in_front(), "pinned", {}));
    toast_->say("Pinned as the baseline for Compare.");
  });
  menu->addAction("&Find on the timeline", QKeySequence::Find, this, [this] {
    if (front() != Tab::program) turn_to(Tab::job);
    (front() == Tab::program ? program_->results() : job_->results()).focus_search();
  });
}

void MainWindow::add_view_menu() {
  QMenu* menu = menuBar()->addMenu("&View");
  for (int page = 0; page < pages_->count(); ++page) {
    menu->addAction(pages_->tabText(page), QKeySequence(QString("Ctrl+%1").arg(page + 1)), this,
                    [this, page] { pages_->setCurrentIndex(page); });
  }
  menu->addSeparator();
  auto* log = new LogPane;
  addDockWidget(Qt::BottomDockWidgetArea, log);
  log->hide();
  resizeDocks({log}, {7 * fontMetrics().height()}, Qt::Vertical);
  menu->addAction("&Log", QKeySequence("Ctrl+L"), this, [this, log] {
    // In a low window it floats, or it would push the window past the screen's edge.
    if (log->isHidden())
      log->setFloating(height() < minimumSizeHint().height() + log->minimumSizeHint().height());
    if (log->isFloating()) log->setGeometry(geometry().adjusted(width() / 3, height() * 3 / 5, -20, -30));
    log->setVisible(log->isHidden());
  });
  menu->addSeparator();
  add_theme_actions(*menu);
}

void MainWindow::add_run_menu() {
  QMenu* menu = menuBar()->addMenu("R&un");
  QAction* run = menu->addAction("&Run", this, [this] {
    for (RunButton* button : pages_->currentWidget()->findChildren<RunButton*>()) {
      if (button->isVisible() && model_.measuring() == Measurement::none) button->click();
    }
  });
  run->setShortcuts({QKeySequence("F5"), QKeySequence("Ctrl+R")});
  QAction* stop = menu->addAction("&Stop", QKeySequence("Esc"), this, [this] {
    job_->forget_moves();
    model_.stop();
  });
  // While it is off, Esc clears the timeline's selection. Only the button kills a program.
  const auto follow_model = [this, run, stop] {
    run->setEnabled(model_.measuring() == Measurement::none);
    stop->setEnabled(!run->isEnabled() && !model_.is_program_asked_to_end());
  };
  connect(&model_, &WindowModel::measuring_changed, this, follow_model);
  follow_model();
}

void MainWindow::add_help_menu() {
  QMenu* menu = menuBar()->addMenu("&Help");
  menu->addAction("&Manual", QKeySequence::HelpContents, this, [this] { show_manual(*this); });
  menu->addAction("Using the &timeline", this,
                  [this] { QMessageBox::about(this, "Using the timeline", timeline_keys); });
  menu->addAction("&About cltare", this, [this] {
    QMessageBox::about(this, "About cltare",
                       "cltare " + to_qt(version()) +
                           " shows where an OpenCL program's time goes.\nIt is free software under the GNU "
                           "GPL, version 3 or later.");
  });
}

Shown MainWindow::shown_in_front() const {
  return front() == Tab::program || front() == Tab::compare ? history_.page_of(run_in_front())
                                                            : job_->results().shown();
}

Picture MainWindow::picture_in_front() const {
  if (const InspectionPointer inspection = inspection_in_front()) return all_pictures(*inspection).front();
  if (const StudyPointer study = study_in_front())
    return study_picture(*study, studies_->current_page().view_index());
  if (const auto picture = front() == Tab::compare ? compare_->picture() : std::nullopt) return *picture;
  return overview_picture(shown_in_front());
}

std::vector<Picture> MainWindow::pictures_in_front() const {
  if (const InspectionPointer inspection = inspection_in_front()) return all_pictures(*inspection);
  if (const StudyPointer study = study_in_front()) return all_pictures(*study);
  if (const auto picture = front() == Tab::compare ? compare_->picture() : std::nullopt) return {*picture};
  return all_pictures(shown_in_front());
}

std::string MainWindow::report_in_front() const {
  if (const InspectionPointer inspection = inspection_in_front()) return inspection_text(*inspection);
  if (const StudyPointer study = study_in_front()) return study_text(study->study, study->result);
  if (const auto& comparison = compare_->comparison(); comparison && front() == Tab::compare)
    return comparison_text(*comparison);
  return run_text(shown_in_front().analysed());
}

}  // namespace cltare
