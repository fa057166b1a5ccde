// Findings that count the same time, or whose remedies would contradict each other, are shown as one.
#include "core/analysis/findings/rules.h"

namespace cltare {
namespace {

/// A specific finding stands for a general one if it explains this much of that one's time.
constexpr double least_covered_share = 0.75;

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

/// Whether `specific` gives the cause of some of the time that `general` counts.
bool explains(const Finding& specific, const Finding& general) {
  using namespace evidence;
  if (general.is<FirstRunCost>()) return specific.is<LaunchTimeCompile>();
  if (general.is<FirstIteration>())
    return specific.is<LaunchTimeCompile>() && !overlap(specific.place, general.place).empty();
  if (device_concerned(specific) != device_concerned(general)) return false;
  if (general.is<TransferBound>()) return specific.is<PageableTransfer>();
  return general.is<LaunchBound>() && (specific.is<SyncEveryLaunch>() || specific.is<LateFlush>());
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

bool covers(const Finding& shown, const Finding& other) {
  const auto yields_to_balance = [](const Finding& finding) {
    const auto* slower = std::get_if<evidence::SplitSlower>(&finding.evidence);
    return slower != nullptr && slower->is_balance_better;
  };
  if (yields_to_balance(shown)) return false;
  if (yields_to_balance(other)) return shown.is<evidence::SplitImbalance>();
  if (explains(shown, other)) return fraction(shown.cost, other.cost) >= least_covered_share;
  if (explains(other, shown)) return fraction(other.cost, shown.cost) < least_covered_share;
  return makes_moot(shown, other);
}

}  // namespace

void mark_overlaps(Findings& findings) {
  const auto cover_of = [&](const Finding& finding) {
    return std::ranges::find_if(findings, [&](const Finding& other) { return covers(other, finding); });
  };
  for (Finding& finding : findings) {
    // The covering one may be covered in turn. No chain leads back, since costs or kinds fall along it.
    for (auto cover = cover_of(finding); cover != findings.end(); cover = cover_of(*cover))
      finding.within = cover - findings.begin();
  }
}

}  // namespace cltare
