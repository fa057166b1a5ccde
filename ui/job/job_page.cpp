#include "ui/job/job_page.h"

#include <QBoxLayout>

#include "core/analysis/comparison/comparison.h"
#include "core/model/text.h"
#include "core/report/answer.h"
#include "core/report/summary.h"
#include "core/tuning/store.h"
#include "core/tuning/tuner.h"
#include "ui/common/notice.h"
#include "ui/common/plain_text.h"
#include "ui/export/pictures.h"
#include "ui/files/file_actions.h"
#include "ui/job/job_panel.h"
#include "ui/job/job_settings.h"
#include "ui/job/recording_panel.h"
#include "ui/job/split_slider.h"
#include "ui/job/tune_dialog.h"
#include "ui/results/advice_panel.h"
#include "ui/results/results_view.h"

namespace cltare {
namespace {

/// A drag that replaced every run would leave no dots, so a run is left to end until the handle has rested
/// this long.
constexpr std::chrono::milliseconds drag_rest{400};
/// Dimming for a shorter run would flicker, and take a core from it.
constexpr std::chrono::milliseconds least_dimmed_run{60};

}  // namespace

JobPage::JobPage(WindowModel& model, FileActions& files, const std::optional<JobOptions>& given)
    : model_(model),
      initial_job_(given ? *given : load_job_settings()),
      keeps_given_job_(given.has_value()),
      job_(new JobPanel(model, initial_job_)),
      recording_(new RecordingPanel),
      notes_(new Notice(Notice::Tone::note, "Notes")),
      error_(new Notice(Notice::Tone::error, "Error")),
      results_(new ResultsView(model.job_selection(), files, nullptr)) {
  QVBoxLayout* column = card_column(this);
  column->addWidget(job_, 1);
  column->addWidget(recording_, 1);
  column->addWidget(notes_);
  column->addWidget(error_);
  column->addWidget(results_, 4);
  recording_->hide();
  for (QTimer* timer : {&drag_timer_, &dimming_delay_}) timer->setSingleShot(true);
  show_job();

  connect(job_, &JobPanel::run_asked, this,
          [this] { start_run(owes_search_ ? Trigger::search : Trigger::button); });
  connect(job_, &JobPanel::search_asked, this, [this] { start_run(Trigger::search); });
  connect(job_, &JobPanel::stop_asked, this, [this] {
    forget_moves();
    model_.stop();
  });
  connect(job_, &JobPanel::failed, this, &JobPage::show_error);
  connect(job_, &JobPanel::tune_asked, this, &JobPage::start_tuning);
  connect(job_, &JobPanel::look_inside_asked, this, [this] {
    try {
      model_.start_capture(capture_of_multiply(make_plan(job_->options(), model_.listing().devices)));
    } catch (const Failure& failure) {
      show_error(to_qt(failure.what()));
    }
  });
  connect(job_, &JobPanel::changed, this, [this] {
    show_error({});
    show_state();
  });
  connect(job_->export_curve(), &ExportButtons::asked, this,
          [this, &files](Destination to) { files.export_picture(to, split_picture(model_.job())); });
  connect(&job_->slider(), &SplitSlider::moved, this, [this] {
    owes_run_ = true;
    drag_timer_.start(drag_rest);
    follow_slider();
  });
  connect(&job_->slider(), &SplitSlider::sliderReleased, this, &JobPage::follow_slider);
  connect(&drag_timer_, &QTimer::timeout, this, &JobPage::follow_slider);
  connect(&dimming_delay_, &QTimer::timeout, this, &JobPage::show_state);
  connect(recording_, &RecordingPanel::leave_asked, this, [this] {
    model_.close_page();
    job_->focus_run();
    Q_EMIT recording_left();
  });
  connect(recording_, &RecordingPanel::run_chosen, &model_, &WindowModel::open_run);
  connect(&model_, &WindowModel::curve_changed, this, &JobPage::follow_verdict);
  connect(&results_->advice(), &AdvicePanel::try_asked, this, &JobPage::try_advice, Qt::QueuedConnection);
  connect(&results_->advice(), &AdvicePanel::follow_up_asked, this, &JobPage::undo_trial);
  connect(results_, &ResultsView::failed, this, &JobPage::show_error);
  connect(&model_, &WindowModel::listed, this, &JobPage::choose_devices);
  connect(&model_, &WindowModel::job_changed, this, &JobPage::show_job);
}

void JobPage::choose_devices() {
  device_notes_ = model_.listing().problems;
  QString problem;
  try {
    JobOptions options = job_->options();
    options.devices = initial_job_.devices;
    options.split = initial_job_.split;
    job_->set_options(options);
    owes_search_ = keeps_given_job_ && is_auto(options.split);
  } catch (const Failure& failure) {
    if (keeps_given_job_) {
      problem = to_qt(failure.what());
    } else if (!model_.listing().devices.empty()) {
      device_notes_.emplace_back(
          "The devices that you last used are not all here, so the default ones are chosen.");
    }
  }
  const QString earlier = action_error_;
  show_controls_or_recording();
  show_job();
  show_error((earlier + "\n" + problem).trimmed());
  if (!model_.job().has_results()) job_->focus_run();
}

/// A recording of this machine's devices sets the controls. Above any other, they would mislead.
void JobPage::show_controls_or_recording() {
  const Recording& recording = model_.job().current->recording;
  const Plan* plan = recording.job();
  const bool is_foreign = model_.is_foreign(recording.devices);
  const bool fits_controls = plan != nullptr && model_.is_listed() && !is_foreign && !keeps_given_job_ &&
                             (plan->shares.size() == 1 || plan->shares.size() == 2);
  asked_.reset();
  try {
    if (fits_controls) {
      job_->set_options(options_of(*plan, job_->options()));
      asked_ = job_->options();
    }
  } catch (const Failure&) {
    asked_.reset();  // A damaged file can hold a split that is none. It is still shown as it is.
  }
  const bool shows_controls = plan == nullptr || asked_;
  if (!shows_controls) recording_->show_run(model_.job(), is_foreign);
  job_->setVisible(shows_controls);
  recording_->setVisible(!shows_controls);
  notes_->say(shows_controls ? to_qt(join(device_notes_, "\n")) : QString());
}

void JobPage::take_capture(const std::string& path) {
  if (!job_->isVisibleTo(this)) model_.close_page();
  job_->take_capture(path);
  job_->focus_run();
}

JobOptions JobPage::options() const {
  return job_->options();
}

void JobPage::show_error(const QString& message) {
  action_error_ = message;
  // A failure of other settings than the present ones is over.
  const bool is_outdated = asked_ && asked_ != job_->options() && !owes_run_;
  error_->say(
      (action_error_ + "\n" + to_qt(is_outdated ? "" : describe_shortfall(results_->shown()))).trimmed());
}

void JobPage::remember_job() const {
  if (!model_.listing().devices.empty()) save_job_settings(job_->options());
}

void JobPage::follow_slider() {
  const bool waits = model_.job().is_running && job_->slider().isSliderDown() && drag_timer_.isActive();
  if (owes_run_ && !waits) start_run(Trigger::slider);
}

void JobPage::start_run(Trigger trigger) {
  const bool is_button = trigger == Trigger::button || trigger == Trigger::search;
  const bool was_dimmed = model_.job().is_running || owes_run_;
  const std::optional<JobOptions> asked_before = asked_;
  JobOptions options = job_->options();
  owes_run_ = owes_search_ = false;
  if (trigger != Trigger::advice) trial_.reset();
  try {
    if (is_button) save_job_settings(options);
    if (trigger == Trigger::search) options.split = "auto";
    Plan plan = make_plan(options, model_.listing().devices);
    std::vector<std::string> notes = apply_tuning(plan);
    notes.insert(notes.begin(), device_notes_.begin(), device_notes_.end());
    notes_->say(to_qt(join(notes, "\n")));
    plan.cold = is_button ? options.cold || !model_.has_run_cold() : !model_.has_started_cold();
    plan.checks_profiling_cost = is_button;  // It would double the slider's delay.
    action_error_.clear();
    keeps_given_job_ = false;
    Q_EMIT recording_left();
    const Shown& last = results_->shown();
    const Plan* last_plan = last.current->recording.job();
    holds_results_ =
        last.has_results() && last_plan != nullptr &&
        (trigger == Trigger::advice || (trigger == Trigger::slider && is_same_job(*last_plan, plan)));
    asked_ = job_->options();
    if (holds_results_ && !(was_dimmed && results_->is_stale()) && !dimming_delay_.isActive())
      dimming_delay_.start(least_dimmed_run);
    model_.start_job(plan);
    is_retuned_ = false;
  } catch (const Failure& failure) {
    asked_ = asked_before;
    // Otherwise a run of earlier settings would finish, and pass for the answer to these.
    if (model_.job().is_running) model_.open_run(make_snapshot({}));
    show_error(to_qt(failure.what()));
    show_state();
  }
}

void JobPage::try_advice(const Advice& advice) {
  if (!advice.change || !model_.job().has_results()) return;
  if (advice.change->searches) {
    start_run(Trigger::search);
    return;
  }
  JobOptions options = job_->options();
  trial_ = {advice.action, options, model_.job().current, advice.saving_each};
  const auto& [split, transfer, cores, searches] = *advice.change;
  if (split) options.split = format_share(*split);
  if (transfer) options.transfer = word(*transfer);
  if (cores) options.cores = std::to_string(*cores);
  job_->set_options(options);
  start_run(Trigger::advice);
}

void JobPage::undo_trial() {
  if (!trial_) return;
  job_->set_options(std::exchange(trial_, std::nullopt)->options);
  start_run(Trigger::advice);
}

void JobPage::start_tuning() {
  try {
    const std::vector<Plan> jobs = plan_tuning(job_->options(), model_.listing().devices);
    auto* dialog = new TuneDialog(this, model_, jobs, default_tuning_time);
    connect(dialog, &QDialog::finished, this, &JobPage::check_tilings);
    dialog->show();
    show_error({});
  } catch (const Failure& failure) {
    show_error(to_qt(failure.what()));
  }
}

/// A new tiling changes the job as a control would.
void JobPage::check_tilings() {
  if (const Plan* shown = model_.job().current->recording.job()) {
    Plan next = *shown;
    apply_tuning(next);
    is_retuned_ = !is_same_job(*shown, next);
  }
  show_state();
}

void JobPage::show_job() {
  const Shown& shown = model_.job();
  if (shown.is_opened) {
    action_error_.clear();
    trial_.reset();
    holds_results_ = owes_run_ = is_retuned_ = false;
    show_controls_or_recording();
  } else if (shown.current->recording.split_choice) {
    take_over_search(*shown.current->recording.job());
  }
  if (!shown.is_running || !holds_results_) {
    results_->show_run(shown, {holds_results_, asked_.has_value()});
    show_error(action_error_);
    show_trial();
  }
  if (!shown.is_running) dimming_delay_.stop();
  if (!shown.is_running && owes_run_) {
    QTimer::singleShot(0, this, &JobPage::follow_slider);  // After all who listen have seen this result.
  } else if (!dimming_delay_.isActive()) {
    show_state();
  }
}

/// Unless the user has changed the controls meanwhile.
void JobPage::take_over_search(const Plan& chosen) {
  if (asked_ != job_->options()) return;
  job_->set_options(options_of(chosen, *asked_));
  asked_ = job_->options();
}

/// The page keeps its run, and its ring, card and advice now say what the study found.
void JobPage::follow_verdict() {
  results_->show_run(model_.job(), {false, asked_.has_value()});
  if (!asked_) recording_->show_run(model_.job(), false);
  show_state();
}

void JobPage::show_trial() {
  const auto& after = model_.job().current->analysis.steady;
  if (!trial_) {
    results_->advice().show_outcome({});
    return;
  }
  const std::string tried = "You tried: " + trial_->action;
  if (!trial_->before->analysis.steady || !after || !model_.job().current->recording.complete()) {
    results_->advice().show_outcome({tried, "It gave no time to compare"});
    return;
  }
  const Steady& before = *trial_->before->analysis.steady;
  const Nanos from = before.typical.overall.wall();
  const Nanos to = after->typical.overall.wall();
  const std::optional<bool> is_real = differs(before.walls, after->walls);
  std::string verdict = describe_change(from, to);
  if (is_real != true) verdict = is_real ? "no clear change" : verdict + ", from few repeats";
  if (trial_->saving) verdict += "\nPredicted: " + format_duration(Interval{*trial_->saving, from}.length());
  results_->advice().show_outcome({tried,
                                   format_duration(from) + " → " + format_duration(to) + ", " + verdict,
                                   is_real == true && to < from});
}

void JobPage::show_state() {
  const Shown& shown = model_.job();
  JobOptions now = job_->options();
  if (asked_ && owes_run_) now.split = asked_->split;
  const bool is_stale = asked_ && (asked_ != now || is_retuned_);
  job_->show_state(shown, is_stale);
  results_->set_stale(shown.is_running ? holds_results_ : is_stale);
}

}  // namespace cltare
