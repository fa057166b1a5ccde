// Findings that count the same time, or whose remedies would contradict each other, are shown as one.
#include "core/analysis/findings/rules.h"

namespace cltare {
namespace {

/// A specific finding stands for a general one if it explains this much of that one's time.
constexpr double least_covered_share = 0.75;
/// Two causes can share a bottleneck, so each need explain less of that.
constexpr double least_share_of_bottleneck = 1.0 / 3;

std::optional<DeviceIndex> device_concerned(const Finding& finding) {
  return std::visit(
      [](const auto& seen) -> std::optional<DeviceIndex> {
        if constexpr (requires { seen.load; }) return seen.load.device;
        if constexpr (requires { seen.quickest; }) return seen.quickest;
        if constexpr (requires { DeviceIndex{seen.device}; }) return seen.device;
        return std::nullopt;
      },
      finding.evidence);
}

bool is_first_iteration(const Finding& finding) {
  const auto* first = std::get_if<evidence::FirstRunCost>(&finding.evidence);
  return first != nullptr && first->is_loop;
}

/// Staging explains little where pinned memory was measured to be hardly faster.
Nanos time_explained(const Finding& specific) {
  const bool is_measured = specific.remedy() == Remedy::pin && specific.saving;
  return is_measured ? std::min(specific.cost, 3 * *specific.saving) : specific.cost;
}

/// Whether `specific` gives the cause of some of the time that `general` counts.
bool explains(const Finding& specific, const Finding& general) {
  using namespace evidence;
  if (general.is<FirstRunCost>())
    return (specific.is<LaunchTimeCompile>() || specific.is<SlowBuild>()) &&
           (!is_first_iteration(general) || !overlap(specific.place, general.place).empty());
  return general.is<TransferBound>() && specific.is<PageableTransfer>() &&
         device_concerned(specific) == device_concerned(general);
}

/// Whether `general` is only a symptom of `cause`. Where that explains too little of it, both are shown.
bool is_symptom_of(const Finding& cause, const Finding& general) {
  using namespace evidence;
  const auto is_any = [&]<class... Causes>(const Causes&... /*kinds*/) {
    return (cause.is<Causes>() || ...);
  };
  const auto device = device_concerned(cause);
  if (device && device_concerned(general) && device != device_concerned(general)) return false;
  if (const auto* bound = std::get_if<KernelBound>(&general.evidence))
    return (is_any(BuildOptions{}, RegisterSpill{}, PoorWorkSize{}, UnusedDevice{}) ||
            cause.remedy() == Remedy::flush_denormals) &&
           fraction(cause.cost, bound->longest.time) >= least_share_of_bottleneck;
  // One change mends both.
  if (cause.remedy() == Remedy::step_on_device && general.remedy() == Remedy::step_on_device)
    return std::pair(cause.cost, cause.evidence.index()) >
               std::pair(general.cost, general.evidence.index()) &&
           !explains(general, cause);
  bool is_related = general.is<LaunchTimeCompile>() && cause.is<ChangingSource>();
  if (general.is<LaunchBound>())
    is_related = is_any(SyncEveryLaunch{}, LateFlush{}, SmallTransfers{}, RepeatedTransfer{},
                        RepeatedAllocation{}, RepeatedKernel{});
  if (general.is<TransferBound>() || general.is<PageableTransfer>())
    is_related = cause.is<RepeatedTransfer>();
  if (general.is<SmallTransfers>() || general.is<RepeatedAllocation>())
    is_related = cause.is<RepeatedTransfer>() && std::ranges::count(cause.sites, general.site()) > 0;
  if (const auto* idle = std::get_if<HostBound>(&general.evidence);
      idle != nullptr && idle->cause != HostBound::Cause::asleep && general.cost > 0)
    is_related = cause.is<RepeatedKernel>() ||
                 (idle->cause == HostBound::Cause::many_calls && is_any(SmallTransfers{}, SyncEveryLaunch{}));
  // A cause's cost is time in calls and commands, so only its saving can explain the time outside them.
  const Nanos explained =
      general.is<HostBound>() ? cause.saving.value_or(0) : std::max(cause.cost, cause.saving.value_or(0));
  return is_related && fraction(explained, general.cost) >= least_share_of_bottleneck;
}

/// Whether the remedy of `winner`, which is to use one device alone, leaves nothing of `other` to mend.
bool makes_moot(const Finding& winner, const Finding& other) {
  using namespace evidence;
  if (!winner.is<SplitSlower>() && !winner.is<SharedCores>()) return false;
  if (other.is<SplitImbalance>() || other.is<BusyWait>()) return true;
  if (other.is<SharedCores>()) return winner.is<SplitSlower>();
  const bool is_bottleneck =
      other.is<TransferBound>() || other.is<PageableTransfer>() || other.is<LaunchBound>();
  return is_bottleneck && device_concerned(other) != device_concerned(winner);
}

}  // namespace

bool covers(const Finding& shown, const Finding& other) {
  const auto yields_to_balance = [](const Finding& finding) {
    const auto* slower = std::get_if<evidence::SplitSlower>(&finding.evidence);
    return slower != nullptr && slower->is_balance_better;
  };
  if (yields_to_balance(shown)) return false;
  if (yields_to_balance(other)) return shown.is<evidence::SplitImbalance>();
  if (explains(shown, other))
    return fraction(time_explained(shown), other.cost) >=
           (is_first_iteration(other) ? least_share_of_bottleneck : least_covered_share);
  // A first iteration has no remedy that saves time, so it must not hide one that does.
  if (explains(other, shown))
    return !is_first_iteration(shown) && fraction(time_explained(other), shown.cost) < least_covered_share;
  return is_symptom_of(shown, other) || makes_moot(shown, other);
}

void mark_overlaps(Findings& findings) {
  const auto cover_of = [&](const Finding& finding) {
    return std::ranges::find_if(findings, [&](const Finding& other) { return covers(other, finding); });
  };
  for (Finding& finding : findings) {
    // The covering one may be covered in turn. A chain that leads back has no end to show in its place.
    auto cover = cover_of(finding);
    for (std::size_t steps = 0; cover != findings.end() && steps < findings.size();
         ++steps, cover = cover_of(*cover))
      finding.within = cover - findings.begin();
    if (cover != findings.end()) finding.within.reset();
  }
}

}  // namespace cltare
