// Kernels that are slow because of how they were built or launched. What a remedy gains is not predicted,
// since the kernel itself would get faster.
#include <cmath>
#include <map>

#include "core/analysis/findings/rules.h"
#include "core/analysis/findings/savings.h"
#include "core/model/text.h"

namespace cltare::rules {
namespace {

using evidence::PoorWorkSize;

/// Slow paths of functions such as sin take some tens of bytes without harm.
constexpr std::uint64_t least_spilled_bytes = 128;
/// A shorter launch is mostly its fixed cost, which no work size changes.
constexpr Nanos least_launch_time = 50 * microsecond;
constexpr Nanos least_launch_time_for_groups = 250 * microsecond;
/// On a CPU, a group that takes this long has a loop of its own, and is meant to be small.
constexpr Nanos longest_tiny_group = 20 * microsecond;
constexpr std::uint64_t least_group_on_cpu = 4;

/// `examine` gives the evidence against some launches, or none. Those of one kernel from one line are blamed
/// together, if they matter. The finding has the evidence of the longest, and the time of all.
template <class Evidence>
void find_in_launches(const AnalysedRun& run, Findings& findings, const auto& examine) {
  std::map<std::tuple<SiteId, DeviceIndex, NameId>, Finding> suspects;
  for (const LaunchTotal& launches : run.analysis.by_site.launches) {
    if (launches.samples.empty() || launches.variant.build == nullptr) continue;
    std::optional<Evidence> seen = examine(launches, run.recording.devices[launches.device]);
    if (!seen) continue;
    seen->longest = {launches.device, std::string(run.recording.name(launches.name))};
    Finding& suspect =
        suspects.try_emplace({launches.site, launches.device, launches.name}, Finding{*seen}).first->second;
    evidence::AlikeLaunches& alike = std::get<Evidence>(suspect.evidence).longest;
    alike.count += launches.variant.count;
    alike.time = suspect.cost = bounded_sum(suspect.cost, launches.variant.time.value_or(0));
    suspect.place = hull(suspect.place, hull(launches.samples.front(), launches.samples.back()));
  }
  Finding finding;
  Blame blame(run.analysis);
  Nanos longest = 0;
  for (auto& [key, suspect] : suspects) {
    // A launch that is not repeated is no part of any loop's pace.
    if (std::get<Evidence>(suspect.evidence).longest.count == 1) suspect.kind = Finding::Kind::first_run;
    if (suspect.cost == 0 || !matters(run, suspect)) continue;
    if (suspect.cost > longest) finding.evidence = suspect.evidence;
    longest = std::max(longest, suspect.cost);
    finding.cost = bounded_sum(finding.cost, suspect.cost);
    finding.place = hull(finding.place, suspect.place);
    blame.add(std::get<SiteId>(key), suspect.cost);
  }
  if (finding.cost == 0) return;
  finding.sites = blame.sites();
  findings.push_back(finding);
}

double product_of(const std::vector<std::uint64_t>& sides) {
  double product = 1;
  for (const std::uint64_t side : sides) product *= static_cast<double>(side);
  return product;
}

/// The most work-items in a group whose sides divide the grid's.
std::uint64_t largest_dividing_group(std::vector<std::uint64_t> sides, std::uint64_t limit) {
  sides.resize(3, 1);
  const auto divisors = [&](std::uint64_t side) {
    std::vector<std::uint64_t> all;
    for (std::uint64_t divisor = 1; divisor <= limit && divisor * divisor <= side; ++divisor) {
      if (side % divisor != 0) continue;
      all.push_back(divisor);
      if (side / divisor <= limit) all.push_back(side / divisor);
    }
    return all;
  };
  std::vector<std::uint64_t> sizes{1};
  for (const std::uint64_t side : sides) {
    std::vector<std::uint64_t> longer;
    for (const std::uint64_t divisor : divisors(std::max<std::uint64_t>(side, 1))) {
      for (auto size = sizes.begin(); size != sizes.end() && *size * divisor <= limit; ++size)
        longer.push_back(*size * divisor);
    }
    std::ranges::sort(longer);
    longer.erase(std::unique(longer.begin(), longer.end()), longer.end());
    sizes = std::move(longer);
  }
  return sizes.back();
}

/// From OpenCL C 2.0 on, a driver may end a grid with a smaller group. These two never do.
bool may_have_uneven_groups(std::string_view options, const DeviceInfo& device) {
  const bool is_recent = options.find("-cl-std=CL2") != std::string_view::npos ||
                         options.find("-cl-std=CL3") != std::string_view::npos;
  return is_recent && device.vendor_id != nvidia_vendor && !device.id.starts_with("pocl/");
}

std::optional<PoorWorkSize> examine_work_size(const Recording& recording, const LaunchTotal& launches,
                                              const DeviceInfo& device) {
  const KernelVariant& build = *launches.variant.build;
  const WorkSize* size = launches.variant.work_size;
  const Nanos each = launches.variant.time.value_or(0) / launches.timed;
  if (size == nullptr || build.largest_group == 0 || build.group_multiple == 0 || each < least_launch_time)
    return std::nullopt;
  const bool is_drivers_choice = size->local.empty();
  const double items = product_of(size->global);
  const double lanes = device.is_processor() ? 1 : build.group_multiple;
  const std::uint64_t limit = std::min(build.largest_group, 8192U);
  const double group = is_drivers_choice ? static_cast<double>(largest_dividing_group(size->global, limit))
                                         : std::max(product_of(size->local), 1.0);
  // Intel counts each execution unit, of which a group takes several.
  const bool counts_lanes = is_drivers_choice || (device.vendor_id == intel_vendor && !device.is_processor());
  const double groups = std::ceil(items / (counts_lanes ? lanes : group));
  const auto seen = [&](PoorWorkSize::Cause cause) {
    const auto whole = [](double count) {
      return static_cast<std::uint64_t>(std::min<double>(count, latest_time));
    };
    return PoorWorkSize{{}, cause, *size, whole(group), whole(groups), build.group_multiple};
  };
  if (2 * groups <= device.compute_units && each >= least_launch_time_for_groups)
    return seen(PoorWorkSize::Cause::few_groups);
  const bool is_tiny = device.is_processor() ? group < least_group_on_cpu &&
                                                   static_cast<double>(each) * device.compute_units * group <
                                                       longest_tiny_group * items
                                             : 2 * group < lanes;
  if (!is_tiny || build.largest_group < 2 * group || items < 2 * build.group_multiple) return std::nullopt;
  if (!is_drivers_choice) return seen(PoorWorkSize::Cause::idle_lanes);
  if (may_have_uneven_groups(recording.name(build.options), device) || items <= build.largest_group)
    return std::nullopt;
  return seen(PoorWorkSize::Cause::indivisible);
}

}  // namespace

void build_options(const UsersCalls& run, Findings& findings) {
  using evidence::BuildOptions;
  const auto examine = [&](const LaunchTotal& launches,
                           const DeviceInfo& /*device*/) -> std::optional<BuildOptions> {
    const std::string_view options = run.recording.name(launches.variant.build->options);
    for (const std::string& option : split_words(options).value_or(std::vector<std::string>{})) {
      if (option == "-cl-opt-disable" || option == "-O0" || option == "-cl-nv-opt-level=0")
        return {{{}, option}};
    }
    return std::nullopt;
  };
  find_in_launches<BuildOptions>(run, findings, examine);
  if (findings.empty() || !findings.back().is<BuildOptions>()) return;
  // The line to change is the build's.
  Blame builds(run.analysis);
  for (const BuildTotal& build : run.analysis.by_site.builds) {
    if (run.recording.name(build.options).find(std::get<BuildOptions>(findings.back().evidence).option) !=
        std::string_view::npos)
      builds.add(build.site, build.time);
  }
  const std::vector<SiteId> sites = builds.sites();
  findings.back().sites.insert(findings.back().sites.begin(), sites.begin(), sites.end());
}

void register_spill(const UsersCalls& run, Findings& findings) {
  using evidence::RegisterSpill;
  find_in_launches<RegisterSpill>(run, findings, [](const LaunchTotal& launches, const DeviceInfo& device) {
    // A CPU keeps private memory on its stack, which is quick.
    const std::uint64_t bytes = launches.variant.build->private_bytes;
    return device.type == DeviceType::gpu && bytes >= least_spilled_bytes
               ? std::optional(RegisterSpill{{}, bytes})
               : std::nullopt;
  });
}

void work_size(const UsersCalls& run, Findings& findings) {
  find_in_launches<PoorWorkSize>(run, findings, [&](const LaunchTotal& launches, const DeviceInfo& device) {
    return examine_work_size(run.recording, launches, device);
  });
}

}  // namespace cltare::rules
