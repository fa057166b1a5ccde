#include "core/study/study.h"

#include <algorithm>
#include <map>

#include "core/analysis/analysis.h"

namespace cltare {
namespace {

bool is_good(const Trial& trial, StudyKind kind) {
  const Recording& run = trial.recording;
  const bool has_samples = runs_jobs(kind) ? run.job() != nullptr && !trial.walls.empty()
                                           : run.probe() != nullptr && !run.timings.empty();
  return run.complete() && !run.devices.empty() && has_samples;
}

/// All that a study varies from point to point.
using PointKey = std::pair<std::string, std::vector<std::int64_t>>;

PointKey point_key(const Recording& run) {
  if (const Probe* probe = run.probe()) return {probe->device.id, {static_cast<std::int64_t>(probe->bytes)}};
  const Plan& plan = *run.job();
  return {
      run.devices[0].id,
      {plan.shares[0].rows, plan.shape.m, plan.batch, static_cast<std::int64_t>(plan.transfer), plan.cores}};
}

}  // namespace

Trial make_trial(Recording recording) {
  const Analysis analysis = analyse(recording);
  Trial trial{std::move(recording)};
  if (!analysis.first || !analysis.steady) return trial;
  const bool has_unprofiled =
      analysis.unprofiled && analysis.unprofiled->walls.size() == analysis.steady->walls.size();
  trial.walls = has_unprofiled ? analysis.unprofiled->walls : analysis.steady->walls;
  trial.first = analysis.first->overall;
  trial.steady = analysis.steady->budgets.overall;
  return trial;
}

std::vector<Error> Study::failures() const {
  std::vector<Error> errors;
  for (const auto& trial : trials) {
    if (trial->recording.error() == nullptr) continue;
    Error error = *trial->recording.error();
    const std::vector<DeviceInfo>& devices = trial->recording.devices;
    if (error.device.empty() && devices.size() == 1) error.device = devices[0].id;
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
  const bool has_any =
      std::ranges::any_of(trials, [&](const auto& trial) { return is_good(*trial, info.kind); });
  return has_any || errors.empty() ? std::nullopt : std::optional(errors.front());
}

Study make_study(StudyRecords records) {
  Study study{std::move(records.info), {}, records.outcome};
  for (Recording& run : records.runs)
    study.trials.push_back(std::make_shared<Trial>(make_trial(std::move(run))));
  return study;
}

Estimate Measured::time_of(std::string_view operation, std::vector<Nanos> Timings::* clock) const {
  std::vector<std::vector<Nanos>> runs;
  for (const Trial* trial : trials) {
    for (const Timings& timings : trial->recording.timings) {
      if (timings.operation == operation) runs.push_back(timings.*clock);
    }
  }
  return estimate_of(runs);
}

std::vector<Measured> measured_of(const Study& study) {
  const std::vector<Error> failures = study.failures();
  const auto is_discredited = [&](const Recording& run) {
    return std::ranges::any_of(failures, [&](const Error& error) {
      const auto is_its = [&](const Share& share) {
        return share.has_rows() && share.device.id == error.device;
      };
      const bool is_fatal = error.code == ErrorCode::wrong_result || study.info.kind == StudyKind::devices;
      return is_fatal && (run.job() != nullptr ? std::ranges::any_of(run.job()->shares, is_its)
                                               : run.devices[0].id == error.device);
    });
  };
  std::map<PointKey, std::size_t> positions;
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t index = 0; index < study.trials.size(); ++index) {
    const Trial& trial = *study.trials[index];
    if (!is_good(trial, study.info.kind) || is_discredited(trial.recording)) continue;
    const auto [entry, is_new] = positions.emplace(point_key(trial.recording), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(index);
  }
  std::vector<Measured> all;
  for (const std::vector<std::size_t>& group : groups) {
    const Recording& earliest = study.trials[group.front()]->recording;
    Measured& one = all.emplace_back(Measured{earliest.job(), earliest.probe()});
    std::vector<std::vector<Nanos>> runs;
    for (const std::size_t index : group) {
      one.trials.push_back(study.trials[index].get());
      runs.push_back(study.trials[index]->walls);
    }
    one.time = estimate_of(runs);
    one.earliest = group.front();
    one.all_devices = study.info.devices;
    for (std::size_t run = 0; run < runs.size(); ++run) {
      if (spread_of(runs[run]).median == one.time.median) one.typical = group[run];
    }
  }
  return all;
}

}  // namespace cltare
