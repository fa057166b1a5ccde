#include "core/report/summary.h"

#include <fmt/format.h>
#include "core/report/inspection_words.h"

#include "core/analysis/budgets/job_figures.h"
#include "core/model/text.h"
#include "core/workload/description.h"

namespace cltare {

std::string describe_subject(const Recording& recording) {
  if (const Program* program = recording.program()) return format_command_line(*program);
  if (const Probe* probe = recording.probe()) return "a probe of " + label(probe->device);
  return recording.job() != nullptr ? describe_job(*recording.job()) : "";
}

std::string describe_start(Start start) {
  switch (start) {
    case Start::cold: return "cold start: a new process with empty driver caches";
    case Start::new_process: return "new process, with the driver's caches as they were";
    case Start::warm: return "warm start: the engine was already running";
  }
  return "unknown start";
}

std::string format_share(double percent) {
  return fmt::format("{:.4g}%", percent);
}

std::string describe_device(const Recording& recording, DeviceIndex device) {
  const std::string name = recording.device_name(device);
  if (recording.job() == nullptr) return name + ": " + full_label(recording.devices[device]);
  const Plan& plan = *recording.job();
  const Share& share = plan.shares[device];
  return fmt::format(
      "{}: {}, {}{}{}; {}", name, format_share(share.percent), format_rows(plan, share.rows),
      share.tiling && share.rows > 0 ? ", tuned to " + describe(*share.tiling) : "",
      used_tensor_cores(recording, device) ? ", with the tuned kernel on its tensor cores" : "",
      full_label(share.device));
}

std::string describe_shares(const Recording& recording) {
  std::vector<std::string> parts;
  for (DeviceIndex device = 0; device < recording.devices.size(); ++device) {
    const bool has_share = recording.job() != nullptr && recording.devices.size() > 1;
    parts.push_back((has_share ? format_share(recording.job()->shares[device].percent) + " on " : "") +
                    recording.device_name(device));
  }
  return join(parts, ", ");
}

std::string describe_steady(const Steady& steady) {
  const Spread& spread = steady.spread;
  if (spread.count == 1) return "the only iteration";
  return fmt::format("{} iterations, which took {} to {}{}", spread.count, format_duration(spread.low),
                     format_duration(spread.high),
                     spread.is_noisy() ? fmt::format("; noisy: the middle half alone spans {} to {}",
                                                     format_duration(spread.lower_quartile),
                                                     format_duration(spread.upper_quartile))
                                       : "");
}

std::string describe_unprofiled(const Unprofiled& unprofiled) {
  const auto& cost = unprofiled.profiling_cost;
  return fmt::format("{} (median of {}); {}", format_duration(unprofiled.spread.median),
                     unprofiled.spread.count,
                     cost ? "profiling adds " + format_duration(*cost) + " to each iteration"
                          : "any cost of profiling is within the noise");
}

std::string describe_tuned(const Plan& plan, const Analysis& analysis) {
  if (!analysis.tuned || !analysis.steady) return "";
  // Device by device, since the whole job's time may be the host device's, which runs neither kernel.
  std::vector<std::string> parts;
  for (DeviceIndex device = 0; device < plan.shares.size(); ++device) {
    const Nanos own = analysis.steady->budgets.devices[device][Category::compute];
    const Nanos tuned = analysis.tuned->budgets.devices[device][Category::compute];
    if (!plan.shares[device].runs_kernels() || tuned == 0) continue;
    parts.push_back(fmt::format("computes for {} on {}, and {} takes {}× as long", format_duration(tuned),
                                short_name(plan.shares[device].device, devices_of(plan)), kernel_label(plan),
                                format_number(fraction(own, tuned))));
  }
  return join(parts, "; ");
}

std::string describe_split_choice(const Recording& recording) {
  if (!recording.split_choice) return "";
  const SplitChoice& choice = *recording.split_choice;
  std::string text =
      "equal in the first run, and then chosen from " + format_count(std::ssize(choice.trials), "trial");
  const auto alone = best_trial_time(choice, false);
  const auto split = best_trial_time(choice, true);
  if (alone && split) {
    text += fmt::format(": the best split took {}, and the best device alone {}", format_duration(*split),
                        format_duration(*alone));
    if (*split < *alone && !is_split(*recording.job())) text += ", which is too close to be worth a split";
  }
  if (!uses_opencl(*recording.job())) text += "; so the iterations ran no OpenCL kernel";
  if (!choice.trials.empty() && choice.chosen.cores != choice.trials[0].split.cores)
    text += "; it was faster with a core left for each GPU's thread";
  return text;
}

Plan first_plan(const Recording& recording) {
  const auto& choice = recording.split_choice;
  const Plan& job = *recording.job();
  return choice && !choice->trials.empty() ? with_split(job, choice->trials[0].split) : job;
}

std::string describe_first_shares(const Recording& first, const Recording& job) {
  if (first.job() == nullptr || job.job() == nullptr) return "";
  const Plan plan = first_plan(first);
  if (std::ranges::equal(plan.shares, job.job()->shares, {}, &Share::rows, &Share::rows)) return "";
  return describe_shares(Recording({.run = RunInfo{plan}}));
}

std::string describe_outcome(const Recording& recording) {
  if (const Error* error = recording.error()) return printable_lines(error->message);
  if (!recording.run && !recording.outcome) return "The recording is cut off before it says what was run.";
  if (recording.program() != nullptr) {
    if (recording.outcome && !recording.outcome->exit_status)
      return "It ran on after the recording had ended.";
    return recording.outcome
               ? fmt::format("It exited with status {}.", recording.outcome->exit_status.value_or(0))
               : "The recording is cut off before the program's end.";
  }
  if (!recording.outcome) return "The recording is cut off, so its last result was not verified.";
  if (const Plan plan = recording.job() != nullptr ? first_plan(recording) : Plan{};
      plan.kernel == Kernel::file && !uses_opencl(plan)) {
    return kernel_label(plan) + " did not run, since the plain CPU had all the rows.";
  }
  if (const auto& agreement = recording.outcome->agreement;
      agreement && recording.job() != nullptr && recording.job()->capture)
    return describe_agreement(*agreement, recording.job()->capture->has_changed_memory());
  return recording.outcome->verified == true ? "The result was verified." : "The result was not verified.";
}

}  // namespace cltare
