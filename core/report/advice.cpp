#include "core/report/advice.h"

#include <set>

#include "core/analysis/findings/savings.h"
#include "core/model/text.h"
#include "core/report/answer.h"

namespace cltare {
namespace {

using namespace evidence;

std::optional<Nanos> saving_each(const AnalysedRun& run, const Finding& finding) {
  const auto& steady = run.analysis.steady;
  if (!finding.saving || !steady || finding.kind != Finding::Kind::steady) return std::nullopt;
  return std::min(*finding.saving / std::ssize(steady->walls), steady->typical.overall.wall());
}

std::string describe_saving(const AnalysedRun& run, const Finding& finding) {
  if (!finding.saving) return finding.cost > 0 ? "not predicted" : "";
  if (20 * *finding.saving < finding.cost && run.recording.program() != nullptr)
    return run.analysis.pace() != nullptr ? "only headroom" : "little";
  const std::optional<Nanos> each = saving_each(run, finding);
  const Nanos time = each.value_or(*finding.saving);
  std::string text = finding.basis == Basis::measured ? format_duration(time) : format_prediction(time, time);
  if (run.recording.program() == nullptr) text += each ? " each" : " once";
  return (finding.basis == Basis::assumed ? "up to " : "") + text;
}

/// A sentence, or nothing if the saving is known or the finding is not about time.
std::string why_not_predicted(const AnalysedRun& run, const Finding& finding) {
  if (finding.saving || finding.cost == 0) return "";
  const bool changes_kernel = finding.is<BuildOptions>() || finding.is<RegisterSpill>() ||
                              finding.is<PoorWorkSize>() || finding.is<SlowBaseline>();
  const char* reason = changes_kernel ? "the kernel itself would get faster"
                                      : "this run doesn't show how long the new way would take";
  if (!changes_kernel && run.recording.program() != nullptr && !run.analysis.prediction.fixed)
    reason = run.recording.stacks_asked() == Program::Stacks::not_offered
                 ? "the recording is from an older cltare"
                 : "some of the devices' work has no timestamps";
  return std::string(" The gain is not predicted, since ") + reason + ".";
}

const DeviceLoad* transfers_in(const Finding& finding) {
  if (const auto* seen = std::get_if<TransferBound>(&finding.evidence)) return &seen->load;
  if (const auto* seen = std::get_if<PageableTransfer>(&finding.evidence)) return &seen->load;
  return nullptr;
}

/// One for each finding that is not within another.
std::vector<Advice> advice_from(const AnalysedRun& run, const std::vector<Finding>& findings) {
  std::vector<Advice> all;
  for (const std::size_t index : by_saving(findings)) {
    const Finding& finding = findings[index];
    const FindingWords words = words_for(run, finding);
    const RemedyWords& remedy = words.remedy;
    Advice& advice = all.emplace_back(Advice{finding,
                                             remedy.action,
                                             words.title,
                                             describe_saving(run, finding),
                                             {words.message},
                                             remedy.advice_with_condition() + why_not_predicted(run, finding),
                                             remedy.change,
                                             saving_each(run, finding),
                                             example_for(run, finding, remedy),
                                             remedy.condition,
                                             remedy.command});
    // The two findings about a device's transfers give the same figures.
    std::set<DeviceIndex> with_transfers;
    if (const DeviceLoad* load = transfers_in(finding)) with_transfers.insert(load->device);
    for (const Finding& other : findings) {
      if (other.within != index) continue;
      const DeviceLoad* load = transfers_in(other);
      if (load == nullptr || with_transfers.insert(load->device).second)
        advice.evidence.push_back(words_for(run, other).message);
      // No event shows this part, so it would otherwise go unnoticed.
      if (other.is<LaunchTimeCompile>() && finding.is<FirstRunCost>())
        advice.cause =
            format_duration(std::min(other.cost, finding.cost)) + " of it hides in the first launch";
    }
  }
  return all;
}

bool is_about_split(const Finding& finding) {
  return finding.is<SplitSlower>() || finding.is<SplitImbalance>() || finding.is<SharedCores>();
}

/// All but those about the split, with what those had made moot.
std::vector<Finding> without_split_findings(std::vector<Finding> findings) {
  std::erase_if(findings, is_about_split);
  for (Finding& finding : findings) finding.within.reset();
  mark_overlaps(findings);
  return findings;
}

/// The verdict as advice. `estimate` is what the run alone suggests about its split, or null.
std::optional<Advice> advice_on_split(const ShownRun& run, const SplitPoint& best, const Advice* estimate) {
  const SplitPoint* own = run.curve.at(first_share(*run.recording.job()));
  if (own == nullptr || !run.recording.complete()) return std::nullopt;
  const std::string split = describe_split(run.recording, best.percent);
  Advice advice{estimate != nullptr ? estimate->finding
                                    : Finding{.evidence = SplitSlower{}, .place = run.analysis.total.span}};
  advice.finding.saving.reset();
  // Where the verdict says that the second device helps, going without it is worth advice.
  if (is_clearly_faster(best, *own) || (own == run.curve.verdict().first_alone && best.time < own->time)) {
    advice.action = (best.is_one_device() ? "Use " : "Put ") + split;
    advice.cause = "That took " + format_duration(best.time) + ", the best so far";
    advice.saving_each = own->time - best.time;
    advice.saving = format_duration(*advice.saving_each) + " each";
    advice.evidence = {"This split took " + format_duration(own->time) + ", and " + split + " took " +
                       format_duration(best.time) + "."};
    advice.remedy = "Measure a few splits, since fixed costs put the best one where no estimate does.";
    advice.change = {.split = best.percent};
    return advice;
  }
  if (estimate == nullptr) return std::nullopt;
  if (run.curve.is_searched()) {
    const auto* slower = std::get_if<SplitSlower>(&estimate->finding.evidence);
    return slower != nullptr && slower->is_measured && own == &best ? std::optional(*estimate) : std::nullopt;
  }
  advice.action = "Find the best split";
  advice.cause = "The best so far is " + split + ", but one that was not tried may be faster";
  advice.evidence = estimate->evidence;
  advice.remedy = "Let the search measure, since fixed costs put the best split where no estimate does.";
  advice.change = {.searches = true};
  return advice;
}

/// With the curve's verdict in place of all estimates about the split.
std::vector<Advice> advice_with_verdict(const ShownRun& run) {
  std::vector<Advice> estimated = advice_from(run, run.analysis.findings);
  const SplitPoint* best = run.curve.best();
  if (best == nullptr || run.recording.job() == nullptr || run.recording.devices.size() != 2)
    return estimated;
  const auto estimate = std::ranges::find_if(estimated, is_about_split, &Advice::finding);
  std::vector<Advice> all = advice_from(run, without_split_findings(run.analysis.findings));
  if (const auto verdict = advice_on_split(run, *best, estimate != estimated.end() ? &*estimate : nullptr)) {
    const Nanos saving =
        verdict->saving_each.value_or(estimate != estimated.end() ? estimate->saving_each.value_or(0) : 0);
    // The transfers of a device that is to get no rows are moot.
    if (verdict->saving_each && best->is_one_device()) {
      std::erase_if(all, [&](const Advice& one) {
        const DeviceLoad* load = transfers_in(one.finding);
        return load != nullptr && load->device == (best->percent > 0 ? 1 : 0);
      });
    }
    const auto saves_less = [&](const Advice& one) {
      return one.finding.kind >= Finding::Kind::first_run && one.saving_each.value_or(0) < saving;
    };
    all.insert(std::ranges::find_if(all, saves_less), *verdict);
  }
  return all;
}

}  // namespace

std::vector<Advice> advice_for(const ShownRun& run) {
  const auto is_for_later = [](const Advice& one) { return one.finding.kind != Finding::Kind::first_run; };
  std::vector<Advice> all = advice_with_verdict(run);
  if (run.analysis.steady) std::ranges::stable_partition(all, is_for_later);
  if (&run.first.recording == &run.recording) return all;
  std::erase_if(all, std::not_fn(is_for_later));
  for (Advice& advice : advice_from(run.first, run.first.analysis.findings)) {
    advice.is_on_first_run = true;
    advice.evidence.front() += " Those times are from the cold run.";
    if (!is_for_later(advice)) all.push_back(std::move(advice));
  }
  return all;
}

std::string describe_gain(const Advice& advice) {
  return (advice.saving_each || advice.finding.saving ? "saves " : "gain ") + advice.saving;
}

std::string describe_lack_of_advice(const AnalysedRun& run) {
  using enum Category;
  const Analysis& analysis = run.analysis;
  if (!run.recording.complete()) return "Nothing was found in the part that ran.";
  const Budget budget =
      analysis.steady ? analysis.steady->typical.overall : analysis.total.overall.without_tracing();
  if (budget[wait] > budget[compute])
    return "No cause was found, but without timestamps cltare can't see what the device does.";
  const auto busy = [](const Budget& one) { return format_percent(fraction(one[compute], one.wall())); };
  constexpr double least_busy_share = 0.75;
  if (fraction(budget[compute], budget.wall()) >= least_busy_share)
    return "No time is lost around the kernels: the device computes for " + busy(budget) + " of the time.";
  Budget computing;
  computing.add(compute, budget[compute]);
  const Loop* loop = analysis.main_loop();
  return "No single cause was found, but the device computes for only " + busy(budget) + " of the time" +
         (loop != nullptr ? ", and " + busy(loop->later.typical.overall) + " of the loop" : "") +
         ". The rest is " + describe_parts(budget.without(computing)) + ".";
}

}  // namespace cltare
