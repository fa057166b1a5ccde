#include "core/inspection/inspector.h"

#include <map>

#include "core/analysis/analysis.h"
#include "core/analysis/kernel_verdict.h"
#include "core/counting/count_launch.h"
#include "core/inspection/changes.h"
#include "core/inspection/device_limits.h"
#include "core/io/capture_file.h"
#include "core/io/clock.h"
#include "core/io/recording_file.h"
#include "core/workload/capture/launch_shape.h"
#include "core/workload/capture/result_check.h"

namespace cltare {
namespace {

/// How long an experiment may take, where the original took `time`. The seconds are for its compile,
/// which the original may have found in the driver's cache.
Nanos patience_for(Nanos time) {
  return 5 * time + 10 * second;
}

class Inspector {
 public:
  Inspector(const InspectionRequest& request, const std::vector<DeviceInfo>& listing, Session& session,
            const InspectionHooks& hooks)
      : request_(request), listing_(listing), session_(session), hooks_(hooks), file_(request.file) {
    JobOptions options{.transfer = "resident", .capture = request.file};
    if (request.device) options.devices = {*request.device};
    job_ = make_plan(options, listing);
    if (!request.edited_file.empty()) {
      // As a path, so that a file named "tuned" is one.
      options.kernel = std::filesystem::absolute(request.edited_file);
      edited_job_ = make_plan(options, listing);
    }
    result_ = inspection_of(file_.capture());
    result_.device = job_.shares[0].device;
  }

  Inspection run() && {
    run_original();
    if (result_.original() != nullptr && !request_.edited_file.empty()) {
      try_edit();
      // The answer to an edit should come at once.
      race_leaders(host_time() + second);
      count(result_.experiments.back());
    } else if (result_.original() != nullptr) {
      count(*result_.original());
      if (is_checked(result_)) try_changes();
      race_leaders(time_.end);
    }
    result_.was_stopped = hooks_.should_stop();
    return std::move(result_);
  }

 private:
  void run_original() {
    if (request_.original) {
      result_.experiments.emplace_back(*request_.original).finals.clear();
      return;
    }
    const Nanos begin = host_time();
    try_one({}, latest_time);
    patience_ = patience_for(host_time() - begin);
    if (result_.original() != nullptr) clear_outputs();
  }

  /// An output may hold the result already, or nearly, as in a benchmark or a solver. A kernel that does
  /// nothing would then pass. So all that the original fills again is cleared for all experiments.
  void clear_outputs() {
    const Nanos end = host_time() + time_.length() / 3;
    for (std::uint32_t memory = 0; memory < result_.launch.memories.size() && !hooks_.should_stop();
         ++memory) {
      // Only an edit can leave out one output's work and keep another's.
      if (host_time() > end && is_checked(result_) && request_.edited_file.empty()) return;
      const std::vector<std::byte> start = file_.read_after(memory, 0);
      if (std::ranges::count(start, std::byte{0}) == std::ssize(start)) continue;
      Clearing clearing = result_.original()->change.cleared;
      clearing.memories.push_back(memory);
      if (adopt_if_harmless(clearing) || unfilled_.empty()) continue;
      clearing.spared.insert(clearing.spared.end(), unfilled_.begin(), unfilled_.end());
      adopt_if_harmless(clearing);
    }
  }

  bool adopt_if_harmless(const Clearing& clearing) {
    Experiment probe{{}, {.cleared = clearing}};
    if (!measure(probe, host_time() + patience_) || probe.agreement.match != Agreement::Match::same)
      return false;
    result_.experiments[0].change = probe.change;
    return true;
  }

  /// Its time comes on top of that for the changes.
  void count(const Experiment& subject) {
    if (!result_.launch.has_source() || !subject.has_right_result()) return;
    const Nanos begin = host_time();
    const auto run = [&](const Plan& plan) {
      Experiment counting;
      if (!measure(counting, plan, host_time() + 10 * second + 10 * subject.time) && !counting.rejection)
        counting.rejection = {ErrorCode::hang, "it took too long"};
      return counting;
    };
    try {
      result_.counts =
          count_launch(file_.capture(), plan_for(subject), subject.time, run, hooks_.should_stop);
      result_.limits = find_limits(result_.device, result_.counts->total(&CountedLine::double_flops) > 0,
                                   session_, hooks_.should_stop);
    } catch (const Failure& failure) {
      result_.why_uncounted = hooks_.should_stop() ? "it was stopped" : failure.what();
    }
    const Nanos spent = host_time() - begin;
    time_ = {time_.begin + spent, time_.end + spent};
    report_progress();
  }

  void try_edit() {
    const Nanos allowed = std::max({request_.time, patience_, patience_for(result_.original()->time)});
    time_.end = host_time() + 3 * allowed;
    const auto is_wrong = [&](const LaunchChange& change) {
      return try_one({{}, change, {}, request_.edited_file}, host_time() + allowed) &&
             !result_.experiments.back().has_right_result();
    };
    // One that swaps the two dimensions needs its sizes swapped too.
    const Grid::Sides& sides = result_.launch.grid.global;
    if (is_wrong({}) && !result_.experiments.back().rejection && sides[1] > 1 && sides[0] != sides[1]) {
      const bool is_still_wrong = is_wrong({.swaps_dimensions = true});
      if (result_.experiments.size() == 3)
        result_.experiments.erase(result_.experiments.end() - (is_still_wrong ? 1 : 2));
    }
    time_.end = host_time() + request_.time;
  }

  void try_changes() {
    const auto try_devices = [&](bool are_gpus) {
      for (const DeviceInfo& device : listing_) {
        if (device.type != DeviceType::host && device != result_.device &&
            result_.launch.form != ProgramText::Form::binary && (device.type == DeviceType::gpu) == are_gpus)
          try_in_time({{}, {}, device});
      }
    };
    for (const LaunchChange& change : single_changes(result_.launch, result_.device))
      try_in_time({{}, change});
    try_devices(true);
    const auto swapped = std::ranges::find(result_.experiments, KernelFinding::Kind::swap, kind_of);
    const LaunchChange base{.swaps_dimensions =
                                swapped != result_.experiments.end() && is_promising(*swapped)};
    for (const LaunchChange& change : local_size_changes(result_.launch, result_.device, base))
      try_in_time({{}, change});
    try_together();
    try_devices(false);
  }

  [[nodiscard]] bool is_promising(const Experiment& one) const {
    return one.has_right_result() && fraction(one.time, result_.experiments[0].time) < 0.93;
  }

  /// The fastest of each kind that may beat the original.
  std::vector<Experiment*> leaders() {
    std::map<std::optional<KernelFinding::Kind>, Experiment*> best;
    for (Experiment& one : std::span(result_.experiments).subspan(1)) {
      if (!is_promising(one) && (one.edited_file.empty() || one.rejection)) continue;
      const bool is_geometry = kind_of(one) == KernelFinding::Kind::swap && one.change.local;
      Experiment*& holder = best[is_geometry ? KernelFinding::Kind::local_size : kind_of(one)];
      if (holder == nullptr || one.time < holder->time) holder = &one;
    }
    std::vector<Experiment*> all;
    all.reserve(best.size());
    for (const auto& [kind, one] : best) all.push_back(one);
    return all;
  }

  void try_together() {
    LaunchChange all;
    for (const Experiment* one : leaders()) {
      all.swaps_dimensions = all.swaps_dimensions || one->change.swaps_dimensions;
      all.optimises = all.optimises || one->change.optimises;
      if (one->change.local) all.local = one->change.local;
      if (!one->change.added_options.empty())
        all.added_options += (all.added_options.empty() ? "" : " ") + one->change.added_options;
    }
    if (all != LaunchChange{} && std::ranges::count(result_.experiments, all, &Experiment::change) == 0)
      try_in_time({{}, all});
  }

  /// Short launches go on after `enough_at` until they have had the rounds that a verdict needs.
  void race_leaders(Nanos enough_at) {
    std::vector<Experiment*> racers = leaders();
    racers.insert(racers.begin(), result_.experiments.data());
    const bool are_short = std::ranges::max(racers, {}, &Experiment::time)->time < long_launch;
    const auto lacks_rounds = [](const Experiment* one) {
      return one->finals.size() < Contender::least_rounds;
    };
    const auto deadline = [&] {
      return are_short && std::ranges::any_of(racers, lacks_rounds) ? time_.end
                                                                    : std::min(time_.end, enough_at);
    };
    run_finals(
        {racers.begin(), racers.end()}, [&] { return has_time() && host_time() < deadline(); },
        [&](std::size_t position) {
          const auto time = measure(*racers[position], deadline());
          report_progress();
          return time;
        });
    // Transfers are timed only in the first try, and the kernel's part of that time is now known better.
    for (Experiment* one : racers) {
      if (one->other_device) one->with_transfers += one->best_estimate() - one->time;
    }
  }

  [[nodiscard]] bool has_time() const { return host_time() < time_.end && !hooks_.should_stop(); }
  [[nodiscard]] Nanos next_deadline() const { return std::min(time_.end, host_time() + patience_); }

  void report_progress() {
    progress_ = std::clamp(fraction(host_time() - time_.begin, time_.length()), progress_, 1.0);
    hooks_.on_progress(progress_, result_);
  }

  /// The last third of the time is for the finals, if there is a leader.
  void try_in_time(const Experiment& experiment) {
    const bool is_late = host_time() > time_.end - time_.length() / 3 && !leaders().empty();
    if (!has_time() || is_late || !try_one(experiment, next_deadline())) ++result_.untried;
  }

  /// False if the time ran out.
  bool try_one(Experiment experiment, Nanos deadline) {
    const Nanos allowed = deadline - host_time();
    std::optional<Nanos> time = measure(experiment, deadline);
    if (time && !experiment.edited_file.empty() && !check_without_zeros(experiment, allowed)) time.reset();
    if (!time && !experiment.rejection) {
      if (!has_time()) return false;
      experiment.rejection = {
          ErrorCode::hang,
          "It was stopped, since it took over five times as long as the original. It may loop for ever."};
    }
    experiment.time = time.value_or(0);
    result_.experiments.push_back(std::move(experiment));
    report_progress();
    return true;
  }

  /// Zeros hide an edit that adds to an output, or leaves out the zeros that belong in it. So it runs on the
  /// captured bytes too. A first launch's may be zeros as well, so each output also begins once with its
  /// result. False if the edit gave no result.
  bool check_without_zeros(Experiment& edit, Nanos allowed) {
    Clearing start{result_.experiments[0].change.cleared.memories};
    if (start.memories.empty() || !edit.has_right_result()) return true;
    // With all of them spared, they still count as outputs, which may differ by rounding.
    for (const std::uint32_t memory : start.memories)
      start.spared.push_back({memory, 0, result_.launch.memories[memory].bytes});
    const auto run_once = [&](Experiment& one) {
      Plan plan = plan_for(one);
      plan.change.cleared = start;
      plan.repeat = 0;
      return measure(one, plan, host_time() + allowed).has_value();
    };
    if (!run_once(edit)) return false;
    for (const std::uint32_t memory : start.memories) {
      if (!edit.has_right_result()) break;
      if (!result_.launch.memories[memory].was_changed) continue;
      start.refilled = memory;
      Experiment again = edit;
      const bool has_ended = run_once(again);
      if (has_ended && again.has_right_result()) continue;
      // The original may need zeros there too, as a histogram does.
      if (Experiment original; !run_once(original) || !original.has_right_result()) continue;
      edit = again;
      if (!has_ended) return false;
      edit.agreement.difference +=
          ", if " + result_.launch.memories[memory].name + " still holds an earlier launch's result";
    }
    return !hooks_.should_stop();
  }

  [[nodiscard]] Plan plan_for(const Experiment& experiment) const {
    const Plan& job = experiment.edited_file.empty() ? job_ : edited_job_;
    Plan plan = with_change(alone(job, experiment.other_device.value_or(result_.device)), experiment.change);
    plan.is_experiment = true;
    plan.checks_profiling_cost = false;
    const bool is_original = result_.experiments.empty();
    if (!is_original && plan.change.cleared.memories.empty())
      plan.change.cleared = result_.experiments[0].change.cleared;
    const Nanos known = is_original ? result_.launch.time : result_.experiments[0].time;
    // More runs give a lower time, so a quick change gets no more of them than the original.
    const Nanos time = std::max<Nanos>({experiment.time, known, 1});
    // Restoring much memory takes a while too.
    const auto restoring = static_cast<Nanos>(result_.launch.bytes() / 8);
    const bool is_short = time < long_launch;
    const bool times_transfers = experiment.other_device && experiment.time == 0;
    plan.repeat = static_cast<std::uint32_t>(std::clamp<Nanos>(
        60 * millisecond / (time + restoring), is_short || is_original || times_transfers ? 1 : 0, 25));
    if ((is_original && is_short) || time < millisecond) plan.repeat = std::max(plan.repeat, 5U);
    if (times_transfers) plan.transfer = Transfer::pageable;
    return plan;
  }

  /// None if it was rejected, or had not ended by the `deadline`.
  std::optional<Nanos> measure(Experiment& experiment, Nanos deadline) {
    return measure(experiment, plan_for(experiment), deadline);
  }

  std::optional<Nanos> measure(Experiment& experiment, const Plan& plan, Nanos deadline) {
    experiment.rejection = refusal_of(plan, listing_);
    if (experiment.rejection) return std::nullopt;
    Session& session =
        experiment.other_device
            ? others_.try_emplace(experiment.other_device->id, Session::Logging::quiet).first->second
            : session_;
    const Recording recording =
        session.record(plan, [&] { return hooks_.should_stop() || host_time() >= deadline; });
    const Outcome outcome = recording.outcome.value_or(Outcome{});
    unfilled_ = outcome.unfilled;
    if (const Error* error = recording.error()) {
      if (error->code != ErrorCode::interrupted) experiment.rejection = *error;
      return std::nullopt;
    }
    // A race can show in any run, so the worst result stands.
    add_agreement(experiment.agreement, outcome.agreement.value_or(Agreement{}));
    const Analysis analysis = analyse(recording);
    const Budget first = analysis.first.value_or(Budgets{}).overall;
    const Budget later = analysis.steady ? analysis.steady->budgets.overall : first;
    if (plan.transfer == Transfer::pageable) experiment.with_transfers = later.wall();
    // Other work only ever adds time, and there may be just one later run.
    Nanos time = std::min(first[Category::compute], later[Category::compute]);
    // A GPU's runs are all alike, but for those before which it dozed off.
    for (const Region& region : analysis.regions) {
      if (region.phase == Phase::iteration && !plan.shares[0].device.is_processor())
        time = std::min(time, budgets_of(analysis.activities, region).overall[Category::compute]);
    }
    return std::max<Nanos>(time, 1);
  }

  const InspectionRequest& request_;
  const std::vector<DeviceInfo>& listing_;
  Session& session_;
  const InspectionHooks& hooks_;
  const CaptureFile file_;
  std::map<std::string, Session> others_;  ///< By device id.
  Plan job_;
  Plan edited_job_;
  Inspection result_;
  Interval time_{host_time(), host_time() + request_.time};
  double progress_ = 0;
  Nanos patience_ = 0;                ///< For one experiment.
  std::vector<MemorySpan> unfilled_;  ///< By the latest run.
};

}  // namespace

Inspection inspect(const InspectionRequest& request, const std::vector<DeviceInfo>& listing, Session& session,
                   const InspectionHooks& hooks) {
  return Inspector(request, listing, session, hooks).run();
}

}  // namespace cltare
