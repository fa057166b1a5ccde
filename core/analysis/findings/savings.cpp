#include "core/analysis/findings/savings.h"

#include <numeric>

#include "core/analysis/replay/replay.h"
#include "core/analysis/replay/tracing_cost.h"

namespace cltare {
namespace {

/// Of the run, or else of the finding's loop.
constexpr double least_share_to_show = 0.02;

/// The time of the longest loop that the finding shows in, or 0.
Nanos loop_time(const Analysis& analysis, const Finding& finding) {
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
  return finding.saving.value_or(finding.cost / 2);
}

}  // namespace

bool matters(const AnalysedRun& run, const Finding& finding) {
  // Those without a cost, such as a failure or a leak, are not about time.
  if (finding.cost == 0 && !finding.remedy) return true;
  const Analysis& analysis = run.analysis;
  // A job's remedy may save nothing only because another device is as slow.
  const Nanos time =
      run.recording.program() != nullptr ? finding.saving.value_or(finding.cost) : finding.cost;
  return fraction(time, analysis.total.overall.wall()) >= least_share_to_show ||
         fraction(time, loop_time(analysis, finding)) >= least_share_to_show;
}

Nanos untraced_time(const AnalysedRun& run, const std::vector<Edit>& remedies) {
  const auto& [recording, analysis] = run;
  std::vector<Edit> edits{without_tracing(recording, analysis.timing, analysis.prices)};
  edits.insert(edits.end(), remedies.begin(), remedies.end());
  return replay(recording, analysis.timing, analysis.prices,
                without_last_detours(recording, analysis.total.span), std::move(edits));
}

Prediction predict(const AnalysedRun& run, Nanos untraced, Findings& findings) {
  // Without timestamps, what a device does hides in the waits. Release 0.1.0 measured no prices.
  if (!knows_idle_time(run.analysis.timing) || run.recording.stacks_asked() == Program::Stacks::not_offered ||
      run.recording.may_lack_commands())
    return {untraced};
  std::vector<std::pair<Finding*, std::future<Nanos>>> replays;
  for (Finding& finding : findings) {
    if (finding.remedy)
      replays.emplace_back(
          &finding, std::async(policy_for(run.recording), untraced_time, run, std::vector{finding.remedy}));
  }
  std::vector<Edit> remedies;
  Nanos fixed = untraced;
  for (auto& [finding, time] : replays) {
    finding->saving = Interval{time.get(), untraced}.length();
    if (!matters(run, *finding)) continue;
    remedies.push_back(finding->remedy);
    fixed = std::min(fixed, untraced - *finding->saving);
  }
  return {untraced, remedies.size() > 1 ? std::min(fixed, untraced_time(run, remedies)) : fixed};
}

Findings arranged(const AnalysedRun& run, Findings findings) {
  // A small one stays as evidence for a larger one that it is within.
  const auto small =
      std::ranges::stable_partition(findings, [&](const Finding& one) { return matters(run, one); });
  const auto is_alone = [&](const Finding& one) {
    return std::none_of(findings.begin(), small.begin(),
                        [&](const Finding& large) { return covers(large, one); });
  };
  findings.erase(std::remove_if(small.begin(), small.end(), is_alone), findings.end());
  for (Finding& finding : findings) finding.remedy = nullptr;
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::pair(std::min(finding.kind, Finding::Kind::first_run), -finding.cost);
  });
  mark_overlaps(findings);
  return findings;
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
