#include "ui/window/main_window.h"

#include <QBoxLayout>
#include <QDropEvent>
#include <QFileInfo>
#include <QLabel>
#include <QMimeData>
#include <QStatusBar>
#include <QTabWidget>

#include "core/io/clock.h"
#include "core/job/description.h"
#include "core/model/text.h"
#include "core/report/summary.h"
#include "core/session/listing.h"
#include "core/tuning/store.h"
#include "ui/common/notice.h"
#include "ui/common/plain_text.h"
#include "ui/compare/compare_page.h"
#include "ui/devices/devices_page.h"
#include "ui/export/study_pictures.h"
#include "ui/job/job_panel.h"
#include "ui/job/job_settings.h"
#include "ui/job/tune_dialog.h"
#include "ui/program/program_page.h"
#include "ui/study/studies_page.h"
#include "ui/study/study_page.h"
#include "ui/timeline/timeline_view.h"
#include "ui/window/results_view.h"

namespace cltare {
namespace {

QString headline_of(const Shown& shown) {
  const Snapshot& run = *shown.current;
  if (shown.is_running) return to_qt("Running a " + describe_job(run.trace.plan()) + "…");
  if (!run.trace.run) return "Press Run to see where a matrix multiply's time goes, then drag the slider.";
  return to_paragraph(headline(run.trace, run.analysis));
}

}  // namespace

MainWindow::MainWindow(const std::optional<JobOptions>& given, Nanos listing_timeout)
    : initial_job_(given ? *given : load_job_settings()),
      headline_(bold_label({}, 1.15)),
      job_(new JobPanel(initial_job_)),
      notes_(new Notice(Notice::Tone::note)),
      error_(new Notice(Notice::Tone::error)),
      devices_page_(new DevicesPage),
      studies_(new StudiesPage),
      pages_(new QTabWidget),
      compare_(new ComparePage),
      results_(new ResultsView(files_, nullptr)),
      program_(new ProgramPage(files_)) {
  setWindowTitle("cltare");
  lay_out();
  add_file_menu();
  add_edit_menu();
  add_view_menu();
  add_help_menu();
  setAcceptDrops(true);
  connect_parts();
  connect_studies();
  connect_history();
  show_run({});
  background_.start([this, listing_timeout, was_job_given = given.has_value()] {
    return [this, was_job_given, list = list_devices(listing_timeout, [this] {
                                   return background_.is_closing();
                                 })] { take_devices(list, was_job_given); };
  });
}

void MainWindow::lay_out() {
  headline_->setObjectName("Headline");
  headline_->setWordWrap(true);
  headline_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  // Room for a long sentence, or the slider would move under the mouse as the sentence changes.
  headline_->setFixedHeight(3 * headline_->fontMetrics().lineSpacing());
  notes_->setObjectName("Notes");
  error_->setObjectName("Error");

  auto* job_page = new QWidget;
  pages_->setObjectName("Pages");
  pages_->setDocumentMode(true);
  pages_->addTab(job_page, "&Job");
  pages_->addTab(studies_, "&Studies");
  pages_->addTab(program_, "Profile a pro&gram");
  pages_->addTab(compare_, "Co&mpare");
  pages_->addTab(devices_page_, "&Devices");
  setCentralWidget(pages_);
  auto* column = new QVBoxLayout(job_page);
  column->setContentsMargins(10, 0, 10, 0);
  for (QWidget* part : std::initializer_list<QWidget*>{headline_, job_, notes_, error_})
    column->addWidget(part);
  column->addWidget(results_, 1);
  statusBar();
  resize(1340, 860);
}

void MainWindow::connect_parts() {
  connect(job_, &JobPanel::run_asked, this, [this] { start_run(Trigger::button); });
  connect(job_, &JobPanel::split_moved, this, [this] { start_run(Trigger::slider); });
  connect(job_, &JobPanel::stop_asked, &runs_, &RunController::stop);
  connect(&hold_, &QTimer::timeout, this, &MainWindow::redraw);
  connect(job_, &JobPanel::tune_asked, this, &MainWindow::start_tuning);
  connect(&runs_, &RunController::updated, this, [this](const Shown& shown) {
    const Trace& trace = shown.current->trace;
    if (trace.split_choice) job_->show_chosen_split(trace.plan());
    show_run(shown);
    if (shown.has_results()) keep(shown.current);
  });
  connect(program_, &ProgramPage::changed, this,
          [this] { studies_->set_job_running(shown_.is_running || program_->shown().is_running); });
  connect(&background_, &Background::failed, this, &MainWindow::complain);
  connect(&files_, &FileActions::done, this, [this](const QString& message) {
    complain({});
    statusBar()->showMessage(message);
  });
}

void MainWindow::connect_history() {
  using enum FileActions::Purpose;
  connect(&files_, &FileActions::opened, this,
          [this](const SnapshotPointer& run, const QString& path, FileActions::Purpose purpose) {
            compare_->add(run, QFileInfo(path).fileName());
            if (purpose == baseline) {
              compare_->pin(run);
              pages_->setCurrentWidget(compare_);
            } else if (show_recording(run, path)) {
              setWindowTitle(QFileInfo(path).fileName() + " – cltare");
            }
          });
  connect(&files_, &FileActions::recording_saved, this,
          [this](const UnsavedWork::Work& work) { unsaved_.remove(work); });
  connect(program_, &ProgramPage::finished, this, &MainWindow::keep);
  connect(compare_, &ComparePage::changed, this, &MainWindow::refresh_actions);
  connect(compare_, &ComparePage::baseline_file_asked, this, [this] { files_.ask_and_open(baseline); });
  connect(compare_, &ComparePage::show_asked, this, [this](const SnapshotPointer& run) {
    if (show_recording(run, "an earlier run")) setWindowTitle("cltare");
  });
  connect(compare_, &ComparePage::chart_asked, this, [this](Destination destination) {
    if (const auto picture = compare_->picture()) files_.export_picture(destination, *picture);
  });
  connect(studies_, &StudiesPage::finished, this, [this](const StudyPointer& study, Nanos took) {
    unsaved_.add(study, took, "the " + to_qt(word(study->study.info.kind)) + " study");
  });
  studies_->set_guard([this](const StudyPointer& study) { return unsaved_.may_discard(study); });
}

void MainWindow::keep(const SnapshotPointer& run) {
  compare_->add(run, {});
  unsaved_.add(run, whole_span(*run).length(), to_qt(describe_subject(run->trace)));
}

bool MainWindow::show_recording(const SnapshotPointer& run, const QString& source) {
  try {
    if (!run->analysis.program) return show_saved_run(run, source);
    program_->show_opened(run);
    pages_->setCurrentWidget(program_);
    statusBar()->showMessage("Showing " + source + ": " + to_qt(describe_subject(run->trace)));
    return true;
  } catch (const Failure& failure) {
    complain(to_qt(failure.what()));
    return false;
  }
}

void MainWindow::connect_studies() {
  connect(pages_, &QTabWidget::currentChanged, this, [this] {
    studies_->set_job(job_->options());
    refresh_actions();
  });
  connect(studies_, &StudiesPage::changed, this, &MainWindow::refresh_actions);
  connect(studies_, &StudiesPage::trial_chosen, this, &MainWindow::show_trial);
  connect(studies_, &StudiesPage::csv_asked, this,
          [this](const StudyPointer& study) { files_.export_csv(study); });
  connect(studies_, &StudiesPage::chart_asked, this,
          [this](const StudyPointer& study, std::size_t view, Destination destination) {
            files_.export_picture(destination, study_picture(*study, view));
          });
  connect(&files_, &FileActions::study_opened, this, [this](const StudyPointer& study, const QString& path) {
    try {
      studies_->show_opened(study);
      pages_->setCurrentWidget(studies_);
      statusBar()->showMessage("Showing " + path);
    } catch (const Failure& failure) {
      complain(to_qt(failure.what()));
    }
  });
}

bool MainWindow::show_saved_run(const SnapshotPointer& run, const QString& source) {
  if (shown_.is_running && !unsaved_.may_abandon(host_time() - busy_since_)) return false;
  runs_.abandon();
  complaint_.clear();
  show_run({run, run, false});
  pages_->setCurrentIndex(0);
  statusBar()->showMessage("Showing " + source + ": " + to_qt(describe_job(run->trace.plan())));
  return true;
}

void MainWindow::show_trial(const Trace& trace, StudyKind kind) {
  setWindowTitle("cltare");
  if (!show_saved_run(make_snapshot(trace), "a run of the " + to_qt(word(kind)) + " study")) return;
  const std::vector<Share>& shares = trace.plan().shares;
  if (kind != StudyKind::split || shares.size() != 2) return;
  try {
    job_->choose_devices(
        {.devices = {shares[0].device.id, shares[1].device.id}, .split = format_share(shares[0].percent)});
    job_->show_job(trace.plan());
  } catch (const Failure&) {
    complain("The study's devices are not both on this machine, so the slider stays where it was.");
  }
}

StudyPointer MainWindow::study_in_front() const {
  return pages_->currentWidget() == studies_ ? studies_->current_page().finished_study() : nullptr;
}

SnapshotPointer MainWindow::run_in_front() const {
  if (pages_->currentWidget() == compare_) return compare_->chosen();
  const Shown& shown = pages_->currentWidget() == program_ ? program_->shown() : shown_;
  return pages_->currentWidget() != studies_ && shown.has_results() ? shown.current : nullptr;
}

void MainWindow::refresh_actions() {
  for (QAction* action : actions_on_results_) action->setEnabled(study_in_front() || run_in_front());
  for (QAction* action : actions_on_runs_) action->setEnabled(run_in_front() != nullptr);
  // One thing is measured at a time, since they would spoil each other's times.
  const bool is_other_running = studies_->is_running() || program_->shown().is_running;
  if (is_other_running && job_->isEnabled()) statusBar()->clearMessage();
  job_->setEnabled(!is_other_running);
  job_->setToolTip(is_other_running ? "A study or a program is running." : "");
  program_->set_can_run(!studies_->is_running() && !shown_.is_running);
  if (!is_other_running && !shown_.is_running) {
    busy_since_ = 0;
  } else if (busy_since_ == 0) {
    busy_since_ = host_time();
  }
}

void MainWindow::take_devices(const DeviceList& list, bool was_job_given) {
  devices_ = list.devices;
  devices_page_->show_devices(list);
  job_->set_devices(devices_);
  device_notes_ = list.problems;
  try {
    job_->choose_devices(initial_job_);
  } catch (const Failure& failure) {
    if (was_job_given) {
      complain(to_qt(failure.what()));
    } else if (!devices_.empty()) {
      device_notes_.emplace_back(
          "The devices that you last used are not all here, so the default ones are chosen.");
    }
  }
  notes_->say(to_qt(join(device_notes_, "\n")));
  studies_->set_job(job_->options());
  studies_->set_devices(devices_);
}

void MainWindow::start_run(Trigger trigger) {
  const JobOptions options = job_->options();
  Plan plan;
  try {
    plan = make_plan(options, devices_);
  } catch (const Failure& failure) {
    // Or a run of earlier settings would finish, and pass for the answer to these.
    if (shown_.is_running) {
      runs_.abandon();
      show_run({});
    }
    complain(to_qt(failure.what()));
    return;
  }
  std::vector<std::string> notes = apply_tuning(plan);
  notes.insert(notes.begin(), device_notes_.begin(), device_notes_.end());
  notes_->say(to_qt(join(notes, "\n")));
  plan.cold = trigger == Trigger::button ? options.cold || !runs_.has_run_cold() : !runs_.has_started_cold();
  plan.checks_profiling_cost = trigger == Trigger::button;  // It would double the slider's delay.
  if (trigger == Trigger::button) save_job_settings(options);
  setWindowTitle("cltare");
  statusBar()->clearMessage();
  complaint_.clear();
  files_.drop_pending_open();
  // Emptying the charts for a short run would flicker, and take a core from the run.
  if (trigger == Trigger::slider && !plan.cold && shown_.has_results()) hold_.start(400);
  runs_.run(plan);
}

void MainWindow::start_tuning() {
  try {
    (new TuneDialog(this, plan_tuning(job_->options(), devices_), default_tuning_time))->show();
    complain({});
  } catch (const Failure& failure) {
    complain(to_qt(failure.what()));
  }
}

void MainWindow::show_run(const Shown& shown) {
  shown_ = shown;
  if (!shown.is_running || !hold_.isActive()) redraw();
  studies_->set_job_running(shown.is_running || program_->shown().is_running);
  refresh_actions();
}

void MainWindow::redraw() {
  hold_.stop();
  headline_->setText(headline_of(shown_));
  show_errors();
  job_->show_progress(shown_);
  results_->show_run(shown_);
}

void MainWindow::complain(const QString& message) {
  if (pages_->currentWidget() == studies_) {
    studies_->current_page().complain(message);
    return;
  }
  if (pages_->currentWidget() == program_) {
    program_->complain(message);
    return;
  }
  if (pages_->currentWidget() == compare_) {
    compare_->complain(message);
    return;
  }
  if (!message.isEmpty()) pages_->setCurrentIndex(0);
  complaint_ = message;
  show_errors();
}

void MainWindow::show_errors() {
  error_->say((complaint_ + "\n" + to_qt(describe_shortfall(shown_))).trimmed());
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
  if (!devices_.empty()) save_job_settings(job_->options());
  runs_.abandon();
  studies_->stop();
  program_->stop();
}

}  // namespace cltare
