#include "ui/job/job_page.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "core/job/description.h"
#include "core/model/text.h"
#include "core/report/summary.h"
#include "core/tuning/store.h"
#include "ui/common/has_device.h"
#include "ui/common/notice.h"
#include "ui/common/plain_text.h"
#include "ui/export/page.h"
#include "ui/job/job_panel.h"
#include "ui/job/job_settings.h"
#include "ui/job/tune_dialog.h"
#include "ui/window/results_view.h"

namespace cltare {
namespace {

QString headline_of(const Shown& shown) {
  const Snapshot& run = *shown.current;
  if (shown.is_running) return to_qt("Running a " + describe_job(run.trace.plan()) + "…");
  if (!run.trace.run) return "Press Run to see where a matrix multiply's time goes, then drag the slider.";
  return to_paragraph(headline(run.trace, run.analysis));
}

QString label_of_recording(const Trace& trace) {
  if (!trace.run) return {};
  std::vector<std::string> shares;
  for (const Share& share : trace.plan().shares)
    shares.push_back(format_share(share.percent) + " on " + label(share.device));
  return "This is a recording from another machine. " +
         describe_recording(trace.run->version, trace.run->unix_time) +
         to_qt(" Job: " + describe_subject(trace) + "; " + join(shares, " and ") + ".");
}

}  // namespace

JobPage::JobPage(const std::optional<JobOptions>& given, FileActions& files)
    : initial_job_(given ? *given : load_job_settings()),
      was_job_given_(given.has_value()),
      headline_(as_paragraph(bold_label({}, 1.15))),
      job_(new JobPanel(initial_job_)),
      recording_(new QWidget),
      label_(new Notice(Notice::Tone::note)),
      notes_(new Notice(Notice::Tone::note)),
      error_(new Notice(Notice::Tone::error)),
      results_(new ResultsView(files, nullptr)) {
  headline_->setObjectName("Headline");
  // Room for a long sentence, or the slider would move under the mouse as the sentence changes.
  headline_->setFixedHeight(3 * headline_->fontMetrics().lineSpacing());
  notes_->setObjectName("Notes");
  error_->setObjectName("Error");
  label_->setObjectName("Recording");
  auto* leave = new QPushButton("Run a job &here…");
  leave->setObjectName("Leave recording");
  auto* row = new QHBoxLayout(recording_);
  row->setContentsMargins(0, 0, 0, 0);
  row->addWidget(label_, 1);
  row->addWidget(leave);
  recording_->hide();
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(10, 0, 10, 0);
  for (QWidget* part : std::initializer_list<QWidget*>{headline_, recording_, job_, notes_, error_})
    column->addWidget(part);
  column->addWidget(results_, 1);
  redraw();

  connect(job_, &JobPanel::run_asked, this, [this] { start_run(Trigger::button); });
  connect(job_, &JobPanel::split_moved, this, [this] { start_run(Trigger::slider); });
  connect(job_, &JobPanel::stop_asked, &runs_, &RunController::stop);
  connect(job_, &JobPanel::tune_asked, this, &JobPage::start_tuning);
  connect(leave, &QPushButton::clicked, this, [this] {
    show_opened(make_snapshot({}));
    job_->focus_run();
    Q_EMIT recording_left();
  });
  connect(&hold_, &QTimer::timeout, this, &JobPage::redraw);
  connect(results_, &ResultsView::failed, this, &JobPage::complain);
  connect(&runs_, &RunController::updated, this, [this](const Shown& shown) {
    const Trace& trace = shown.current->trace;
    if (trace.split_choice) job_->show_chosen_split(trace.plan());
    show_run(shown);
    if (shown.has_results()) Q_EMIT finished(shown.current);
  });
}

void JobPage::set_devices(const DeviceList& list) {
  devices_ = list.devices;
  is_listed_ = true;
  job_->set_devices(devices_);
  device_notes_ = list.problems;
  try {
    job_->choose_devices(initial_job_);
  } catch (const Failure& failure) {
    if (was_job_given_) {
      complain(to_qt(failure.what()));
    } else if (!devices_.empty()) {
      device_notes_.emplace_back(
          "The devices that you last used are not all here, so the default ones are chosen.");
    }
  }
  show_controls_or_label();
  if (!shown_.has_results()) job_->focus_run();
}

bool JobPage::has_devices_of(const Plan& plan) const {
  return std::ranges::all_of(plan.shares,
                             [&](const Share& share) { return has_device(devices_, share.device); });
}

/// Above another machine's results, this one's controls and notes would mislead.
void JobPage::show_controls_or_label() {
  const Trace& trace = shown_.current->trace;
  const bool is_foreign = is_listed_ && !has_devices_of(trace.plan());
  label_->say(is_foreign ? label_of_recording(trace) : QString());
  recording_->setVisible(is_foreign);
  job_->setVisible(!is_foreign);
  notes_->say(is_foreign ? QString() : to_qt(join(device_notes_, "\n")));
}

JobOptions JobPage::options() const {
  return job_->options();
}

void JobPage::show_opened(const SnapshotPointer& run) {
  runs_.abandon();
  complaint_.clear();
  show_run({run, run, false});
  show_controls_or_label();
}

void JobPage::take_over(const Plan& plan) {
  const std::vector<Share>& shares = plan.shares;
  if (shares.size() != 2 || !has_devices_of(plan)) return;
  try {
    job_->choose_devices(
        {.devices = {shares[0].device.id, shares[1].device.id}, .split = format_share(shares[0].percent)});
    job_->show_job(plan);
  } catch (const Failure& failure) {
    complain(to_qt(failure.what()));
  }
}

void JobPage::complain(const QString& message) {
  complaint_ = message;
  error_->say((complaint_ + "\n" + to_qt(describe_shortfall(shown_))).trimmed());
}

void JobPage::set_can_run(bool can_run) {
  job_->setEnabled(can_run);
  job_->setToolTip(can_run ? "" : "A study or a program is running.");
}

void JobPage::close_down() {
  if (!devices_.empty()) save_job_settings(job_->options());
  runs_.abandon();
}

void JobPage::start_run(Trigger trigger) {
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
  complaint_.clear();
  Q_EMIT recording_left();
  // Emptying the charts for a short run would flicker, and take a core from the run.
  if (trigger == Trigger::slider && !plan.cold && shown_.has_results()) hold_.start(400);
  runs_.run(plan);
}

void JobPage::start_tuning() {
  try {
    (new TuneDialog(this, plan_tuning(job_->options(), devices_), default_tuning_time))->show();
    complain({});
  } catch (const Failure& failure) {
    complain(to_qt(failure.what()));
  }
}

void JobPage::show_run(const Shown& shown) {
  shown_ = shown;
  if (!shown.is_running || !hold_.isActive()) redraw();
  Q_EMIT changed();
}

void JobPage::redraw() {
  hold_.stop();
  headline_->setText(headline_of(shown_));
  complain(complaint_);
  job_->show_progress(shown_);
  results_->show_run(shown_);
}

}  // namespace cltare
