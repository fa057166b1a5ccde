#include "core/study/bench.h"

#include <algorithm>
#include <numeric>

#include "core/model/statistics.h"
#include "core/tuning/store.h"

namespace cltare {
namespace {

/// Past this, a noisy point gains little, and the file keeps growing.
constexpr int most_rounds = 25;

/// Points of the same size are compared with each other.
auto size_of(const EngineTask& task) {
  const auto* plan = std::get_if<Plan>(&task);
  return plan != nullptr ? std::tuple(plan->shape, plan->batch, std::uint64_t{0})
                         : std::tuple(Shape{}, std::int64_t{0}, std::get<Probe>(task).bytes);
}

void make_warm(EngineTask& task) {
  std::visit([](auto& one) { one.cold = false; }, task);
}

/// Many short runs tell more than a few long ones. `time` is an iteration's, if it is known.
void choose_iterations(Plan& plan, std::uint32_t most, std::optional<Nanos> time) {
  constexpr Nanos worth_a_run = 50 * millisecond;
  constexpr Nanos least = 3;
  const Nanos wanted = time ? std::max(worth_a_run / std::max<Nanos>(*time, 1), least) : least;
  plan.repeat = static_cast<std::uint32_t>(std::clamp<Nanos>(wanted, 1, std::max(most, 1U)));
  // Profiling adds some tens of microseconds, which would move a break-even size.
  plan.checks_profiling_cost = !time || *time < 10 * millisecond;
}

/// A first run also compiles, or touches a probe's memory, which a later one won't.
Nanos cost_of_repeating(const Trial& trial, Nanos took) {
  if (!trial.walls.empty()) return took - trial.first[Category::compile] - trial.first[Category::startup];
  Nanos timed = 0;
  for (const Timings& timings : trial.recording.timings)
    timed += std::reduce(timings.by_clock.begin(), timings.by_clock.end());
  return timed;
}

bool is_tight(const std::vector<std::shared_ptr<const Trial>>& trials) {
  std::map<std::string, std::vector<std::vector<Nanos>>> runs;
  for (const auto& trial : trials) {
    if (!trial->walls.empty()) runs[""].push_back(trial->walls);
    for (const Timings& timings : trial->recording.timings) {
      if (!timings.by_clock.empty()) runs[timings.operation].push_back(timings.by_clock);
    }
  }
  return std::ranges::all_of(runs, [](const auto& one) { return estimate_of(one.second).is_tight(); });
}

}  // namespace

Bench::Bench(Study& study, const std::vector<DeviceInfo>& listing, const StudyHooks& hooks)
    : study_(study), listing_(listing), hooks_(hooks) {}

std::uint64_t Bench::host_memory() const {
  const DeviceInfo* host = first_of_type(listing_, DeviceType::host);
  return host != nullptr ? host->memory_bytes : UINT64_MAX;
}

Probe Bench::probe_of(Probe::Kind kind, const DeviceInfo& device) const {
  return {.kind = kind, .device = device, .cores = info().job.cores, .timeout = info().job.timeout};
}

std::optional<Nanos> Bench::measure(EngineTask task) {
  const std::string engine = devices_of(task).front().id;
  if (failed_.contains(engine)) return std::nullopt;
  if (const auto refusal = refusal_of(task, listing_)) {
    add(Recording({.run = RunInfo{subject_of(task), Start::warm, info().version, info().unix_time},
                   .outcome = Outcome{.error = refusal}}));
    return std::nullopt;
  }
  if (auto* plan = std::get_if<Plan>(&task)) {
    apply_tuning(*plan);
    choose_iterations(*plan, info().job.repeat, std::nullopt);
  }
  if (!sessions_.try_emplace(engine, Session::Logging::quiet).second) make_warm(task);
  auto group =
      std::ranges::find(groups_, size_of(task), [](const Group& one) { return size_of(one.front().task); });
  if (group == groups_.end()) group = groups_.emplace(group);
  return run(group->emplace_back(Entry{std::move(task), engine}));
}

bool Bench::wants_another_turn(const Group& group) const {
  Nanos cost = 0;
  bool is_settled = true;
  for (const Entry& entry : group) {
    if (failed_.contains(entry.engine)) continue;
    cost += entry.next_cost;
    is_settled = is_settled && is_tight(entry.trials);
  }
  // Once they have an interval, the few costly groups would otherwise take the time that many cheap ones
  // need.
  const bool is_costly = groups_.size() > 1 && cost > info().time_allowed / 100;
  if (is_costly && round_ > static_cast<int>(least_runs) && round_ % 4 != 0) return false;
  return !is_settled && elapsed() + cost < info().time_allowed;
}

void Bench::repeat() {
  for (round_ = 2; round_ <= most_rounds; ++round_) {
    for (Group& group : groups_) {
      if (!wants_another_turn(group)) continue;
      // So that no point always follows the same one, and a drift doesn't favour either end.
      std::ranges::reverse(group);
      for (Entry& entry : group) {
        if (!failed_.contains(entry.engine)) run(entry);
      }
    }
  }
}

std::optional<Nanos> Bench::run(Entry& entry) {
  if (hooks_.should_stop()) throw Failure(stopped_study());
  report_progress();
  const Nanos begin = elapsed();
  Recording recording = sessions_.at(entry.engine).record(entry.task, hooks_.should_stop);
  if (recording.error() != nullptr && recording.error()->code == ErrorCode::interrupted)
    throw Failure(stopped_study());
  const bool is_good = recording.complete();
  const Nanos took = elapsed() - begin;
  add(std::move(recording));
  if (!is_good) {
    failed_.insert(entry.engine);
    return std::nullopt;
  }

  const Trial& trial = *entry.trials.emplace_back(study_.trials.back());
  const Nanos time = spread_of(trial.walls).median;
  entry.next_cost = cost_of_repeating(trial, took);
  make_warm(entry.task);
  if (auto* plan = std::get_if<Plan>(&entry.task)) choose_iterations(*plan, info().job.repeat, time);
  return time;
}

void Bench::add(Recording recording) {
  study_.trials.push_back(std::make_shared<Trial>(make_trial(std::move(recording))));
  hooks_.on_trial(study_);
}

void Bench::report_progress() const {
  const double share_of_time = fraction(elapsed(), info().time_allowed);
  hooks_.on_progress({std::min(std::max(share_of_time, (round_ - 1.0) / most_rounds), 1.0), round_});
}

}  // namespace cltare
