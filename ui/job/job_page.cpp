#include "ui/job/job_page.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "core/model/text.h"
#include "core/report/summary.h"
#include "core/tuning/store.h"
#include "core/tuning/tuner.h"
#include "core/workload/description.h"
#include "ui/common/notice.h"
#include "ui/common/plain_text.h"
#include "ui/export/page.h"
#include "ui/job/job_panel.h"
#include "ui/job/job_settings.h"
#include "ui/job/tune_dialog.h"
#include "ui/window/results_view.h"

namespace cltare {
namespace {

QString job_headline(const Shown& shown) {
  const Snapshot& run = *shown.current;
  if (shown.is_running) return to_qt("Running a " + describe_subject(run.recording) + "…");
  if (!run.recording.run)
    return "Press Run to see where a matrix multiply's time goes, then drag the slider.";
  return to_paragraph(headline(run.recording, run.analysis));
}

QString label_of_recording(const Recording& recording) {
  if (recording.job() == nullptr) return {};
  std::vector<std::string> shares;
  for (const Share& share : recording.job()->shares)
    shares.push_back(format_share(share.percent) + " on " + label(share.device));
  return "This is a recording from another machine. " +
         describe_recording(recording.run->version, recording.run->unix_time) +
         to_qt(" Job: " + describe_subject(recording) + "; " + join(shares, " and ") + ".");
}

}  // namespace

JobPage::JobPage(WindowModel& model, FileActions& files, const std::optional<JobOptions>& given)
    : model_(model),
      initial_job_(given ? *given : load_job_settings()),
      was_job_given_(given.has_value()),
      headline_(as_paragraph(bold_label({}, 1.15))),
      job_(new JobPanel(model, initial_job_)),
      recording_(new QWidget),
      label_(new Notice(Notice::Tone::note)),
      notes_(new Notice(Notice::Tone::note)),
      error_(new Notice(Notice::Tone::error)),
      results_(new ResultsView(model.job_selection(), files, nullptr)) {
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
  connect(job_, &JobPanel::tune_asked, this, &JobPage::start_tuning);
  connect(leave, &QPushButton::clicked, this, [this] {
    model_.open_run(make_snapshot({}));
    job_->focus_run();
    Q_EMIT recording_left();
  });
  connect(&hold_, &QTimer::timeout, this, &JobPage::redraw);
  connect(results_, &ResultsView::failed, this, &JobPage::complain);
  connect(&model_, &WindowModel::listed, this, &JobPage::choose_devices);
  connect(&model_, &WindowModel::job_changed, this, &JobPage::show_job);
}

void JobPage::choose_devices() {
  device_notes_ = model_.listing().problems;
  try {
    job_->choose_devices(initial_job_);
  } catch (const Failure& failure) {
    if (was_job_given_) {
      complain(to_qt(failure.what()));
    } else if (!model_.listing().devices.empty()) {
      device_notes_.emplace_back(
          "The devices that you last used are not all here, so the default ones are chosen.");
    }
  }
  show_controls_or_label();
  if (!model_.job().has_results()) job_->focus_run();
}

/// Above another machine's results, this one's controls and notes would mislead.
void JobPage::show_controls_or_label() {
  const Recording& recording = model_.job().current->recording;
  const bool is_foreign = model_.is_foreign(recording.devices);
  label_->say(is_foreign ? label_of_recording(recording) : QString());
  recording_->setVisible(is_foreign);
  job_->setVisible(!is_foreign);
  notes_->say(is_foreign ? QString() : to_qt(join(device_notes_, "\n")));
}

JobOptions JobPage::options() const {
  return job_->options();
}

void JobPage::take_over(const Plan& plan) {
  const std::vector<Share>& shares = plan.shares;
  if (shares.size() != 2 || model_.is_foreign(devices_of(plan))) return;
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
  error_->say((complaint_ + "\n" + to_qt(describe_shortfall(model_.job()))).trimmed());
}

void JobPage::remember_job() const {
  if (!model_.listing().devices.empty()) save_job_settings(job_->options());
}

void JobPage::start_run(Trigger trigger) {
  const JobOptions options = job_->options();
  const bool is_button = trigger == Trigger::button;
  try {
    Plan plan = make_plan(options, model_.listing().devices);
    std::vector<std::string> notes = apply_tuning(plan);
    notes.insert(notes.begin(), device_notes_.begin(), device_notes_.end());
    notes_->say(to_qt(join(notes, "\n")));
    plan.cold = is_button ? options.cold || !model_.has_run_cold() : !model_.has_started_cold();
    plan.checks_profiling_cost = is_button;  // It would double the slider's delay.
    if (is_button) save_job_settings(options);
    complaint_.clear();
    Q_EMIT recording_left();
    // Emptying the charts for a short run would flicker, and take a core from the run.
    if (!is_button && !plan.cold && model_.job().has_results()) hold_.start(400);
    model_.start_job(plan);
  } catch (const Failure& failure) {
    // Or a run of earlier settings would finish, and pass for the answer to these.
    if (model_.job().is_running) model_.open_run(make_snapshot({}));
    complain(to_qt(failure.what()));
  }
}

void JobPage::start_tuning() {
  try {
    const std::vector<Plan> jobs = plan_tuning(job_->options(), model_.listing().devices);
    (new TuneDialog(this, model_, jobs, default_tuning_time))->show();
    complain({});
  } catch (const Failure& failure) {
    complain(to_qt(failure.what()));
  }
}

void JobPage::show_job() {
  const Shown& shown = model_.job();
  if (shown.is_opened) {
    complaint_.clear();
    show_controls_or_label();
  }
  if (!shown.is_running || !hold_.isActive()) redraw();
}

void JobPage::redraw() {
  hold_.stop();
  headline_->setText(job_headline(model_.job()));
  complain(complaint_);
  job_->show_progress();
  results_->show_run(model_.job());
}

}  // namespace cltare
