#include "ui/window/main_window.h"

#include <QDropEvent>
#include <QFileInfo>
#include <QMimeData>
#include <QPushButton>
#include <QStatusBar>
#include <QTabWidget>

#include "core/io/clock.h"
#include "core/report/summary.h"
#include "core/session/listing.h"
#include "core/session/own_files.h"
#include "ui/common/plain_text.h"
#include "ui/compare/compare_page.h"
#include "ui/devices/devices_page.h"
#include "ui/export/study_pictures.h"
#include "ui/job/job_page.h"
#include "ui/program/program_page.h"
#include "ui/study/studies_page.h"
#include "ui/study/study_page.h"

namespace cltare {

MainWindow::MainWindow(const std::optional<JobOptions>& given, Nanos listing_timeout)
    : pages_(new QTabWidget),
      job_(new JobPage(given, files_)),
      studies_(new StudiesPage),
      program_(new ProgramPage(files_)),
      compare_(new ComparePage(unsaved_)),
      devices_(new DevicesPage) {
  lay_out();
  add_file_menu();
  add_edit_menu();
  add_view_menu();
  add_help_menu();
  setAcceptDrops(true);
  connect_runs();
  connect_files();
  connect_studies();
  refresh_state();
  background_.start([this, listing_timeout] {
    return [this, list = list_devices(listing_timeout, [this] { return background_.is_closing(); })] {
      take_devices(list);
    };
  });
}

const Shown& MainWindow::shown() const {
  return job_->shown();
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

void MainWindow::connect_runs() {
  connect(job_, &JobPage::recording_left, this, [this] {
    opener_.drop_pending_open();
    devices_->show_recorded({});
    show_source({}, {});
  });
  const auto hold_studies = [this] {
    studies_->set_other_running(shown().is_running || program_->shown().is_running);
  };
  connect(job_, &JobPage::changed, this, hold_studies);
  connect(program_, &ProgramPage::changed, this, hold_studies);
  connect(job_, &JobPage::finished, this, &MainWindow::keep);
  connect(program_, &ProgramPage::finished, this, &MainWindow::keep);
  connect(compare_, &ComparePage::changed, this, &MainWindow::refresh_state);
  connect(compare_, &ComparePage::show_asked, this,
          [this](const SnapshotPointer& run) { show_recording(run, {}); });
  connect(compare_, &ComparePage::chart_asked, this, [this](Destination destination) {
    if (const auto picture = compare_->picture()) files_.export_picture(destination, *picture);
  });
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
  connect(&background_, &Background::failed, this, &MainWindow::complain);
}

void MainWindow::connect_studies() {
  connect(pages_, &QTabWidget::currentChanged, this, [this] {
    studies_->set_job(job_->options());
    refresh_state();
  });
  connect(studies_, &StudiesPage::changed, this, &MainWindow::refresh_state);
  connect(studies_, &StudiesPage::trial_chosen, this, [this](const Trace& trace, StudyKind kind) {
    if (show_recording(make_snapshot(trace), {}) && kind == StudyKind::split) job_->take_over(trace.plan());
  });
  connect(studies_, &StudiesPage::csv_asked, this,
          [this](const StudyPointer& study) { files_.export_csv(study); });
  connect(studies_, &StudiesPage::chart_asked, this,
          [this](const StudyPointer& study, std::size_t view, Destination destination) {
            files_.export_picture(destination, study_picture(*study, view));
          });
  connect(studies_, &StudiesPage::finished, this, [this](const StudyPointer& study, Nanos took) {
    unsaved_.add(study, took, "the " + to_qt(word(study->study.info.kind)) + " study");
  });
  studies_->set_guard([this](const StudyPointer& study) { return unsaved_.may_discard(study); });
}

void MainWindow::take_devices(const DeviceList& list) {
  devices_->show_devices(list);
  job_->set_devices(list);
  studies_->set_job(job_->options());
  studies_->set_devices(list.devices);
  if (first_of_type(list.devices, DeviceType::gpu) != nullptr) return;
  auto* offer = new QPushButton(" No GPU here? Open a recording from one ");
  offer->setObjectName("Sample");
  connect(offer, &QPushButton::clicked, this, &MainWindow::open_sample);
  pages_->setCornerWidget(offer);
  offer->show();
}

void MainWindow::open_sample() {
  open(QFile::decodeName(own_file("share/cltare/sample.cltare").c_str()));
}

void MainWindow::keep(const SnapshotPointer& run) {
  unsaved_.add(run, whole_span(*run).length(), to_qt(describe_subject(run->trace)));
  compare_->add(run, {});
}

bool MainWindow::show_recording(const SnapshotPointer& run, const QString& path) {
  try {
    if (run->analysis.program) {
      program_->show_opened(run);
      pages_->setCurrentWidget(program_);
    } else {
      if (shown().is_running && !unsaved_.may_abandon(host_time() - busy_since_)) return false;
      job_->show_opened(run);
      pages_->setCurrentWidget(job_);
      // Only for a job, since a trace has too few facts about its devices to describe them.
      std::vector<DeviceInfo> devices;
      std::ranges::transform(run->trace.plan().shares, std::back_inserter(devices), &Share::device);
      devices_->show_recorded(devices);
    }
  } catch (const Failure& failure) {
    complain(to_qt(failure.what()));
    return false;
  }
  show_source(path, "Showing " + (path.isEmpty() ? "an earlier run" : path) + ": " +
                        to_qt(describe_subject(run->trace)));
  return true;
}

void MainWindow::show_study(const StudyPointer& study, const QString& path) {
  try {
    if (!studies_->show_opened(study)) return;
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
  return pages_->currentWidget() == studies_ ? studies_->current_page().finished_study() : nullptr;
}

SnapshotPointer MainWindow::run_in_front() const {
  if (pages_->currentWidget() == compare_) return compare_->chosen();
  const Shown& front = pages_->currentWidget() == program_ ? program_->shown() : shown();
  return pages_->currentWidget() != studies_ && front.has_results() ? front.current : nullptr;
}

void MainWindow::refresh_state() {
  for (QAction* action : actions_on_results_) action->setEnabled(study_in_front() || run_in_front());
  for (QAction* action : actions_on_runs_) action->setEnabled(run_in_front() != nullptr);
  // One thing is measured at a time, since they would spoil each other's times.
  const bool is_other_running = studies_->is_running() || program_->shown().is_running;
  job_->set_can_run(!is_other_running);
  program_->set_can_run(!studies_->is_running() && !shown().is_running);
  if (!is_other_running && !shown().is_running) {
    busy_since_ = 0;
  } else if (busy_since_ == 0) {
    busy_since_ = host_time();
    show_source({}, {});
  }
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
  if (!unsaved_.may_discard_all(busy_since_ > 0 ? host_time() - busy_since_ : 0)) {
    event->ignore();
    return;
  }
  job_->close_down();
  studies_->stop();
  program_->stop();
}

}  // namespace cltare
