#include "ui/window/main_window.h"

#include <QBoxLayout>
#include <QCoreApplication>
#include <QDropEvent>
#include <QFileInfo>
#include <QMimeData>
#include <QTabBar>
#include <QTabWidget>

#include "core/system/own_files.h"
#include "ui/common/controls.h"
#include "ui/common/plain_text.h"
#include "ui/common/toast.h"
#include "ui/compare/compare_page.h"
#include "ui/devices/devices_page.h"
#include "ui/files/file_names.h"
#include "ui/job/job_page.h"
#include "ui/kernel/kernel_page.h"
#include "ui/look/card.h"
#include "ui/program/program_page.h"
#include "ui/results/results_view.h"
#include "ui/study/studies_page.h"
#include "ui/study/study_page.h"

namespace cltare {

MainWindow::MainWindow(const std::optional<JobOptions>& given, Nanos listing_timeout)
    : pages_(named(new QTabWidget, "Pages")),
      toast_(named(new Toast(*this), "Message")),
      sample_(named(new QPushButton, "Sample")),
      export_picture_(new QAction("Export P&NG…", this)),
      job_(new JobPage(model_, files_, given)),
      program_(new ProgramPage(model_, files_, history_)),
      kernel_(new KernelPage(model_, files_)),
      studies_(new StudiesPage(model_, files_, unsaved_)),
      compare_(new ComparePage(files_, history_)),
      devices_(new DevicesPage(model_)) {
  lay_out();
  add_file_menu();
  add_edit_menu();
  add_view_menu();
  add_run_menu();
  add_help_menu();
  setAcceptDrops(true);
  connect_model();
  connect_pages();
  connect_files();
  follow_front();
  model_.start_listing(listing_timeout);
}

void MainWindow::lay_out() {
  pages_->setBackgroundRole(QPalette::Base);
  pages_->setAutoFillBackground(true);
  pages_->setDocumentMode(true);
  pages_->tabBar()->setFont(bold(font(), 1.05));
  for (const auto& [page, title] :
       std::initializer_list<std::pair<QWidget*, const char*>>{{job_, "Split a multipl&y"},
                                                               {program_, "Profile a pro&gram"},
                                                               {kernel_, "Inside a ke&rnel"},
                                                               {studies_, "&Studies"},
                                                               {compare_, "Co&mpare"},
                                                               {devices_, "&Devices"}})
    pages_->addTab(scrolling(page, QPalette::Window), title);

  sample_->setFlat(true);
  sample_->hide();
  connect(sample_, &QPushButton::clicked, this, [this] { open_sample(front() == Tab::program); });
  QPushButton* export_button = make_button("Export PNG…");
  connect(export_button, &QPushButton::clicked, export_picture_, &QAction::trigger);
  connect(export_picture_, &QAction::enabledChanged, export_button, &QWidget::setEnabled);
  auto* corner = new QWidget;
  auto* row = new QHBoxLayout(corner);
  row->setContentsMargins(0, 0, card_gap, 4);
  for (QWidget* part : std::initializer_list<QWidget*>{sample_, export_button}) row->addWidget(part);
  pages_->setCornerWidget(corner);
  setCentralWidget(pages_);
  resize(1340, 860);
}

void MainWindow::offer_sample() {
  const bool is_for_trace = front() == Tab::program;
  const bool lacks_gpu =
      model_.is_listed() && first_of_type(model_.listing().devices, DeviceType::gpu) == nullptr;
  sample_->setText(is_for_trace ? "Open a sample trace" : "No GPU? Open a recording from one");
  sample_->setVisible(is_for_trace || lacks_gpu);
  // The tabs lay out their corner only when they are asked to.
  pages_->cornerWidget()->layout()->activate();
  QCoreApplication::postEvent(pages_, new QEvent(QEvent::LayoutRequest));
}

void MainWindow::connect_model() {
  connect(&model_, &WindowModel::listed, this, [this] { model_.set_next_job(job_->options()); });
  connect(&model_, &WindowModel::listed, this, &MainWindow::offer_sample);
  connect(&model_, &WindowModel::failed, this, &MainWindow::show_error);
  connect(&model_, &WindowModel::job_changed, this, &MainWindow::follow_front);
  connect(&model_, &WindowModel::program_changed, this, &MainWindow::follow_front);
  connect(&model_, &WindowModel::study_changed, this, &MainWindow::follow_front);
  connect(&model_, &WindowModel::kernel_changed, this, &MainWindow::follow_front);
  connect(&model_, &WindowModel::measuring_changed, this, [this] {
    if (model_.measuring() == Measurement::capture) turn_to(Tab::kernel);
    if (is_closing_ && model_.measuring() == Measurement::none) QTimer::singleShot(0, this, &QWidget::close);
  });
}

void MainWindow::connect_pages() {
  connect(pages_, &QTabWidget::currentChanged, this, [this] {
    model_.set_next_job(job_->options());
    offer_sample();
    follow_front();
  });
  connect(job_, &JobPage::recording_left, this, [this] {
    opener_.cancel();
    devices_->show_recorded({});
  });
  connect(kernel_, &KernelPage::open_asked, this,
          [this] { opener_.ask_and_open(FileOpener::Purpose::show); });
  connect(kernel_, &KernelPage::split_asked, this, [this](const std::string& capture) {
    turn_to(Tab::job);
    job_->take_capture(capture);
  });
  connect(studies_, &StudiesPage::page_turned, this, &MainWindow::follow_front);
  connect(studies_, &StudiesPage::trial_chosen, this, [this](const Recording& recording) {
    job_->release_given_job();
    show_page(shown_alone(make_snapshot(recording)));
    model_.set_next_job(job_->options());
  });
  connect(compare_, &ComparePage::changed, this, &MainWindow::follow_front);
  connect(compare_, &ComparePage::show_asked, this,
          [this](const SnapshotPointer& run) { show_page(history_.page_of(run)); });
  connect(program_, &ProgramPage::comparison_asked, this, [this](int run) {
    history_.pin(0);
    compare_->choose(run);
    turn_to(Tab::compare);
  });
}

void MainWindow::connect_files() {
  using enum FileOpener::Purpose;
  connect(compare_, &ComparePage::baseline_file_asked, this, [this] { opener_.ask_and_open(baseline); });
  connect(&opener_, &FileOpener::opened, this, &MainWindow::show_opened);
  connect(&opener_, &FileOpener::study_opened, this, [this](const StudyPointer& study, const QString& path) {
    remember_file(study, path);
    show_study(study);
  });
  connect(&opener_, &FileOpener::kernel_opened, this,
          [this](const InspectionPointer& inspection, const QString& path) {
            file_names_[inspection] = QFileInfo(path).fileName();
            try {
              turn_to(Tab::kernel);
              model_.open_kernel(inspection);
            } catch (const Failure& failure) {
              show_error(to_qt(failure.what()));
            }
          });
  connect(&files_, &FileActions::recording_saved, this, &MainWindow::remember_file);
  connect(&files_, &FileActions::done, this, [this](const QString& message) {
    show_error({});
    toast_->say(message);
  });
  connect(&files_, &FileActions::failed, this, &MainWindow::show_error);
  connect(&opener_, &FileOpener::failed, this, &MainWindow::show_error);
}

void MainWindow::turn_to(Tab tab) {
  pages_->setCurrentIndex(static_cast<int>(tab));
}

MainWindow::Tab MainWindow::front() const {
  return static_cast<Tab>(pages_->currentIndex());
}

void MainWindow::open_sample(bool is_trace) {
  open(QFile::decodeName(
      own_file(is_trace ? "share/cltare/sample-trace.cltare" : "share/cltare/sample.cltare").c_str()));
}

void MainWindow::show_opened(const Shown& page, const QString& path, FileOpener::Purpose purpose) {
  for (const SnapshotPointer& run : page.dot_runs) remember_file(run, path);
  remember_file(page.current, path);
  const int number = history_.add_opened(page.current, QFileInfo(path).fileName(), native(path));
  compare_->choose(number);
  if (purpose == FileOpener::Purpose::baseline) {
    compare_->pin(number);
    turn_to(Tab::compare);
  } else {
    show_page(page);
  }
}

void MainWindow::show_page(const Shown& page) {
  const SnapshotPointer& run = page.current;
  const bool is_job = !run->is_program();
  if (is_job && !unsaved_.may_abandon_job()) return;
  try {
    model_.open_page(page);
  } catch (const Failure& failure) {
    show_error(to_qt(failure.what()));
    return;
  }
  turn_to(is_job ? Tab::job : Tab::program);
  // Only for a job, since a trace has too few facts about its devices to describe them.
  if (is_job) devices_->show_recorded(run->recording.devices);
}

void MainWindow::show_study(const StudyPointer& study) {
  try {
    const StudyKind kind = study->study.info.kind;
    if (!unsaved_.may_discard(model_.study(kind).finished())) return;
    model_.open_study(study);
    studies_->turn_to(kind);
    turn_to(Tab::studies);
    devices_->show_recorded(study->study.info.devices);
  } catch (const Failure& failure) {
    show_error(to_qt(failure.what()));
  }
}

void MainWindow::remember_file(const Result& result, const QString& path) {
  std::erase_if(file_names_, [](const auto& entry) { return entry.first.expired(); });
  std::visit([&](const auto& pointer) { file_names_[pointer] = QFileInfo(path).fileName(); }, result);
  follow_front();
}

StudyPointer MainWindow::study_in_front() const {
  return front() == Tab::studies ? studies_->current_page().shown().finished() : nullptr;
}

InspectionPointer MainWindow::inspection_in_front() const {
  return front() == Tab::kernel ? kernel_->finished() : nullptr;
}

SnapshotPointer MainWindow::run_in_front() const {
  if (front() == Tab::compare) return compare_->chosen();
  const Shown& shown = front() == Tab::program ? model_.program() : model_.job();
  return front() != Tab::studies && front() != Tab::kernel && shown.has_results() ? shown.current : nullptr;
}

void MainWindow::follow_front() {
  const StudyPointer study = study_in_front();
  const SnapshotPointer run = run_in_front();
  for (QAction* action : actions_on_results_) action->setEnabled(study || run || inspection_in_front());
  export_table_->setEnabled(study || run);
  for (QAction* action : actions_on_runs_) action->setEnabled(run != nullptr);
  // It stays on through a slider's runs, or it would blink.
  export_picture_->setEnabled(study ? !study->result.views.empty()
                                    : run || inspection_in_front() ||
                                          (front() == Tab::job && job_->results().shown().has_results()));
  auto file = study ? file_names_.find(study) : file_names_.find(run);
  if (front() == Tab::kernel) file = file_names_.find(model_.kernel().inspection);
  setWindowTitle(file != file_names_.end() ? file->second + " – cltare" : "cltare");
}

void MainWindow::show_error(const QString& message) {
  if (front() == Tab::studies) {
    studies_->current_page().show_error(message);
  } else if (front() == Tab::program) {
    program_->show_error(message);
  } else if (front() == Tab::kernel) {
    kernel_->show_error(message);
  } else if (front() == Tab::compare) {
    compare_->show_error(message);
  } else {
    if (!message.isEmpty()) turn_to(Tab::job);
    job_->show_error(message);
  }
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (event->mimeData()->urls().value(0).isLocalFile()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  open(event->mimeData()->urls().value(0).toLocalFile());
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (!is_closing_ && !unsaved_.may_close()) {
    event->ignore();
    return;
  }
  job_->remember_job();
  // The window stays until a program has ended, since that may be saving its work. A second close kills it.
  is_closing_ = model_.runs_program() && !model_.is_program_asked_to_end();
  model_.stop();
  if (!is_closing_) return;
  turn_to(model_.measuring() == Measurement::capture ? Tab::kernel : Tab::program);
  event->ignore();
}

}  // namespace cltare
