#include "ui/window/main_window.h"

#include <QDropEvent>
#include <QFileInfo>
#include <QMimeData>
#include <QPushButton>
#include <QStatusBar>
#include <QTabWidget>

#include "core/report/summary.h"
#include "core/session/own_files.h"
#include "ui/common/plain_text.h"
#include "ui/compare/compare_page.h"
#include "ui/devices/devices_page.h"
#include "ui/job/job_page.h"
#include "ui/program/program_page.h"
#include "ui/study/studies_page.h"
#include "ui/study/study_page.h"

namespace cltare {

MainWindow::MainWindow(const std::optional<JobOptions>& given, Nanos listing_timeout)
    : pages_(new QTabWidget),
      job_(new JobPage(model_, files_, given)),
      studies_(new StudiesPage(model_, files_, unsaved_)),
      program_(new ProgramPage(model_, files_)),
      compare_(new ComparePage(files_, unsaved_)),
      devices_(new DevicesPage(model_)) {
  lay_out();
  add_file_menu();
  add_edit_menu();
  add_view_menu();
  add_help_menu();
  setAcceptDrops(true);
  connect_model();
  connect_pages();
  connect_files();
  enable_actions();
  model_.start_listing(listing_timeout);
}

void MainWindow::lay_out() {
  setWindowTitle("cltare");
  pages_->setObjectName("Pages");
  pages_->setDocumentMode(true);
  pages_->addTab(job_, "&Job");
  pages_->addTab(studies_, "&Studies");
  pages_->addTab(program_, "Profile a pro&gram");
  pages_->addTab(compare_, "Co&mpare");
  pages_->addTab(devices_, "&Devices");
  setCentralWidget(pages_);
  statusBar();
  resize(1340, 860);
}

void MainWindow::connect_model() {
  connect(&model_, &WindowModel::listed, this, [this] {
    model_.set_next_job(job_->options());
    if (first_of_type(model_.listing().devices, DeviceType::gpu) == nullptr) offer_sample();
  });
  connect(&model_, &WindowModel::failed, this, &MainWindow::complain);
  connect(&model_, &WindowModel::job_changed, this, &MainWindow::enable_actions);
  connect(&model_, &WindowModel::program_changed, this, &MainWindow::enable_actions);
  connect(&model_, &WindowModel::study_changed, this, &MainWindow::enable_actions);
  connect(&model_, &WindowModel::measuring_changed, this, [this] {
    // Tuning replaces no result, so an opened file keeps its title.
    if (model_.measuring() != Measurement::none && model_.measuring() != Measurement::tuning)
      show_source({}, {});
  });
  connect(&model_, &WindowModel::run_finished, this, [this](const SnapshotPointer& run) {
    unsaved_.add(run, whole_span(*run).length(), to_qt(describe_subject(run->recording)));
    compare_->add(run, {});
  });
  connect(&model_, &WindowModel::study_finished, this, [this](const StudyPointer& study, Nanos took) {
    unsaved_.add(study, took, "the " + to_qt(word(study->study.info.kind)) + " study");
  });
}

void MainWindow::connect_pages() {
  connect(pages_, &QTabWidget::currentChanged, this, [this] {
    model_.set_next_job(job_->options());
    enable_actions();
  });
  connect(job_, &JobPage::recording_left, this, [this] {
    opener_.cancel();
    devices_->show_recorded({});
    show_source({}, {});
  });
  connect(studies_, &StudiesPage::page_turned, this, &MainWindow::enable_actions);
  connect(studies_, &StudiesPage::trial_chosen, this, [this](const Recording& recording, StudyKind kind) {
    if (show_recording(make_snapshot(recording), {}) && kind == StudyKind::split)
      job_->take_over(*recording.job());
  });
  connect(compare_, &ComparePage::changed, this, &MainWindow::enable_actions);
  connect(compare_, &ComparePage::show_asked, this,
          [this](const SnapshotPointer& run) { show_recording(run, {}); });
}

void MainWindow::connect_files() {
  using enum FileOpener::Purpose;
  connect(compare_, &ComparePage::baseline_file_asked, this, [this] { opener_.ask_and_open(baseline); });
  connect(&opener_, &FileOpener::opened, this,
          [this](const SnapshotPointer& run, const QString& path, FileOpener::Purpose purpose) {
            compare_->add(run, QFileInfo(path).fileName());
            if (purpose == baseline) {
              compare_->pin(run);
              pages_->setCurrentWidget(compare_);
            } else {
              show_recording(run, path);
            }
          });
  connect(&opener_, &FileOpener::study_opened, this, &MainWindow::show_study);
  connect(&files_, &FileActions::recording_saved, this,
          [this](const UnsavedWork::Work& work) { unsaved_.remove(work); });
  connect(&files_, &FileActions::done, this, [this](const QString& message) {
    complain({});
    statusBar()->showMessage(message);
  });
  connect(&files_, &FileActions::failed, this, &MainWindow::complain);
  connect(&opener_, &FileOpener::failed, this, &MainWindow::complain);
}

void MainWindow::offer_sample() {
  auto* offer = new QPushButton(" No GPU here? Open a recording from one ");
  offer->setObjectName("Sample");
  connect(offer, &QPushButton::clicked, this, &MainWindow::open_sample);
  pages_->setCornerWidget(offer);
  offer->show();
}

void MainWindow::open_sample() {
  open(QFile::decodeName(own_file("share/cltare/sample.cltare").c_str()));
}

bool MainWindow::show_recording(const SnapshotPointer& run, const QString& path) {
  const bool is_job = !run->is_program();
  if (is_job && model_.job().is_running && !unsaved_.may_abandon(model_.time_measuring())) return false;
  try {
    model_.open_run(run);
  } catch (const Failure& failure) {
    complain(to_qt(failure.what()));
    return false;
  }
  pages_->setCurrentWidget(is_job ? static_cast<QWidget*>(job_) : program_);
  // Only for a job, since a trace has too few facts about its devices to describe them.
  if (is_job) devices_->show_recorded(run->recording.devices);
  show_source(path, "Showing " + (path.isEmpty() ? "an earlier run" : path) + ": " +
                        to_qt(describe_subject(run->recording)));
  return true;
}

void MainWindow::show_study(const StudyPointer& study, const QString& path) {
  try {
    const StudyKind kind = study->study.info.kind;
    if (!unsaved_.may_discard(model_.study(kind).finished())) return;
    model_.open_study(study);
    studies_->turn_to(kind);
    pages_->setCurrentWidget(studies_);
    devices_->show_recorded(study->study.info.devices);
    show_source(path, "Showing " + path);
  } catch (const Failure& failure) {
    complain(to_qt(failure.what()));
  }
}

void MainWindow::show_source(const QString& path, const QString& status) {
  setWindowTitle(path.isEmpty() ? "cltare" : QFileInfo(path).fileName() + " – cltare");
  statusBar()->showMessage(status);
}

StudyPointer MainWindow::study_in_front() const {
  return pages_->currentWidget() == studies_ ? studies_->current_page().shown().finished() : nullptr;
}

SnapshotPointer MainWindow::run_in_front() const {
  if (pages_->currentWidget() == compare_) return compare_->chosen();
  const Shown& front = pages_->currentWidget() == program_ ? model_.program() : model_.job();
  return pages_->currentWidget() != studies_ && front.has_results() ? front.current : nullptr;
}

void MainWindow::enable_actions() {
  for (QAction* action : actions_on_results_) action->setEnabled(study_in_front() || run_in_front());
  for (QAction* action : actions_on_runs_) action->setEnabled(run_in_front() != nullptr);
}

void MainWindow::complain(const QString& message) {
  if (pages_->currentWidget() == studies_) {
    studies_->current_page().complain(message);
  } else if (pages_->currentWidget() == program_) {
    program_->complain(message);
  } else if (pages_->currentWidget() == compare_) {
    compare_->complain(message);
  } else {
    if (!message.isEmpty()) pages_->setCurrentWidget(job_);
    job_->complain(message);
  }
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (event->mimeData()->urls().value(0).isLocalFile()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  open(event->mimeData()->urls().value(0).toLocalFile());
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (!unsaved_.may_discard_all(model_.time_measuring())) {
    event->ignore();
    return;
  }
  job_->remember_job();
  model_.stop();
}

}  // namespace cltare
