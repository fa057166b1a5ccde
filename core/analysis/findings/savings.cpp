#include "core/analysis/findings/savings.h"

#include <numeric>

#include <atomic>
#include "core/analysis/replay/replay.h"
#include "core/analysis/replay/tracing_cost.h"
#include "core/analysis/safety/safety.h"

namespace cltare {
namespace {

/// Of the run, or else of the finding's loop.
constexpr double least_share_to_show = 0.02;

/// The time of the longest loop that the finding shows in, or 0.
Nanos loop_time(const Profile& analysis, const Finding& finding) {
  if (finding.kind != Finding::Kind::steady) return 0;
  if (analysis.steady)
    return std::accumulate(analysis.steady->walls.begin(), analysis.steady->walls.end(), Nanos{0});
  const auto loop = std::ranges::find_if(analysis.loops, [&](const Loop& one) {
    return 2 * overlap(one.extent, finding.place).length() > finding.place.length();
  });
  return loop != analysis.loops.end() ? loop->span : 0;
}

/// An unknown gain lies somewhere between nothing and the time concerned.
Nanos likely_saving(const Finding& finding) {
  if (const auto* partial = std::get_if<evidence::PartialTiming>(&finding.evidence))
    return partial->rest[Category::compute] / 4;
  // Nothing says that the kernel could be any faster.
  if (const auto* bound = std::get_if<evidence::KernelBound>(&finding.evidence))
    return bound->longest.time / 10;
  return finding.saving.value_or(finding.cost / 2);
}

std::optional<Hazard> hazard_of(const ProfiledRun& run, const Rewrite& change) {
  return find_hazard(run.recording, run.analysis, run.analysis.sites, change);
}

bool is_safe_enough(const std::optional<Hazard>& hazard) {
  return !hazard || !is_sure(*hazard);
}

/// Leaves the finding with the first of its proposals that is not unsafe, or with none.
void choose_remedy(const ProfiledRun& run, Finding& finding) {
#define CLTARE_IS_ASSUMED(name, text, is_assumed) is_assumed,
  constexpr std::array is_assumed{CLTARE_REMEDIES(CLTARE_IS_ASSUMED)};
#undef CLTARE_IS_ASSUMED
  for (Proposal& proposal : std::exchange(finding.proposals, {})) {
    const std::optional<Hazard> hazard = hazard_of(run, proposal.change);
    if (!is_safe_enough(hazard)) {
      if (!finding.ruled_out) finding.ruled_out = hazard;
      continue;
    }
    const Basis usual =
        is_assumed.at(static_cast<std::size_t>(proposal.remedy)) ? Basis::assumed : Basis::observed;
    finding.basis = hazard ? Basis::assumed : proposal.basis.value_or(usual);
    finding.doubt = hazard;
    finding.proposals.push_back(std::move(proposal));
    return;
  }
}

/// Adds `more` to `all`, if that brings no hazard which `all` lacks.
bool try_to_add(const ProfiledRun& run, Rewrite& all, const Rewrite& more,
                const std::optional<Hazard>& allowed) {
  const bool is_checked = all.fates.empty() || more.fates.empty();
  Rewrite sum = all + more;
  if (!is_checked && hazard_of(run, sum) > allowed) return false;
  all = std::move(sum);
  return true;
}

/// Lines that need the same remedy become one finding, with the evidence of the one that costs most.
void join_lines(const ProfiledRun& run, Findings& findings) {
  for (auto finding = findings.begin(); finding != findings.end(); ++finding) {
    if (!finding->is_of_one_line || finding->proposals.empty()) continue;
    const auto is_joined = [&](const Finding& other) {
      if (other.evidence.index() != finding->evidence.index() || other.remedy() != finding->remedy() ||
          other.doubt != finding->doubt)
        return false;
      // One that is safe only without the other is not advised.
      if (!try_to_add(run, finding->proposals[0].change, other.proposals[0].change, finding->doubt))
        return true;
      if (10 * other.cost >= finding->cost)
        finding->sites.insert(finding->sites.end(), other.sites.begin(), other.sites.end());
      finding->cost = bounded_sum(finding->cost, other.cost);
      finding->place = hull(finding->place, other.place);
      return true;
    };
    findings.erase(std::remove_if(finding + 1, findings.end(), is_joined), findings.end());
  }
}

/// Works out what remedies save.
class Replayer {
 public:
  Replayer(const ProfiledRun& run, Nanos untraced) : run_(run), untraced_(untraced) {
    const Pauses* pace = run.analysis.pace();
    if (pace == nullptr) return;
    const CallSet paced(run.analysis.timing.calls, pace->wakes);
    usual_ = {for_calls(paced, [](Step& step) { step.keeps_pace = true; })};
    untraced_ = untraced_time(run, usual_);
  }

  [[nodiscard]] Nanos untraced() const { return untraced_; }

  /// Without timestamps, what a device does hides in the waits. Release 0.1.0 measured no prices.
  [[nodiscard]] bool can_predict() const {
    return knows_idle_time(run_.analysis.timing) && !run_.recording.may_lack_commands() &&
           (run_.recording.program() == nullptr ||
            run_.recording.stacks_asked() != Program::Stacks::not_offered);
  }

  /// A job's iterations are all alike, so one stands for all.
  [[nodiscard]] std::optional<Nanos> saving_of(const Edit& remedy, Finding::Kind kind) const {
    const auto& [recording, analysis] = run_;
    std::vector<Edit> edits = usual_;
    edits.push_back(remedy);
    if (recording.program() != nullptr)
      return Interval{untraced_time(run_, std::move(edits)), untraced_}.length();
    const bool is_steady = kind == Finding::Kind::steady;
    if (is_steady && !analysis.steady) return std::nullopt;
    const Interval region =
        is_steady ? analysis.steady->budgets.span : analysis.first.value_or(analysis.total).span;
    const Interval saved{replay(recording, analysis, analysis.prices, region, std::move(edits)),
                         region.length()};
    return bounded_product(saved.length(), is_steady ? std::ssize(analysis.steady->walls) : 1);
  }

 private:
  ProfiledRun run_;
  Nanos untraced_;
  std::vector<Edit> usual_;
};

/// In the order of the rules' files. Two threads share those, where that pays.
Findings apply_all_rules(const ProfiledRun& run) {
#define CLTARE_CHECK(file) rules::check_##file,
  constexpr std::array checks{CLTARE_RULE_FILES(CLTARE_CHECK)};
#undef CLTARE_CHECK
  std::array<Findings, checks.size()> found;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t file = next++; file < checks.size(); file = next++) {
      checks.at(file)(run, found.at(file));
      for (Finding& finding : found.at(file)) choose_remedy(run, finding);
    }
  };
  auto helper = std::async(launch_policy(run.recording), work);
  work();
  helper.get();
  Findings all;
  for (Findings& some : found) std::ranges::move(some, std::back_inserter(all));
  return all;
}

void add_savings(const ProfiledRun& run, const Replayer& replayer, Findings& findings) {
  std::vector<std::future<void>> replays;
  for (Finding& finding : findings) {
    if (finding.proposals.empty() || !finding.proposals[0].change.timing) continue;
    replays.push_back(std::async(launch_policy(run.recording), [&] {
      finding.saving = replayer.saving_of(finding.proposals[0].change.timing, finding.kind);
    }));
  }
  for (std::future<void>& one : replays) one.get();
}

/// Drops those that are too small to matter or have no safe remedy, sorts the rest, and sets `within`.
void arrange(const ProfiledRun& run, Findings& findings) {
  for (const Finding& withheld : findings) {
    for (Finding& symptom : findings) {
      if (withheld.proposals.empty() && !symptom.proposals.empty() && covers(withheld, symptom))
        symptom.ruled_out = withheld.ruled_out;
    }
  }
  std::erase_if(findings, [](const Finding& one) { return one.proposals.empty(); });
  // A small one stays as evidence for a larger one that it is within.
  const auto small =
      std::ranges::stable_partition(findings, [&](const Finding& one) { return matters(run, one); });
  const auto is_alone = [&](const Finding& one) {
    return std::none_of(findings.begin(), small.begin(),
                        [&](const Finding& large) { return covers(large, one); });
  };
  findings.erase(std::remove_if(small.begin(), small.end(), is_alone), findings.end());
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::pair(std::min(finding.kind, Finding::Kind::first_run), -finding.cost);
  });
  mark_overlaps(findings);
}

/// Of the advice that assumes nothing, as far as it is safe together.
Nanos saving_of_all(const ProfiledRun& run, const Replayer& replayer, const Findings& findings) {
  Rewrite all;
  Nanos largest = 0;
  int count = 0;
  for (const std::size_t index : by_saving(findings)) {
    const Finding& finding = findings[index];
    if (!finding.saving || finding.basis == Basis::assumed ||
        !try_to_add(run, all, finding.proposals[0].change, std::nullopt))
      continue;
    largest = std::max(largest, *finding.saving);
    ++count;
  }
  return count > 1 ? std::max(largest, replayer.saving_of(all.timing, Finding::Kind::steady).value_or(0))
                   : largest;
}

}  // namespace

bool matters(const ProfiledRun& run, const Finding& finding) {
  // Those without a cost, such as a failure or a leak, are not about time.
  if (finding.cost == 0 && !finding.saving) return true;
  const Profile& analysis = run.analysis;
  // A remedy may save nothing only because another device is as slow, or because a clock sets the pace. And
  // one that stands in for an unsafe one at least keeps the user from that. Own code can be sped up in other
  // ways.
  const bool goes_by_cost = analysis.steady || analysis.first || analysis.pace() != nullptr ||
                            finding.ruled_out || finding.is<evidence::HostBound>();
  const Nanos time = goes_by_cost ? finding.cost : finding.saving.value_or(finding.cost);
  return fraction(time, analysis.total.overall.without_tracing().wall()) >= least_share_to_show ||
         fraction(time, loop_time(analysis, finding)) >= least_share_to_show;
}

Nanos untraced_time(const ProfiledRun& run, std::vector<Edit> edits) {
  const auto& [recording, analysis] = run;
  if (recording.program() == nullptr || analysis.regions.empty()) return 0;
  edits.insert(edits.begin(), without_tracing(recording, analysis.timing, analysis.prices));
  const Interval life = hull(analysis.regions.front().span, analysis.regions.back().span);
  return replay(recording, analysis, analysis.prices, without_last_detours(recording, life),
                std::move(edits));
}

std::pair<Findings, Prediction> findings_with_savings(const ProfiledRun& run, Nanos untraced) {
  const Replayer replayer(run, untraced);
  Findings findings = apply_all_rules(run);
  join_lines(run, findings);
  Prediction prediction{replayer.untraced()};
  if (replayer.can_predict()) add_savings(run, replayer, findings);
  arrange(run, findings);
  if (replayer.can_predict() && run.recording.program() != nullptr)
    prediction.fixed = prediction.untraced - saving_of_all(run, replayer, findings);
  for (Finding& finding : findings) finding.proposals[0].change = {};
  return {std::move(findings), prediction};
}

std::vector<std::size_t> by_saving(const Findings& findings) {
  std::vector<std::size_t> order;
  for (std::size_t index = 0; index < findings.size(); ++index) {
    if (!findings[index].within) order.push_back(index);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t index) {
    return std::pair(std::min(findings[index].kind, Finding::Kind::first_run),
                     -likely_saving(findings[index]));
  });
  return order;
}

}  // namespace cltare
