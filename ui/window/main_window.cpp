#include "ui/window/main_window.h"

#include <QBoxLayout>
#include <QFileInfo>
#include <QLabel>
#include <QMenuBar>
#include <QPushButton>
#include <QSplitter>
#include <QStatusBar>
#include <QTabWidget>

#include "core/model/text.h"
#include "core/report/summary.h"
#include "core/session/listing.h"
#include "ui/budget/budget_panel.h"
#include "ui/common/panel_header.h"
#include "ui/common/plain_text.h"
#include "ui/devices/devices_page.h"
#include "ui/findings/findings_panel.h"
#include "ui/iterations/iterations_chart.h"
#include "ui/job/job_panel.h"
#include "ui/job/job_settings.h"
#include "ui/window/notice.h"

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
      timeline_(new TimelinePanel),
      budget_(new BudgetPanel),
      findings_(new FindingsPanel),
      iterations_(new IterationsChart),
      devices_page_(new DevicesPage) {
  setWindowTitle("cltare");
  lay_out();
  add_menus();
  connect_parts();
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

  auto* charts = new QSplitter(Qt::Vertical);
  charts->setChildrenCollapsible(false);
  charts->addWidget(timeline_);
  charts->addWidget(budget_);
  charts->setSizes({1000, 1000});
  auto* results = new QSplitter;
  results->setChildrenCollapsible(false);
  results->addWidget(charts);
  results->addWidget(make_side_column());
  results->setStretchFactor(0, 1);
  results->setSizes({920, 340});

  auto* job_page = new QWidget;
  auto* pages = new QTabWidget;
  pages->setDocumentMode(true);
  pages->addTab(job_page, "&Job");
  pages->addTab(devices_page_, "&Devices");
  setCentralWidget(pages);
  auto* column = new QVBoxLayout(job_page);
  column->setContentsMargins(10, 0, 10, 0);
  for (QWidget* part : std::initializer_list<QWidget*>{headline_, job_, notes_, error_})
    column->addWidget(part);
  column->addWidget(results, 1);
  statusBar();
  resize(1340, 860);
}

QWidget* MainWindow::make_side_column() {
  const PanelHeader header = make_panel_header("Distribution", {}, nullptr);
  export_iterations_ = header.export_button;
  iterations_->setFixedHeight(14 * fontMetrics().height());
  auto* side = new QWidget;
  auto* column = new QVBoxLayout(side);
  column->setContentsMargins(4, 0, 0, 0);
  column->setSpacing(3);
  column->addWidget(findings_, 1);
  column->addLayout(header.row);
  column->addWidget(iterations_);
  return side;
}

void MainWindow::add_menus() {
  QMenu* file = menuBar()->addMenu("&File");
  file->addAction("&Open…", QKeySequence::Open, this, [this] { files_.ask_and_open(); });
  actions_on_results_ = {
      file->addAction("&Save…", QKeySequence::Save, this,
                      [this] { files_.save(SnapshotPointer(shown_.current)); }),
      file->addAction("&Export all charts…", QKeySequence("Ctrl+E"), this,
                      [this] { files_.export_all(shown_); }),
  };
  file->addSeparator();
  file->addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);
}

void MainWindow::connect_parts() {
  connect(job_, &JobPanel::run_asked, this, [this] { start_run(Trigger::button); });
  connect(job_, &JobPanel::split_moved, this, [this] { start_run(Trigger::slider); });
  connect(job_, &JobPanel::stop_asked, &runs_, &RunController::stop);
  connect(&runs_, &RunController::updated, this, &MainWindow::show_run);
  connect(timeline_->export_button(), &QPushButton::clicked, this,
          [this] { files_.export_picture(timeline_picture(timeline_->excerpt())); });
  connect(budget_->export_button(), &QPushButton::clicked, this,
          [this] { files_.export_picture(budget_picture(shown_, budget_->scale())); });
  connect(export_iterations_, &QPushButton::clicked, this,
          [this] { files_.export_picture(iterations_picture(shown_)); });
  connect(findings_, &FindingsPanel::place_chosen, timeline_, &TimelinePanel::show_excerpt);
  connect(&background_, &Background::failed, this, &MainWindow::complain);
  connect(&files_, &FileActions::saved, this, [this](const QString& path) {
    complain({});
    statusBar()->showMessage("Saved to " + path);
  });
  connect(&files_, &FileActions::opened, this, [this](const SnapshotPointer& run, const QString& path) {
    runs_.abandon();
    complaint_.clear();
    show_run({run, run, false});
    setWindowTitle(QFileInfo(path).fileName() + " – cltare");
    statusBar()->showMessage("Showing " + path + ": " + to_qt(describe_job(run->trace.plan())));
  });
}

void MainWindow::take_devices(const DeviceList& list, bool was_job_given) {
  devices_ = list.devices;
  devices_page_->show_devices(list);
  job_->set_devices(devices_);
  std::vector<std::string> notes = list.problems;
  try {
    job_->choose_devices(initial_job_);
  } catch (const Failure& failure) {
    if (was_job_given) {
      complain(to_qt(failure.what()));
    } else if (!devices_.empty()) {
      notes.emplace_back("The devices that you last used are not all here, so the default ones are chosen.");
    }
  }
  notes_->say(to_qt(join(notes, "\n")));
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
  plan.cold = trigger == Trigger::button ? options.cold || !runs_.has_run_cold() : !runs_.has_started_cold();
  plan.checks_profiling_cost = trigger == Trigger::button;  // It would double the slider's delay.
  if (trigger == Trigger::button) save_job_settings(options);
  setWindowTitle("cltare");
  statusBar()->clearMessage();
  complaint_.clear();
  files_.drop_pending_open();
  runs_.run(plan);
}

void MainWindow::show_run(const Shown& shown) {
  shown_ = shown;
  const Trace& trace = shown.current->trace;
  headline_->setText(headline_of(shown));
  show_errors();
  job_->show_progress(shown);
  timeline_->show_run(shown);
  budget_->show_run(shown);
  findings_->show_run(shown);
  iterations_->show_run(shown);

  const bool has_results = !shown.is_running && trace.run;
  for (QAction* action : actions_on_results_) action->setEnabled(has_results);
  for (QPushButton* button : {timeline_->export_button(), budget_->export_button(), export_iterations_})
    button->setEnabled(has_results);
}

void MainWindow::complain(const QString& message) {
  complaint_ = message;
  show_errors();
}

void MainWindow::show_errors() {
  const Trace& trace = shown_.current->trace;
  const bool fell_short = !shown_.is_running && !trace.complete() && (trace.run || trace.outcome);
  error_->say((complaint_ + "\n" + (fell_short ? to_qt(describe_outcome(trace)) : QString())).trimmed());
}

void MainWindow::closeEvent(QCloseEvent* /*event*/) {
  if (!devices_.empty()) save_job_settings(job_->options());
  runs_.abandon();
}

}  // namespace cltare
