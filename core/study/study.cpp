#include "core/study/study.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/analysis/analysis.h"

namespace cltare {
namespace {

bool is_good(const Trial& trial) {
  const Plan& plan = trial.trace.plan();
  const bool has_samples =
      plan.probe.kind == Probe::Kind::none ? !trial.walls.empty() : !trial.trace.timings.empty();
  return trial.trace.complete() && !plan.shares.empty() && has_samples;
}

/// All that a study varies from point to point.
auto point_key(const Plan& plan) {
  const Share& first = plan.shares.front();
  return std::tuple(first.device.id, first.rows, plan.shape.m, plan.batch, plan.transfer, plan.cores,
                    plan.probe.bytes);
}

}  // namespace

Trial make_trial(Trace trace) {
  const Analysis analysis = analyse(trace);
  Trial trial{std::move(trace)};
  if (!analysis.first || !analysis.steady) return trial;
  const bool has_unprofiled =
      analysis.unprofiled && analysis.unprofiled->walls.size() == analysis.steady->walls.size();
  trial.walls = has_unprofiled ? analysis.unprofiled->walls : analysis.steady->walls;
  trial.first = analysis.first->overall;
  trial.steady = analysis.steady->window.overall;
  return trial;
}

std::vector<Error> Study::failures() const {
  std::vector<Error> errors;
  for (const auto& trial : trials) {
    if (trial->trace.error() == nullptr) continue;
    Error error = *trial->trace.error();
    const std::vector<Share>& shares = trial->trace.plan().shares;
    if (error.device.empty() && shares.size() == 1) error.device = shares[0].device.id;
    const auto is_repeat = [&](const Error& earlier) {
      return earlier.device == error.device && earlier.code == error.code;
    };
    if (std::ranges::none_of(errors, is_repeat)) errors.push_back(std::move(error));
  }
  return errors;
}

std::optional<Error> Study::error() const {
  if (outcome && outcome->error) return outcome->error;
  const std::vector<Error> errors = failures();
  for (const Error& one : errors) {
    if (one.code != ErrorCode::bad_argument) return one;
  }
  const bool has_any = std::ranges::any_of(trials, [](const auto& trial) { return is_good(*trial); });
  return has_any || errors.empty() ? std::nullopt : std::optional(errors.front());
}

Study make_study(StudyRecords records) {
  Study study{std::move(records.info), {}, records.outcome};
  for (Trace& run : records.runs) study.trials.push_back(std::make_shared<Trial>(make_trial(std::move(run))));
  return study;
}

Estimate Measured::time_of(std::string_view operation, std::vector<Nanos> Timings::* clock) const {
  std::vector<std::vector<Nanos>> runs;
  for (const Trial* trial : trials) {
    for (const Timings& timings : trial->trace.timings) {
      if (timings.operation == operation) runs.push_back(timings.*clock);
    }
  }
  return estimate_of(runs);
}

std::vector<Measured> measured_of(const Study& study) {
  const std::vector<Error> failures = study.failures();
  const auto is_discredited = [&](const Plan& plan) {
    return std::ranges::any_of(failures, [&](const Error& error) {
      const auto is_its = [&](const Share& share) {
        return share.rows > 0 && share.device.id == error.device;
      };
      const bool is_fatal = error.code == ErrorCode::wrong_result || study.info.kind == StudyKind::devices;
      return is_fatal && std::ranges::any_of(plan.shares, is_its);
    });
  };
  std::map<decltype(point_key({})), std::size_t> positions;
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t index = 0; index < study.trials.size(); ++index) {
    if (!is_good(*study.trials[index]) || is_discredited(study.trials[index]->trace.plan())) continue;
    const auto [entry, is_new] =
        positions.emplace(point_key(study.trials[index]->trace.plan()), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(index);
  }
  std::vector<Measured> all;
  for (const std::vector<std::size_t>& group : groups) {
    Measured& one = all.emplace_back(Measured{&study.trials[group.front()]->trace.plan()});
    std::vector<std::vector<Nanos>> runs;
    for (const std::size_t index : group) {
      one.trials.push_back(study.trials[index].get());
      runs.push_back(study.trials[index]->walls);
    }
    one.time = estimate_of(runs);
    one.earliest = group.front();
    for (std::size_t run = 0; run < runs.size(); ++run) {
      if (spread_of(runs[run]).median == one.time.median) one.typical = group[run];
    }
  }
  return all;
}

}  // namespace cltare
