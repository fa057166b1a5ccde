#include "ui/model/window_model.h"

#include <algorithm>

#include "core/io/clock.h"
#include "core/report/summary.h"
#include "core/session/listing.h"
#include "ui/common/plain_text.h"

namespace cltare {

WindowModel::WindowModel() {
  for (auto* tasks : {&lister_, &measurer_}) connect(tasks, &TaskRunner::failed, this, &WindowModel::failed);
}

void WindowModel::start_listing(Nanos timeout) {
  lister_.start([this, timeout](const Task& task) {
    task.post([this, listing = list_devices(timeout, [&] { return task.should_stop(); })] {
      listing_ = listing;
      is_listed_ = true;
      Q_EMIT listed();
    });
  });
}

bool WindowModel::is_foreign(const std::vector<DeviceInfo>& recorded) const {
  // The id is not enough, since every machine has a device with the host device's.
  const auto facts = [](const DeviceInfo& one) {
    return std::tie(one.id, one.compute_units, one.float_lanes);
  };
  return is_listed_ && std::ranges::any_of(recorded, [&](const DeviceInfo& device) {
           return std::ranges::count(listing_.devices, facts(device), facts) == 0;
         });
}

void WindowModel::set_next_job(const JobOptions& job) {
  next_job_ = job;
  Q_EMIT next_job_changed();
}

Nanos WindowModel::time_measuring() const {
  return measuring_ == Measurement::none ? 0 : host_time() - began_;
}

QString WindowModel::obstacle_to(Measurement wanted) const {
  switch (measuring_) {
    case Measurement::none: break;
    case Measurement::job: return wanted == Measurement::job ? "" : "A job is running.";
    case Measurement::program: return "A program is running.";
    case Measurement::study: return "A study is running.";
    case Measurement::tuning: return "The kernel is being tuned.";
    case Measurement::capture: return "A program is running, for a capture.";
    case Measurement::inspection: return "A kernel is being inspected.";
  }
  return {};
}

void WindowModel::begin(Measurement measurement, const std::string& subject) {
  if (const QString obstacle = obstacle_to(measurement); !obstacle.isEmpty())
    throw Failure(ErrorCode::bad_argument, obstacle.toStdString() + " Stop it, or let it end.");
  began_ = host_time();
  subject_ = subject;
  is_program_asked_to_end_ = must_kill_program_ = false;
  if (std::exchange(measuring_, measurement) == measurement) return;
  Q_EMIT measuring_changed();
}

void WindowModel::end(Measurement measurement) {
  if (measuring_ != measurement) return;
  measuring_ = Measurement::none;
  Q_EMIT measuring_changed();
}

void WindowModel::stop() {
  measurer_.stop();
  if (!runs_program()) return;
  must_kill_program_ = std::exchange(is_program_asked_to_end_, true);
  Q_EMIT measuring_changed();
}

Shown WindowModel::page_of(const SnapshotPointer& run) const {
  std::vector<const Shown*> pages{&job_, &opened_page_};
  for (const Shown& page : own_pages_) pages.push_back(&page);
  for (const Shown* page : pages) {
    if (!page->has_results() || (page->current != run && std::ranges::count(page->dot_runs, run) == 0))
      continue;
    Shown found = *page;
    found.current = run;
    found.is_opened = true;
    if (found.first->recording.run->start != Start::cold || run->recording.run->start == Start::cold)
      found.first = run;
    return found;
  }
  return shown_alone(run);
}

void WindowModel::close_page() {
  open_page(own_pages_.empty() ? shown_alone(make_snapshot({})) : page_of(own_pages_.front().current));
}

void WindowModel::open_page(const Shown& page) {
  const Measurement kind = page.current->is_program() ? Measurement::program : Measurement::job;
  if (measuring_ == kind && kind == Measurement::program) {
    throw Failure(ErrorCode::bad_argument,
                  "A program is running. Stop it, or let it end, and open the file again.");
  }
  if (measuring_ == kind) measurer_.cancel();
  if (page.curve.points().size() > 1) opened_page_ = page;
  show_run(kind, page);
}

void WindowModel::open_study(const StudyPointer& opened) {
  const StudyKind kind = opened->study.info.kind;
  if (study(kind).progress) {
    throw Failure(ErrorCode::bad_argument,
                  "That file's study is running now. Stop it, or let it end, and open the file again.");
  }
  studies_.at(index_of(kind)) = {opened};
  Q_EMIT study_changed(kind);
}

void WindowModel::open_kernel(const InspectionPointer& opened) {
  if (measuring_ == Measurement::capture || measuring_ == Measurement::inspection) {
    throw Failure(ErrorCode::bad_argument, obstacle_to(measuring_).toStdString() +
                                               " Stop it, or let it end, and open the file again.");
  }
  kernel_ = {opened};
  Q_EMIT kernel_changed();
}

void WindowModel::end_kernel_work(Measurement measurement, const std::string& failure) {
  end(measurement);
  Q_EMIT kernel_changed();
  if (!failure.empty()) Q_EMIT kernel_failed(to_qt(failure));
}

void WindowModel::show_run(Measurement measurement, const Shown& shown) {
  const bool is_job = measurement == Measurement::job;
  const Nanos took = time_measuring();
  (is_job ? job_ : program_) = shown;
  if (is_job && !shown.is_opened) remember_page(shown);
  if (!shown.is_running) end(measurement);
  Q_EMIT is_job ? job_changed() : program_changed();
  if (shown.has_results() && !shown.is_opened) Q_EMIT run_finished(shown.current, took);
}

void WindowModel::show_live_job(const SnapshotPointer& run, bool is_superseded) {
  const Plan* plan = run->recording.job();  // Null if it failed before it began.
  // Even a superseded cold run is kept: the slider may have moved while it was still compiling.
  if (plan != nullptr && plan->cold && run->analysis.first) cold_run_ = run;
  if (is_superseded) return;
  Shown shown{run, run, !run->recording.outcome};
  if (plan == nullptr) {
    show_run(Measurement::job, shown);
    return;
  }
  if (plan->is_split_auto && was_stopped(run->recording) && go_back_to_page_of(*plan)) return;
  // A search can end on other cores than it began with, which was no change of the user's.
  const Shown* earlier = page_to_continue(*plan);
  if (earlier == nullptr) earlier = page_to_continue(first_plan(run->recording));
  if (earlier != nullptr) {
    shown.curve = earlier->curve;
    shown.dot_runs = earlier->dot_runs;
    if (earlier->current->recording.job()->cores != plan->cores) shown.curve.mark_other_cores();
    const Snapshot& first = *earlier->first;
    if (!plan->cold && first.recording.run->start == Start::cold && first.analysis.first)
      shown.first = earlier->first;
  }
  if (!plan->cold && cold_run_ && is_same_job(*cold_run_->recording.job(), *plan)) shown.first = cold_run_;
  shown.curve.add(run->analysed());
  shown.add_dot_run(run);
  show_run(Measurement::job, shown);
}

bool WindowModel::go_back_to_page_of(const Plan& plan) {
  const auto page = std::ranges::find_if(own_pages_, [&](const Shown& one) {
    return one.current->recording.complete() && is_same_job(*one.current->recording.job(), plan);
  });
  if (page == own_pages_.end()) return false;
  job_ = *page;
  end(Measurement::job);
  Q_EMIT job_changed();
  return true;
}

const Shown* WindowModel::page_to_continue(const Plan& plan) const {
  const auto is_its = [&](const Shown& page) {
    const Recording& recording = page.current->recording;
    return recording.job() != nullptr && is_same_job(*recording.job(), plan) &&
           !is_foreign(recording.devices);
  };
  if (is_its(job_)) return &job_;
  const auto found = std::ranges::find_if(own_pages_, is_its);
  return found != own_pages_.end() ? &*found : nullptr;
}

void WindowModel::remember_page(const Shown& page) {
  constexpr std::size_t most_pages = 16;
  const Plan* job = page.current->recording.job();
  if (!page.has_results() || job == nullptr) return;
  std::erase_if(own_pages_,
                [&](const Shown& old) { return is_same_job(*old.current->recording.job(), *job); });
  own_pages_.insert(own_pages_.begin(), page);
  if (own_pages_.size() > most_pages) own_pages_.pop_back();
}

void WindowModel::join_curve(const StudySnapshot& study) {
  const Plan* job = job_.current->recording.job();
  const auto is_of_job = [&](const auto& trial) {
    return trial->recording.job() != nullptr && is_same_job(*trial->recording.job(), *job);
  };
  if (study.result.splits.empty() || study.study.error() || job == nullptr || !job_.has_results() ||
      page_to_continue(*job) != &job_ || !std::ranges::all_of(study.study.trials, is_of_job))
    return;
  job_.curve.add_search(study.result.splits);
  job_.dot_runs.clear();
  remember_page(job_);
  Q_EMIT curve_changed();
}

void WindowModel::show_live_study(const ShownStudy& shown) {
  const StudyKind kind = shown.snapshot->study.info.kind;
  const Nanos took = time_measuring();
  studies_.at(index_of(kind)) = shown;
  if (shown.finished()) end(Measurement::study);
  Q_EMIT study_changed(kind);
  if (!shown.finished()) return;
  join_curve(*shown.snapshot);
  Q_EMIT study_finished(shown.snapshot, took);
}

}  // namespace cltare
