#include "core/study/result.h"

#include <algorithm>

#include "core/model/text.h"
#include "core/study/kinds.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

void note_timer_faults(const std::vector<Measured>& measured, std::vector<std::string>& notes) {
  const auto add = [&](const auto& part) {
    const std::string note = "The events of " + measured[0].name_of(part.device) + " are not used, because " +
                             printable(part.timer_fault) + ".";
    if (!part.timer_fault.empty() && std::ranges::count(notes, note) == 0) notes.push_back(note);
  };
  for (const Measured& point : measured) {
    const Recording& last = point.trials.back()->recording;
    if (last.job() != nullptr) std::ranges::for_each(last.job()->shares, add);
    if (last.probe() != nullptr) add(*last.probe());
  }
}

void note_few_runs(const std::vector<Measured>& measured, std::vector<std::string>& notes) {
  const auto few =
      std::ranges::count_if(measured, [](const Measured& point) { return point.trials.size() < least_runs; });
  if (few == 0) return;
  notes.push_back(std::string(few == std::ssize(measured) ? "All points have" : "Some points have") +
                  " fewer than " + std::to_string(least_runs) +
                  " runs, so their intervals are only the range that was seen, and only a large difference "
                  "counts. Allow more seconds for a finer answer.");
}

}  // namespace

StudyResult result_of(const Study& study) {
  const studies::Kind* kind = studies::find_kind(study.info.kind);
  if (kind == nullptr) return {"This study needs a later version of cltare."};
  const std::vector<Measured> measured = measured_of(study);
  StudyResult result = measured.empty() ? StudyResult{} : kind->conclude(study, measured);
  if (result.points.empty()) return {"Nothing was measured."};
  // The devices study names those that failed, and its ranking of the others stands.
  const bool has_gaps = study.info.kind != StudyKind::devices && study.error();
  if (has_gaps || !study.outcome || study.outcome->error) {
    result.answer = "Incomplete, and true only of the points that ran: " + result.answer;
    for (KeyFigure& figure : result.key_figures) figure.caption += " (so far)";
  }
  note_timer_faults(measured, result.notes);
  note_few_runs(measured, result.notes);
  return result;
}

std::string_view question_of(StudyKind kind) {
  const studies::Kind* found = studies::find_kind(kind);
  return found != nullptr ? found->question : "Unknown study";
}

std::string describe_subject(const StudyInfo& info) {
  Plan job = info.job;
  switch (info.kind) {
    case StudyKind::calls: return "an empty kernel, and the smallest transfers";
    case StudyKind::transfer: return "blocking transfers, timed by the host's clock";
    case StudyKind::size: {
      const std::string noun(facts_of(job).noun);
      return (job.batch > 1 ? "batch of " + std::to_string(job.batch) + " multiplies" : noun) + ", " +
             describe_settings(job);
    }
    case StudyKind::cores: job.cores = 0; break;
    default: break;
  }
  return describe_job(job);
}

}  // namespace cltare
