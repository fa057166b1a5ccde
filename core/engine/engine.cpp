#include "core/engine/engine.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "core/engine/log.h"
#include "core/model/text.h"
#include "core/record/recorder.h"

namespace cltare {
namespace {

std::string describe_shares(const Plan& plan) {
  std::vector<std::string> parts;
  parts.reserve(plan.shares.size());
  for (const Share& share : plan.shares)
    parts.push_back(format_count(share.rows, "row") + " on " + label(share.device));
  return join(parts, ", ");
}

void multiply(Team& team, Phase phase) {
  const Profiling profiling = phase == Phase::unprofiled ? Profiling::off : Profiling::on;
  team.step(phase, [profiling](Backend& backend, DeviceIndex /*device*/) { backend.multiply(profiling); });
}

Error wrong_result(const Plan& plan, const WrongElement& wrong) {
  std::int64_t row_in_share = wrong.row;
  const Share* share = plan.shares.data();
  for (; row_in_share >= share->rows; ++share) row_in_share -= share->rows;
  return {
      ErrorCode::wrong_result,
      fmt::format("The result from {} is wrong: C[{}][{}] is {} and should be {:.9g}. {} of {} {} wrong.",
                  label(share->device), wrong.row, wrong.column,
                  std::isnan(wrong.found) ? "NaN, as if never written," : fmt::format("{:.9g}", wrong.found),
                  wrong.expected, wrong.wrong_rows, format_count(plan.shape.m, "row"),
                  wrong.wrong_rows == 1 ? "is" : "are"),
      share->device.id};
}

}  // namespace

Outcome Engine::run(const Plan& plan, const Descriptor& stream, const std::function<bool()>& should_stop) {
  log_progress(fmt::format("running {}: {}", describe_job(plan), describe_shares(plan)));
  std::vector<Worker*> workers;
  std::vector<Track*> tracks;
  for (const Share& share : plan.shares) {
    Worker* worker = share.rows > 0
                         ? &workers_.try_emplace({share.device.id, plan.units_of(share.device)}, share.device)
                                .first->second
                         : nullptr;
    workers.push_back(worker);
    tracks.push_back(worker != nullptr ? &worker->track() : nullptr);
  }
  for (const Share& share : plan.shares) {
    if (!share.timer_fault.empty())
      log_progress("timing " + label(share.device) + " by the host's clock: " + share.timer_fault);
  }
  Recorder recorder(stream, own_track_, tracks);
  Team team(workers, own_track_);
  Outcome outcome;
  try {
    outcome = run_steps(plan, team, should_stop);
  } catch (const Failure& failure) {
    outcome.error = failure.error();
    if (failure.error().code == ErrorCode::wrong_result) outcome.verified = false;
  } catch (const std::bad_alloc&) {
    outcome.error = {ErrorCode::out_of_memory, "The host ran out of memory. Use a smaller size."};
  }
  log_detail(outcome.error ? outcome.error->message : "finished and verified");
  recorder.finish(outcome);
  return outcome;
}

Outcome Engine::run_steps(const Plan& plan, Team& team, const std::function<bool()>& should_stop) {
  team.own_step(Phase::inputs, [&] { make_inputs(plan); });
  run_first(plan, team);
  verify(plan, team);
  log_detail("the first result is right");

  const bool is_whole = run_iterations(plan, team, should_stop) && run_tuned(plan, team, should_stop);
  team.step(Phase::release, [](Backend& backend, DeviceIndex /*device*/) { backend.release(); });
  return is_whole ? Outcome{.verified = true} : Outcome{.error = stopped_run()};
}

void Engine::make_inputs(const Plan& plan) {
  if (!matrices_ || matrices_->shape() != plan.shape || matrices_->precision() != plan.precision) {
    verifier_.reset();
    matrices_.reset();  // First, so that both sets never need room together.
    std::random_device seeds;
    matrices_ = std::make_unique<Matrices>(plan.shape, plan.precision, seeds());
    verifier_ = std::make_unique<Verifier>(*matrices_, seeds());
  }
  poison(matrices_->all().c);
}

Assignment Engine::assignment(const Plan& plan, DeviceIndex device) const {
  std::int64_t first_row = 0;
  for (DeviceIndex earlier = 0; earlier < device; ++earlier) first_row += plan.shares[earlier].rows;
  const Share& share = plan.shares[device];
  return {&plan, plan.shape_of(share), matrices_->rows(first_row, share.rows), !share.timer_fault.empty(),
          plan.units_of(share.device)};
}

void Engine::run_first(const Plan& plan, Team& team) {
  // Pinned memory exists only once a context does, and filling it is making inputs, which is not timed.
  // Otherwise nothing makes one device wait for another before its first result.
  const bool pauses = plan.transfer == Transfer::pinned;
  if (pauses) {
    team.step(Phase::first,
              [&](Backend& backend, DeviceIndex device) { backend.open(assignment(plan, device)); });
    team.step(Phase::inputs, [](Backend& backend, DeviceIndex /*device*/) { backend.stage_inputs(); });
  }
  team.step(Phase::first, [&](Backend& backend, DeviceIndex device) {
    if (!pauses) backend.open(assignment(plan, device));
    backend.prepare();
    backend.multiply(Profiling::on);
  });
}

bool Engine::run_iterations(const Plan& plan, Team& team, const std::function<bool()>& should_stop) {
  if (plan.repeat == 0) {
    // By the host's clock, only a later launch can tell a compile in the first one from its kernel.
    const auto is_host_timed = [](const Share& share) { return !share.timer_fault.empty(); };
    if (std::ranges::any_of(plan.shares, is_host_timed)) multiply(team, Phase::set_up);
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
    if (compares && done < most_unprofiled && host_time() < compares_until) multiply(team, Phase::unprofiled);
    multiply(team, Phase::iteration);
  }
  verify(plan, team);
  return true;
}

bool Engine::run_tuned(const Plan& plan, Team& team, const std::function<bool()>& should_stop) {
  if (!plan.beside_tuned) return true;
  team.step(Phase::set_up, [](Backend& backend, DeviceIndex /*device*/) {
    backend.switch_to(Kernel::tuned);
    backend.multiply(Profiling::on);
  });
  for (std::uint32_t done = 0; done < std::max(plan.repeat, 1U); ++done) {
    if (should_stop()) return false;
    multiply(team, Phase::tuned);
  }
  verify(plan, team);
  return true;
}

void Engine::verify(const Plan& plan, Team& team) {
  team.step(Phase::verify, [](Backend& backend, DeviceIndex /*device*/) { backend.hand_over_result(); });
  team.own_step(Phase::verify, [&] {
    if (const auto wrong = verifier_->check()) throw Failure(wrong_result(plan, *wrong));
    poison(matrices_->all().c);
  });
}

}  // namespace cltare
