#include "core/report/advice.h"

#include <cmath>
#include <set>

#include "core/analysis/findings/savings.h"
#include "core/model/text.h"
#include "core/report/answer.h"
#include "core/report/finding_words.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

using namespace evidence;

struct Action {
  std::string text;
  std::optional<JobChange> change;
};

/// Has one overload for each kind of evidence.
class Actions {
 public:
  explicit Actions(const Recording& recording) : recording_(recording) {}

  Action operator()(const RunFailure& /*seen*/) const { return {"Mend the failure"}; }
  Action operator()(const UnseenWork& /*seen*/) const { return {"Some work may be missing"}; }
  Action operator()(const ProgramFailure& seen) const {
    constexpr auto actions = word_list(
        "Debug the crash", "Check the call's arguments", "Check the kernel's indexes", "Debug the crash",
        "Set the user event", "Use less memory", "Find what sent the signal", "Trace with less of cltare");
    return {std::string(actions.at(static_cast<std::size_t>(seen.cause)))};
  }
  Action operator()(const FailedCall& seen) const { return {"Check " + printable(seen.function)}; }
  Action operator()(const UntrustedTimer& /*seen*/) const { return {"Time with the clock, not events"}; }
  Action operator()(const LaunchTimeCompile& seen) const {
    if (seen.recompiles > 0) return {"Keep one work-group size"};
    return {recording_.program() != nullptr ? "Keep the compiled kernels" : "Launch once before timing"};
  }
  Action operator()(const RepeatedBuild& /*seen*/) const { return {"Build each program once"}; }
  Action operator()(const TransferBound& seen) const {
    return moving(seen.load, "Keep the data on the device", Transfer::resident);
  }
  Action operator()(const PageableTransfer& seen) const {
    return moving(seen.load, "Copy from pinned memory", Transfer::pinned);
  }
  Action operator()(const LaunchBound& seen) const {
    return {seen.is_for_markers ? "Remove needless markers" : "Give each launch more work"};
  }
  Action operator()(const FirstRunCost& seen) const {
    return {seen.cause == Category::compile ? "Compile once, and keep it" : "Set up once, and keep it"};
  }
  Action operator()(const SlowingDown& /*seen*/) const { return {"Measure on a quiet machine"}; }
  Action operator()(const FirstIteration& seen) const {
    return {seen.cost.cause == Category::compile ? "Cache the built program" : "Warm up before timing"};
  }
  Action operator()(const ProgramSlowingDown& seen) const {
    return {seen.is_compute ? "Check for denormal numbers" : "Find what grows"};
  }
  Action operator()(const SpinningThread& seen) const {
    return {seen.polls > 0 ? "Wait, don't poll" : "Leave a core for waiting"};
  }
  Action operator()(const SplitSlower& seen) const {
    return seen.is_measured ? Action{"Keep to " + recording_.device_name(seen.device) + " alone"}
                            : alone(seen.device);
  }
  Action operator()(const SplitImbalance& seen) const {
    Action action{"Give " + recording_.device_name(seen.waiter) + " more " + rows()};
    if (seen.better_split) action.change = {.split = std::round(*seen.better_split)};
    return action;
  }
  Action operator()(const SharedCores& seen) const {
    return recording_.devices.size() == 2 ? alone(seen.quickest) : Action{"Use only one CPU device"};
  }
  Action operator()(const BusyWait& seen) const {
    Action action{"Leave a core for waiting"};
    if (seen.cores > 1 && recording_.devices[seen.processor].can_limit_cores)
      action.change = {.cores = static_cast<std::uint32_t>(seen.cores - 1)};
    return action;
  }
  Action operator()(const SlowBaseline& /*seen*/) const { return {"Update OpenBLAS"}; }
  Action operator()(const SyncEveryLaunch& /*seen*/) const { return {"Wait once for many launches"}; }
  Action operator()(const LateFlush& /*seen*/) const { return {"Flush after enqueueing"}; }
  Action operator()(const SerialisedDevices& /*seen*/) const { return {"Start both devices, then wait"}; }
  Action operator()(const RepeatedAllocation& /*seen*/) const { return {"Make the buffers once"}; }
  Action operator()(const Leak& seen) const { return {"Release each " + std::string(word(seen.object))}; }
  Action operator()(const HostBound& seen) const {
    constexpr auto actions =
        word_list("Wait, don't sleep", "Keep the device busy", "Speed up your own code", "Make fewer calls");
    return {std::string(actions.at(static_cast<std::size_t>(seen.cause)))};
  }
  Action operator()(const SmallTransfers& seen) const {
    if (!seen.is_each_iteration) return {seen.is_upload ? "Write it all at once" : "Read it all at once"};
    return {seen.is_upload ? "Pass it as an argument" : "Read the result less often"};
  }
  Action operator()(const RepeatedTransfer& seen) const {
    return {seen.is_round_trip ? "Leave the data on the device" : "Upload it once"};
  }
  Action operator()(const SlowBuild& seen) const {
    return {seen.is_cached == true ? "Keep the driver's cache" : "Cache the built program"};
  }
  Action operator()(const RepeatedKernel& /*seen*/) const { return {"Make each kernel once"}; }
  Action operator()(const BuildOptions& /*seen*/) const { return {"Turn the optimiser on"}; }
  Action operator()(const RegisterSpill& /*seen*/) const { return {"Use less private memory"}; }
  Action operator()(const PoorWorkSize& seen) const {
    constexpr auto actions = word_list("Pad the work size", "Use larger groups", "Use more groups");
    return {std::string(actions.at(static_cast<std::size_t>(seen.cause)))};
  }
  Action operator()(const PartialTiming& /*seen*/) const { return {"Time all of the work"}; }

 private:
  [[nodiscard]] std::string rows() const { return std::string(facts_of(*recording_.job()).row_noun()) + "s"; }

  [[nodiscard]] Action alone(DeviceIndex device) const {
    Action action{"Give " + recording_.device_name(device) + " all " + rows()};
    if (recording_.devices.size() == 2) action.change = {.split = device == 0 ? 100 : 0};
    return action;
  }

  /// `text` and `transfer` are for a device with memory of its own.
  [[nodiscard]] Action moving(const DeviceLoad& load, const char* text, Transfer transfer) const {
    if (recording_.devices[load.device].shares_host_memory) {
      text = "Map the buffers, don't copy";
      transfer = Transfer::mapped;
    }
    const Plan* job = recording_.job();
    if (job == nullptr || job->transfer == transfer) return {text};
    return {text, JobChange{.transfer = transfer}};
  }

  const Recording& recording_;
};

std::optional<Nanos> saving_each(const AnalysedRun& run, const Finding& finding) {
  const auto& steady = run.analysis.steady;
  if (!finding.saving || !steady || finding.kind != Finding::Kind::steady) return std::nullopt;
  return std::min(*finding.saving / std::ssize(steady->walls), steady->typical.overall.wall());
}

std::string describe_saving(const AnalysedRun& run, const Finding& finding) {
  if (!finding.saving) return finding.cost > 0 ? "not predicted" : "";
  if (run.recording.program() != nullptr) return format_duration(*finding.saving);
  const std::optional<Nanos> each = saving_each(run, finding);
  return each ? format_duration(*each) + " each" : format_duration(*finding.saving) + " once";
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
    const Action action = std::visit(Actions(run.recording), finding.evidence);
    Advice& advice = all.emplace_back(Advice{finding,
                                             action.text,
                                             words.title,
                                             describe_saving(run, finding),
                                             {words.message},
                                             words.advice_with_condition() + why_not_predicted(run, finding),
                                             action.change,
                                             saving_each(run, finding),
                                             example_for(run, finding),
                                             words.condition});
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
  const Budget& budget = analysis.steady ? analysis.steady->typical.overall : analysis.total.overall;
  if (budget[wait] > budget[compute])
    return "No cause was found, but without timestamps cltare can't see what the device does.";
  const auto busy = [](const Budget& one) { return format_percent(fraction(one[compute], one.wall())); };
  constexpr double least_busy_share = 0.75;
  if (fraction(budget[compute], budget.wall()) >= least_busy_share)
    return "Nothing to change: the device computes for " + busy(budget) + " of the time.";
  Budget computing;
  computing.add(compute, budget[compute]);
  const Loop* loop = analysis.main_loop();
  return "No single cause was found, but the device computes for only " + busy(budget) + " of the time" +
         (loop != nullptr ? ", and " + busy(loop->later.typical.overall) + " of the loop" : "") +
         ". The rest is " + describe_parts(budget.without(computing)) + ".";
}

}  // namespace cltare
