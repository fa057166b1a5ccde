#include "core/report/finding_words.h"

#include "core/report/wording.h"

namespace cltare {
namespace {

/// A doubt reads as a condition, and a sure hazard as the reason why the obvious remedy is not advised.
const char* describe_hazard(Hazard hazard) {
  using enum Hazard;
  switch (hazard) {
    case unrecorded:
      return "Check that the result stays the same, since the older cltare that made this recording didn't "
             "note which memory each command uses.";
    case lost_wait:
      return "If your code or another queue then uses the memory of earlier commands, wait for those first, "
             "since this change takes out a wait for them.";
    case still_in_use:
      return "If another queue may still be using a buffer, wait for that work before you reuse it.";
    case unknown_parts: return "That is safe only if no launch reads what an earlier one wrote.";
    case host_looks: return "That is safe only if your code doesn't look at the data in between.";
    case overwritten:
      return "The buffer may change in between, as far as cltare can tell, so its data has to be put back "
             "each time. If no kernel writes it, make it CL_MEM_READ_ONLY and trace again.";
    case other_place: return "The data goes to different places, and each of those needs it.";
    case lost_data: return "Each new buffer brings data, which a buffer that is only kept would lack.";
    case scattered:
      return "The pieces lie unevenly or in different buffers, or other commands use them in between.";
    case host_memory: return "The waits must stay, since they guard host memory that the commands use.";
    case feeds_upload: return "Each step needs the result of the one before, so they can't overlap.";
    case other_queue:
      return "The waits must stay, since nothing else orders the commands that share a buffer.";
    case dependent_launches:
      return "Each launch may read what an earlier one wrote, so they can't share a grid.";
    case awaited: return "The calls that wait must stay, since other work counts on them.";
  }
  return "";
}

bool is_in_python(const AnalysedRun& run, SiteId site) {
  if (site != SiteId{} && run.analysis.sites[site].frame->line > 0)
    return is_python(run.analysis.sites, site);
  return std::ranges::any_of(run.recording.program()->arguments,
                             [](const std::string& word) { return word.ends_with(".py"); });
}

}  // namespace

FindingWords words_for(const AnalysedRun& run, const Finding& finding) {
  FindingWords words = std::visit(Wording(run, finding), finding.evidence);
  RemedyWords& remedy = words.remedy;
  if (finding.basis != Basis::assumed) remedy.condition.clear();
  // A remedy's own condition says `unknown_parts` and `host_looks` better.
  const bool is_said = finding.doubt >= Hazard::unknown_parts && !remedy.condition.empty();
  if (finding.doubt && !is_said)
    remedy.condition += (remedy.condition.empty() ? "" : " ") + std::string(describe_hazard(*finding.doubt));
  const auto* repeated = std::get_if<evidence::RepeatedTransfer>(&finding.evidence);
  if (finding.ruled_out && (repeated == nullptr || !repeated->is_round_trip))
    remedy.advice = std::string(describe_hazard(*finding.ruled_out)) + " " + remedy.advice;
  return words;
}

std::optional<Example> example_for(const AnalysedRun& run, const Finding& finding,
                                   const RemedyWords& remedy) {
  if (run.recording.program() == nullptr) return std::nullopt;
  return example_named(remedy.example, is_in_python(run, finding.site()));
}

}  // namespace cltare
