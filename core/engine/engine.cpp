#include "core/engine/engine.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/engine/log.h"
#include "core/io/free_memory.h"
#include "core/job/capacity.h"
#include "core/model/operations.h"
#include "core/model/short_name.h"
#include "core/model/text.h"
#include "core/record/recorder.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

std::string describe_shares(const Plan& plan) {
  std::vector<std::string> parts;
  parts.reserve(plan.shares.size());
  for (const Share& share : plan.shares)
    parts.push_back(format_rows(plan, share.rows) + " on " + short_name(share.device, devices_of(plan)));
  return join(parts, ", ");
}

SplitTimes compute(const Plan& plan, Team& team, Phase phase) {
  if (plan.capture && plan.transfer == Transfer::resident)
    team.step(Phase::inputs, [](Backend& backend, DeviceIndex /*device*/) { backend.restore_inputs(); });
  const Profiling profiling = phase == Phase::unprofiled ? Profiling::off : Profiling::on;
  return team.step(phase,
                   [profiling](Backend& backend, DeviceIndex /*device*/) { backend.compute(profiling); });
}

void release(Team& team, Phase phase) {
  team.step(phase, [](Backend& backend, DeviceIndex /*device*/) { backend.release(); });
}

/// The median of as many iterations as are quick to run.
SplitTimes time_trial(const Plan& plan, Team& team) {
  std::vector<SplitTimes> all;
  Nanos spent = 0;
  while (all.size() < 15 && spent < (all.size() < 3 ? 400 : 30) * millisecond)
    spent += all.emplace_back(compute(plan, team, Phase::trial)).wall;
  std::ranges::sort(all, {}, &SplitTimes::wall);
  return all[(all.size() - 1) / 2];
}

bool has_same_inputs(const Plan& a, const Plan& b) {
  if (a.workload != b.workload || a.capture != b.capture || a.shares.size() != b.shares.size()) return false;
  if (a.capture) return a.change.cleared == b.change.cleared && a.log_bytes == b.log_bytes;
  return a.shape == b.shape && a.batch == b.batch && a.precision == b.precision;
}

/// Without these times, the analysis couldn't say what pinned memory would save.
void time_pinned_transfers(const Plan& plan, Team& team) {
  const auto stages = [](const Share& share) {
    return share.runs_kernels() && !share.device.shares_host_memory;
  };
  if (plan.transfer != Transfer::pageable || std::ranges::none_of(plan.shares, stages)) return;
  team.step(Phase::probe, [&](Backend& backend, DeviceIndex device) {
    const Share& share = plan.shares[device];
    const std::uint64_t bytes = operations::priced_transfer_bytes;
    if (stages(share)) backend.probe({Probe::Kind::transfer, share.device, bytes, bytes, plan.cores});
  });
}

}  // namespace

Outcome Engine::run(const Request& request, const Descriptor& stream,
                    const std::function<bool()>& should_stop) {
  ++runs_;
  const auto log = request.is_quiet ? log_detail : log_progress;
  if (const auto* probe = std::get_if<Probe>(&request.task)) {
    log("probing " + short_name(probe->device, {}));
    return run_probe(*probe, stream);
  }
  const Plan& plan = std::get<Plan>(request.task);
  log(fmt::format("running {}: {}", describe_job(plan), describe_shares(plan)));
  for (const Share& share : plan.shares) {
    if (share.is_host_timed())
      log("timing " + label(share.device) + " by the host's clock: " + share.timer_fault);
  }
  return run_job(plan, stream, should_stop);
}

Worker& Engine::worker_for(const DeviceInfo& device) {
  return workers_.try_emplace(device.id, device).first->second;
}

Outcome Engine::run_job(Plan plan, const Descriptor& stream, const std::function<bool()>& should_stop) {
  std::vector<Worker*> workers;
  for (const Share& share : plan.shares)
    workers.push_back(share.has_rows() || plan.is_split_auto ? &worker_for(share.device) : nullptr);
  Team team(workers, [&](DeviceIndex device) { return plan.shares[device].has_rows(); }, own_track_);
  return record(workers, stream, [&] { return run_steps(plan, team, should_stop); });
}

Outcome Engine::run_probe(const Probe& probe, const Descriptor& stream) {
  const std::vector workers{&worker_for(probe.device)};
  Team team(workers, [](DeviceIndex /*device*/) { return true; }, own_track_);
  return record(workers, stream, [&] {
    team.step(Phase::unprofiled, [&](Backend& backend, DeviceIndex /*device*/) { backend.probe(probe); });
    return Outcome{};
  });
}

Outcome Engine::record(const std::vector<Worker*>& workers, const Descriptor& stream,
                       const std::function<Outcome()>& steps) {
  std::vector<Track*> tracks;
  for (Worker* worker : workers) tracks.push_back(worker != nullptr ? &worker->track() : nullptr);
  Recorder recorder(stream, own_track_, tracks);
  Outcome outcome;
  try {
    outcome = steps();
  } catch (const Failure& failure) {
    outcome.error = failure.error();
    if (failure.error().code == ErrorCode::wrong_result) outcome.verified = false;
  } catch (const std::bad_alloc&) {
    outcome.error = {ErrorCode::out_of_memory, "The host ran out of memory. Use a smaller size."};
  }
  const char* ending = outcome.verified == true ? "finished and verified" : "finished";
  log_detail(outcome.error ? outcome.error->message : ending);
  recorder.finish(outcome);
  return outcome;
}

Outcome Engine::run_steps(Plan& plan, Team& team, const std::function<bool()>& should_stop) {
  team.own_step(Phase::inputs, [&] { make_inputs(plan); });
  run_first(plan, team, Phase::first);
  verify(plan, team);
  log_detail("the first result is checked");

  const bool is_whole = (!plan.is_split_auto || choose_split(plan, team, should_stop)) &&
                        run_iterations(plan, team, should_stop) && run_tuned(plan, team, should_stop);
  release(team, Phase::release);
  const Outcome outcome = data_->conclude(plan);
  return is_whole ? outcome : Outcome{.error = stopped_run()};
}

void Engine::make_inputs(const Plan& plan) {
  if (!data_ || !has_same_inputs(inputs_plan_, plan)) {
    data_.reset();  // First, so that both sets never need room together.
    room_on_host_ = free_memory_bytes();
    data_ = workload_of(plan).make_data(plan);
    inputs_plan_ = plan;
  }
  data_->poison_results();
}

Assignment Engine::assignment(const Plan& plan, DeviceIndex device) const {
  const Part part = parts_of(plan)[device];
  return {&plan, &plan.shares[device], part, data_.get(), data_->arrays_of(plan, part), runs_};
}

void Engine::run_first(const Plan& plan, Team& team, Phase phase) {
  // Pinned and mapped memory is each device's own, and filling it is making inputs, which is not timed.
  // Otherwise nothing makes one device wait for another before its first result.
  const bool pauses = is_pinned(plan.transfer) || plan.transfer == Transfer::mapped;
  if (pauses) {
    team.step(phase, [&](Backend& backend, DeviceIndex device) { backend.open(assignment(plan, device)); });
    team.step(phase == Phase::first ? Phase::inputs : phase,
              [](Backend& backend, DeviceIndex /*device*/) { backend.stage_inputs(); });
  }
  team.step(phase, [&](Backend& backend, DeviceIndex device) {
    if (!pauses) backend.open(assignment(plan, device));
    backend.prepare();
    backend.compute(Profiling::on);
  });
}

bool Engine::choose_split(Plan& plan, Team& team, const std::function<bool()>& should_stop) {
  log_progress("trying splits");
  const Plan given = plan;
  const DeviceInfo host{.type = DeviceType::host, .memory_bytes = room_on_host_};
  const auto switch_to = [&](const Split& split) {
    release(team, Phase::trial);
    plan = with_split(given, split);
    // Or an earlier split's result could pass for this one's.
    team.own_step(Phase::trial, [&] { data_->poison_results(); });
    run_first(plan, team, Phase::trial);
  };
  const SplitChoice choice = search_split(given, [&](const Split& split) -> std::optional<SplitTimes> {
    if (should_stop() || refusal_of(with_split(given, split), {host})) return std::nullopt;
    switch_to(split);
    return time_trial(plan, team);
  });
  if (should_stop()) return false;
  switch_to(choice.chosen);
  own_track_.add(choice);
  log_progress("chose " + describe_shares(plan));
  verify(plan, team);
  return true;
}

bool Engine::run_iterations(const Plan& plan, Team& team, const std::function<bool()>& should_stop) {
  if (plan.repeat == 0) {
    // By the host's clock, only a later launch can tell a compile in the first one from its kernel.
    if (std::ranges::any_of(plan.shares, &Share::is_host_timed)) compute(plan, team, Phase::set_up);
    return true;
  }
  const bool compares = plan.checks_profiling_cost && uses_opencl(plan);
  if (compares)
    team.step(Phase::set_up, [](Backend& backend, DeviceIndex /*device*/) { backend.prepare_unprofiled(); });

  // The two kinds alternate so that both meet the same noise. Profiling costs microseconds, so it is not
  // worth long to measure.
  constexpr std::uint32_t most_unprofiled = 500;
  const Nanos compares_until = host_time() + 2 * second;
  for (std::uint32_t done = 0; done < plan.repeat; ++done) {
    if (should_stop()) return false;
    if (compares && done < most_unprofiled && host_time() < compares_until)
      compute(plan, team, Phase::unprofiled);
    compute(plan, team, Phase::iteration);
  }
  verify(plan, team);
  if (compares) time_pinned_transfers(plan, team);
  return true;
}

bool Engine::run_tuned(const Plan& plan, Team& team, const std::function<bool()>& should_stop) {
  if (!plan.beside_tuned || !uses_opencl(plan)) return true;
  team.step(Phase::set_up, [](Backend& backend, DeviceIndex /*device*/) {
    backend.switch_to(Kernel::tuned);
    backend.compute(Profiling::on);
  });
  for (std::uint32_t done = 0; done < std::max(plan.repeat, 1U); ++done) {
    if (should_stop()) return false;
    compute(plan, team, Phase::tuned);
  }
  verify(plan, team);
  return true;
}

void Engine::verify(const Plan& plan, Team& team) {
  team.step(Phase::verify, [](Backend& backend, DeviceIndex /*device*/) { backend.hand_over_result(); });
  team.own_step(Phase::verify, [&] {
    data_->check(plan);
    data_->poison_results();
  });
}

}  // namespace cltare
