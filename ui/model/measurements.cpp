// How the model runs each kind of measurement. Their tasks reach the model's state only through posts, and
// each ends with a final post, however it fails.
#include <QDeadlineTimer>
#include <QSemaphore>
#include <QStringDecoder>
#include <QTimer>
#include <csignal>

#include "core/io/capture_file.h"
#include "core/io/growing_file.h"
#include "core/io/recording_file.h"
#include "core/model/text.h"
#include "core/model/user_folders.h"
#include "core/report/tuning_report.h"
#include "core/system/scratch_folder.h"
#include "core/tracing/user_process.h"
#include "core/workload/description.h"
#include "ui/common/plain_text.h"
#include "ui/model/kept_runs.h"
#include "ui/model/window_model.h"

namespace cltare {
namespace {

using SnapshotSink = std::function<void(const SnapshotPointer&)>;

/// Says when a live view may be brought up to date. Analysing and painting use the cores that a CPU device is
/// measured on, so they get a small share.
class UpdatePace {
 public:
  [[nodiscard]] bool is_due() const { return Clock::now() >= next_; }

  SnapshotPointer take_snapshot(const Recording& recording) {
    const Clock::time_point begin = Clock::now();
    SnapshotPointer snapshot = make_snapshot(recording);
    next_ = begin + std::max<Clock::duration>(least_pause, 10 * (Clock::now() - begin));
    return snapshot;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds least_pause{140};

  Clock::time_point next_ = Clock::now() + least_pause;
};

SnapshotPointer failed_run(const std::exception& error) {
  return make_snapshot(Recording({.outcome = Outcome{.error = error_of(error)}}));
}

SnapshotPointer unstarted_job(const Plan& plan, const std::optional<Outcome>& outcome = {}) {
  return make_snapshot(
      Recording({.run = RunInfo{plan, plan.cold ? Start::cold : Start::warm}, .outcome = outcome}));
}

void follow_job(Session& session, const Plan& plan, const Task& task, const SnapshotSink& publish) {
  if (task.should_stop()) {
    publish(unstarted_job(plan, Outcome{.error = stopped_run()}));
    return;
  }
  Recording recording;
  UpdatePace pace;
  const auto take_batch = [&](const Batch& batch) {
    recording.append(batch);
    const bool is_due = batch.outcome ? !task.is_dropped() : !task.is_superseded() && pace.is_due();
    if (is_due) publish(pace.take_snapshot(recording));
  };
  session.run(plan, take_batch, [&] {
    if (task.should_stop()) return Interruption::stop;
    // A cold run gets to its first result however long that takes, since its bar is to stay.
    const bool owes_first_result =
        plan.cold && std::ranges::find(recording.marks, Phase::verify, &Mark::phase) == recording.marks.end();
    return task.is_superseded() && !owes_first_result ? Interruption::superseded : Interruption::none;
  });
}

/// Returns the whole recording, which also grows in `file`.
Recording follow_program(const Launch& launch, TracingHooks hooks, GrowingFile& file,
                         const SnapshotSink& publish) {
  Recording recording;
  UpdatePace pace;
  std::exception_ptr failure;
  bool is_live = true;
  const auto take_batch = [&](const Batch& batch, bool is_newest) {
    try {
      if (!failure) recording.append(batch);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    try {
      if (is_live && !failure && is_newest && !recording.outcome && pace.is_due())
        publish(pace.take_snapshot(recording));
    } catch (const std::exception&) {
      is_live = false;  // The recording goes on, and is analysed once more at its end.
    }
  };
  TaskRunner analyser;  // Analysing a large trace must hold up neither the program's output nor a stop.
  hooks.on_batch = [&](const Batch& batch) {
    file.add(batch);
    auto work = [&, copy = batch](const Task& step) { take_batch(copy, !step.is_superseded()); };
    analyser.start(std::move(work), TaskRunner::IfSuperseded::keep);
  };
  trace_program(launch, hooks);
  analyser.wait();
  if (failure) std::rethrow_exception(failure);
  return recording;
}

GrowingFile open_trace_file(const Launch& launch) {
  const std::filesystem::path program =
      find_program(launch.program.arguments.at(0), launch.program.folder, launch.environment);
  // Without a home that can be written, there is still the temporary folder.
  const std::filesystem::path folder = make_runs_folder();
  return GrowingFile::named_after(kept_stem(program.filename()),
                                  folder.empty() ? std::filesystem::temp_directory_path() : folder);
}

}  // namespace

void WindowModel::start_job(Plan plan) {
  begin(Measurement::job, describe_job(plan));
  if (const Shown* page = plan.is_split_auto ? page_to_continue(plan) : nullptr)
    plan.standing_splits = page->curve.standing_splits();
  has_started_cold_ = has_started_cold_ || plan.cold;
  const auto work = [this, plan](const Task& task) {
    const auto publish = [&](const SnapshotPointer& run) {
      task.post([this, run, task] { show_live_job(run, task.is_superseded()); });
    };
    try {
      follow_job(session_, plan, task, publish);
    } catch (const std::exception& error) {
      publish(failed_run(error));
    }
  };
  using enum TaskRunner::IfSuperseded;
  // A cold run goes ahead though superseded: the plans after it count on the engine that it starts.
  measurer_.start(work, plan.cold ? keep : drop);
  // It counts as running at once, though the run before it may take a while to end.
  show_live_job(unstarted_job(plan), false);
}

/// A stop asks the program to end, and only a second one kills it.
TracingHooks WindowModel::hooks_for_program(const Task& task) {
  const auto next_signal = [this, task, has_asked = std::make_shared<bool>()] {
    if (must_kill_program_ || task.is_superseded()) return SIGKILL;
    return task.should_stop() && !std::exchange(*has_asked, true) ? SIGTERM : 0;
  };
  // A character can be cut in two.
  const auto pass_on = [this, task, decoder = std::make_shared<QStringDecoder>(QStringDecoder::Utf8)](
                           const std::string& bytes) {
    const std::string text = QString((*decoder)(QByteArrayView(bytes))).toStdString();
    const QString output = to_qt(replaced(replaced(text, "\r\n", "\n"), "\r", "\n"));
    task.post([this, output] { Q_EMIT program_wrote(output); });
  };
  return {.next_signal = next_signal, .on_output = pass_on};
}

void WindowModel::start_program(const Launch& launch) {
  begin(Measurement::program, format_command_line(launch.program));
  program_file_.clear();
  show_run(Measurement::program, {.is_running = true});
  measurer_.start([this, launch](const Task& task) {
    const auto publish = [&](const SnapshotPointer& run) {
      task.post([this, run] { show_run(Measurement::program, {run, run, !run->recording.outcome}); });
    };
    std::optional<GrowingFile> file;
    SnapshotPointer run;
    try {
      file = open_trace_file(launch);
      run = make_snapshot(follow_program(launch, hooks_for_program(task), *file, publish));
    } catch (const std::exception& error) {
      run = failed_run(error);
    }
    if (file && !file->has_calls()) file->discard();
    if (file && file->has_calls())
      task.post([this, path = file->file().working_path()] { program_file_ = path; });
    publish(run);
    if (file && file->error())
      task.post([this, message = to_qt(file->error()->message)] { Q_EMIT failed(message); });
  });
}

void WindowModel::start_capture(const CaptureRequest& request) {
  begin(Measurement::capture, "a capture of " + printable(request.kernel));
  kernel_ = {};
  Q_EMIT kernel_changed();
  measurer_.start([this, request](const Task& task) {
    try {
      const std::filesystem::path folder = cache_folder().empty() ? std::filesystem::temp_directory_path()
                                                                  : make_folder(cache_folder() / "captures");
      OutputFile file(folder / capture_file_name(request.kernel), {file_kinds::capture, true});
      capture_launch(request, file, hooks_for_program(task));
      const auto captured =
          std::make_shared<const Inspection>(inspection_of(CaptureFile(file.path()).capture()));
      task.post([this, captured, task] {
        kernel_ = {captured};
        end_kernel_work(Measurement::capture, "");
        if (!task.should_stop()) start_inspection({captured->launch.path});
      });
    } catch (const std::exception& error) {
      task.post(
          [this, failure = error_of(error).message] { end_kernel_work(Measurement::capture, failure); });
    }
  });
}

void WindowModel::start_inspection(const InspectionRequest& request) {
  begin(Measurement::inspection, "an inspection");
  kernel_.progress = 0;
  kernel_.edit.reset();
  Q_EMIT kernel_changed();
  measurer_.start([this, request, devices = listing_.devices](const Task& task) {
    const auto publish = [&](double share, const Inspection& so_far) {
      task.post([this, share, is_edit = !request.edited_file.empty(),
                 shown = std::make_shared<const Inspection>(so_far)] {
        (is_edit ? kernel_.edit : kernel_.inspection) = shown;
        kernel_.progress = share;
        Q_EMIT kernel_changed();
      });
    };
    std::string failure;
    try {
      publish(1, inspect(request, devices, session_, {publish, [&] { return task.should_stop(); }}));
    } catch (const std::exception& error) {
      failure = error_of(error).message;
    }
    task.post([this, failure] { end_kernel_work(Measurement::inspection, failure); });
  });
}

void WindowModel::start_study(const StudyInfo& info) {
  begin(Measurement::study, "the " + std::string(word(info.kind)) + " study");
  show_live_study({make_study_snapshot({info}), StudyProgress{}});
  measurer_.start([this, info, devices = listing_.devices](const Task& task) {
    Study so_far{info};
    QDeadlineTimer next_update;
    const auto keep_trial = [&](const Study& study) { so_far.trials.push_back(study.trials.back()); };
    const auto publish = [&](const StudyProgress& progress) {
      if (!next_update.hasExpired()) return;
      const auto painted = std::make_shared<QSemaphore>();
      task.post([this, painted, shown = ShownStudy{make_study_snapshot(so_far), progress}] {
        show_live_study(shown);
        QTimer::singleShot(10, this, [painted] { painted->release(); });
      });
      // Painting takes a core, so the next point waits for it. Not for ever, since the window may be closing.
      std::ignore = painted->tryAcquire(1, 250);
      next_update.setRemainingTime(400);
    };
    StudyPointer last;
    try {
      last = make_study_snapshot(
          run_study(info, devices, {keep_trial, publish, [&] { return task.should_stop(); }}));
    } catch (const std::exception& error) {
      so_far.outcome = Outcome{.error = error_of(error)};
      last = std::make_shared<const StudySnapshot>(StudySnapshot{so_far, {error_of(error).message}});
    }
    task.post([this, last] { show_live_study({last}); });
  });
}

void WindowModel::start_tuning(const std::vector<Plan>& jobs, Nanos time) {
  begin(Measurement::tuning, "tuning");
  measurer_.start([this, jobs, time](const Task& task) {
    const auto publish = [&](double share, const DeviceTuning& so_far) {
      task.post([this, share, text = to_qt(describe_progress(so_far) + ".")] {
        Q_EMIT tuning_progressed(share, text);
      });
    };
    std::vector<std::string> results;
    try {
      for (const DeviceTuning& one : tune(jobs, time, {publish, [&] { return task.should_stop(); }}))
        results.push_back(describe_tuning(one));
    } catch (const std::exception& error) {
      results.emplace_back(error.what());
    }
    task.post([this, text = to_qt(join(results, "\n\n"))] {
      end(Measurement::tuning);
      Q_EMIT tuning_progressed(1, text);
    });
  });
}

}  // namespace cltare
