#include "ui/job/job_status.h"

#include "core/job/job_options.h"
#include "core/report/summary.h"
#include "ui/common/plain_text.h"
#include "ui/look/theme.h"

namespace cltare {
namespace {

std::uint32_t repeats_of(const Snapshot& run) {
  return run.recording.job() != nullptr ? std::min(run.recording.job()->repeat, most_repeats) : 0;
}

std::size_t iterations_done(const Snapshot& run) {
  return run.analysis.steady ? run.analysis.steady->spread.count : 0;
}

QString activity(const Snapshot& run) {
  if (run.analysis.regions.empty()) return "Running…";
  const Region& step = run.analysis.regions.back();
  if (step.phase != Phase::iteration && step.phase != Phase::unprofiled)
    return "Running: " + to_qt(word(step.phase));
  return QString("Running: iteration %1 of %2").arg(iterations_done(run) + 1).arg(repeats_of(run));
}

}  // namespace

Status job_status(const Shown& shown, bool is_stale, const std::vector<DeviceInfo>& chosen) {
  const Recording& recording = shown.current->recording;
  if (shown.is_running) return {activity(*shown.current), role::quiet};
  if (is_stale) return stale_status();
  if (recording.job() == nullptr) {
    const bool is_one_processor =
        chosen.size() == 2 && std::ranges::all_of(chosen, &DeviceInfo::is_processor);
    return {is_one_processor ? "These two share one processor's cores" : "", role::quiet};
  }
  if (was_stopped(recording)) return {"Stopped", role::quiet};
  if (!recording.complete()) return {"Incomplete", role::bad};
  if (const Plan plan = first_plan(recording); plan.kernel == Kernel::file && !uses_opencl(plan))
    return {"Your kernel did not run", role::bad};
  if (recording.outcome->verified != true) return {"Not verified", role::quiet};
  return {shown.is_opened ? "✓ Recorded earlier, and verified" : "✓ Result verified", role::good};
}

double progress_of(const Snapshot& run) {
  return static_cast<double>((run.analysis.first ? 1 : 0) + iterations_done(run)) / (repeats_of(run) + 1);
}

}  // namespace cltare
