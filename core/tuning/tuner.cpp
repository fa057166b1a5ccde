#include "core/tuning/tuner.h"

#include <algorithm>

#include "core/analysis/analysis.h"
#include "core/io/clock.h"
#include "core/session/session.h"
#include "core/tuning/candidates.h"
#include "core/tuning/store.h"
#include "core/workload/gemm/size_class.h"
#include "core/workload/gemm/tilings.h"
#include "core/workload/workload.h"

namespace cltare {
namespace {

/// A launcher takes a smaller group where the built kernel's own limit demands it.
bool ran_as_asked(const Recording& recording, const Tiling& tiling) {
  const auto items = static_cast<std::uint64_t>(group_items(tiling, recording.devices[0]));
  return std::ranges::any_of(recording.work_sizes,
                             [&](const WorkSize& size) { return size.local.at(0) == items; });
}

class Tuner {
 public:
  Tuner(DeviceTuning& result, Interval own_time, Interval all_time, const TuningHooks& hooks)
      : result_(result), own_time_(own_time), all_time_(all_time), hooks_(hooks) {}

  void run() {
    try_in_turn();
    const std::vector<Candidate*> leaders = choose_leaders();
    if (leaders.empty()) {
      Error error = result_.tried.front().rejection.value_or(Error{});
      error.message = "No tiling worked. The first failed so: " + error.message;
      throw Failure(error);
    }
    run_finals(
        {leaders.begin(), leaders.end()}, [&] { return host_time() < own_time_.end; },
        [&](std::size_t position) { return measure(*leaders[position], own_time_.end); });
    const Candidate* winner = nullptr;
    for (const Candidate* one : leaders) {
      if (!one->rejection && (winner == nullptr || one->beats(*winner))) winner = one;
    }
    if (winner == nullptr) throw Failure(leaders[0]->rejection.value_or(Error{}));
    result_.winner = winner - result_.tried.data();
    result_.file = remember_tuning(result_.job, winner->tiling);
  }

 private:
  void try_in_turn() {
    std::vector<Tiling> tilings = tilings_to_try(result_.job, result_.device());
    if (const auto& earlier_winner = result_.job.shares[0].tiling) {
      std::erase(tilings, *earlier_winner);
      tilings.insert(tilings.begin(), *earlier_winner);
    }
    const Nanos end = own_time_.begin + own_time_.length() / 3 * 2;
    result_.untried = tilings.size();
    for (const Tiling& tiling : tilings) {
      const Nanos begin = host_time();
      const bool is_first = result_.tried.empty();
      if (!is_first && begin >= end) break;
      Candidate candidate{{}, tiling};
      const auto time =
          measure(candidate, is_first ? latest_time : std::min(own_time_.end, begin + patience_));
      if (is_first) patience_ = 10 * (host_time() - begin) + 10 * second;
      if (!time && !candidate.rejection) {
        if (host_time() >= own_time_.end) break;
        candidate.rejection = {ErrorCode::hang, "It took over ten times as long as the first."};
      }
      candidate.time = time.value_or(0);
      result_.tried.push_back(std::move(candidate));
      --result_.untried;
    }
  }

  /// The earliest that worked, which the others must beat, and the three fastest of the rest.
  std::vector<Candidate*> choose_leaders() {
    std::vector<Candidate*> leaders;
    for (Candidate& one : result_.tried) {
      if (!one.rejection) leaders.push_back(&one);
    }
    if (leaders.empty()) return leaders;
    std::ranges::sort(leaders.begin() + 1, leaders.end(), {}, &Candidate::time);
    leaders.resize(std::min<std::size_t>(leaders.size(), 4));
    return leaders;
  }

  /// None if it was rejected, or had not ended by the `deadline`.
  std::optional<Nanos> measure(Candidate& candidate, Nanos deadline) {
    hooks_.on_progress(std::min(fraction(host_time() - all_time_.begin, all_time_.length()), 1.0), result_);
    Plan plan = result_.job;
    plan.shares[0].tiling = candidate.tiling;
    plan.repeat = repeat_;
    const Recording recording =
        session_.record(plan, [&] { return hooks_.should_stop() || host_time() >= deadline; });
    if (hooks_.should_stop())
      throw Failure(ErrorCode::interrupted,
                    "Tuning was stopped, so nothing is remembered for " + label(result_.device()) + ".");
    if (const Error* error = recording.error()) {
      if (error->code != ErrorCode::interrupted) candidate.rejection = *error;
      return std::nullopt;
    }
    const auto steady = analyse(recording).steady;
    if (!steady || !ran_as_asked(recording, candidate.tiling)) {
      candidate.rejection = {ErrorCode::driver_error,
                             "The driver's compiler can't build it with so large a work-group."};
      return std::nullopt;
    }
    const Nanos time = std::max<Nanos>(steady->budgets.overall[Category::compute], 1);
    repeat_ = static_cast<std::uint32_t>(std::clamp<Nanos>(60 * millisecond / time, 1, 25));
    return time;
  }

  DeviceTuning& result_;
  Interval own_time_;
  Interval all_time_;
  const TuningHooks& hooks_;
  Session session_{Session::Logging::quiet};
  std::uint32_t repeat_ = 1;
  Nanos patience_ = 0;  ///< For one candidate.
};

}  // namespace

std::vector<Plan> plan_tuning(const JobOptions& options, const std::vector<DeviceInfo>& listing) {
  Plan job = job_of(options);
  job.beside_tuned = false;
  if (!is_tunable(job)) {
    throw Failure(ErrorCode::bad_argument,
                  "Only the gemm workload with the tuned kernel has parameters to tune, and in a batch only "
                  "matrices of over 32 columns.");
  }
  job = launched_job(job);
  job.transfer = Transfer::resident;
  job.checks_profiling_cost = job.cold = false;

  std::vector<Plan> jobs;
  for (const DeviceInfo& device : choose_devices(options, listing)) {
    if (device.type == DeviceType::host) continue;
    apply_tuning(jobs.emplace_back(alone(job, device)));
    check_plan(jobs.back(), listing);
  }
  if (jobs.empty()) {
    throw Failure(ErrorCode::bad_argument,
                  "The plain CPU runs OpenBLAS, which has nothing to tune, so choose an OpenCL device.");
  }
  prepare_tuning_folder();
  return jobs;
}

std::vector<DeviceTuning> tune(const std::vector<Plan>& jobs, Nanos time, const TuningHooks& hooks) {
  const Interval all_time{host_time(), host_time() + time};
  std::vector<DeviceTuning> results;
  for (const Plan& job : jobs) {
    const Nanos now = host_time();
    const Nanos own = std::max<Nanos>(all_time.end - now, 0) / (std::ssize(jobs) - std::ssize(results));
    DeviceTuning& result = results.emplace_back(DeviceTuning{job, size_class(job, job.shares[0])});
    try {
      Tuner(result, {now, now + own}, all_time, hooks).run();
    } catch (const Failure& failure) {
      result.error = failure.error();
      if (failure.error().code == ErrorCode::interrupted) break;
    }
  }
  return results;
}

const Error* first_error(const std::vector<DeviceTuning>& tunings) {
  for (const DeviceTuning& tuning : tunings) {
    if (tuning.error) return &*tuning.error;
  }
  return nullptr;
}

}  // namespace cltare
