// Kernels that have the time, and what their builds, work sizes and devices add to it. What a remedy gains is
// seldom predicted, since the kernel itself would get faster.
#include <cmath>
#include <map>

#include "core/analysis/findings/remedies.h"
#include "core/analysis/findings/rules.h"
#include "core/analysis/findings/savings.h"
#include "core/model/text.h"

namespace cltare::rules {
namespace {

using evidence::PoorWorkSize;

/// A shorter launch is mostly its fixed cost, which no work size changes.
constexpr Nanos least_launch_time = 50 * microsecond;
constexpr Nanos least_launch_time_for_groups = 250 * microsecond;
/// On a CPU, a group that takes this long has a loop of its own, and is meant to be small.
constexpr Nanos longest_tiny_group = 20 * microsecond;
constexpr std::uint64_t least_group_on_cpu = 4;

/// `examine` gives the evidence against some launches, or none. Those of one kernel from one line are blamed
/// together, if they matter. The finding has the evidence of the longest, and the time of all.
template <class Evidence>
void find_in_launches(const ProfiledRun& run, Findings& findings, Remedy remedy, const auto& examine) {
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
  Finding finding{.proposals = {{remedy}}};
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

/// From OpenCL C 2.0 on, a driver may end a grid with a smaller group. NVIDIA's and PoCL never do.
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
  find_in_launches<BuildOptions>(run, findings, Remedy::optimise, examine);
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
  find_in_launches<RegisterSpill>(run, findings, Remedy::less_private_memory,
                                  [](const LaunchTotal& launches, const DeviceInfo& device) {
                                    // A CPU keeps private memory on its stack, which is quick.
                                    const std::uint64_t bytes = launches.variant.private_bytes.value_or(0);
                                    return device.type == DeviceType::gpu && bytes >= least_spilled_bytes
                                               ? std::optional(RegisterSpill{{}, bytes})
                                               : std::nullopt;
                                  });
}

void work_size(const UsersCalls& run, Findings& findings) {
  find_in_launches<PoorWorkSize>(run, findings, Remedy::pad_grid,
                                 [&](const LaunchTotal& launches, const DeviceInfo& device) {
                                   return examine_work_size(run.recording, launches, device);
                                 });
  if (const auto* seen = findings.empty() ? nullptr : std::get_if<PoorWorkSize>(&findings.back().evidence))
    findings.back().proposals[0].remedy =
        std::array{Remedy::pad_grid, Remedy::larger_groups, Remedy::more_groups}.at(
            static_cast<std::size_t>(seen->cause));
}

/// Whether kernels have most of the time that is left once the drivers have loaded and compiled.
bool do_kernels_dominate(const Profile& analysis) {
  constexpr Nanos least_compute = 20 * millisecond;
  constexpr double least_share_of_run = 0.1;
  const Budget all = analysis.total.overall.without_tracing();
  const Nanos compute = all[Category::compute];
  const Loop* loop = analysis.main_loop();
  const Budget& typical = loop != nullptr ? loop->later.typical.overall : all;
  const bool has_most = 2 * compute >= all.wall() - all[Category::startup] - all[Category::compile] ||
                        2 * typical[Category::compute] > typical.wall();
  return has_most && compute >= least_compute && fraction(compute, all.wall()) >= least_share_of_run;
}

/// Half of the kernel's time is in launches that take as long as this one, or longer.
void find_typical_launch(const ProfiledRun& run, const Total& kernel, Finding& finding) {
  struct Timed {
    Nanos time = 0;
    std::int64_t number = 0;
    const Call* call = nullptr;
  };
  constexpr std::int64_t most_samples = 4096;
  std::vector<Timed> samples;
  std::int64_t number = 0;
  Nanos rest = 0;
  for (const Call& call : run.analysis.timing.calls.all()) {
    const Command* command = run.analysis.timing.calls.enqueued_by(call);
    if (command == nullptr || command->kind != CommandKind::kernel ||
        run.recording.name(command->name) != kernel.name)
      continue;
    const auto placed = number++ % (kernel.count / most_samples + 1) == 0
                            ? run.analysis.timing.placed_command_of(run.recording, call)
                            : std::nullopt;
    if (!placed || run.recording.device_of(call.queue) != kernel.device) continue;
    samples.push_back({placed->running().length(), number, &call});
    rest = bounded_sum(rest, placed->running().length());
  }
  std::ranges::stable_sort(samples, std::greater{}, &Timed::time);
  rest /= 2;
  const auto typical =
      std::ranges::find_if(samples, [&](const Timed& one) { return (rest -= one.time) <= 0; });
  if (typical == samples.end()) return;
  auto& seen = std::get<evidence::KernelBound>(finding.evidence);
  seen.launch_time = typical->time;
  if (run.recording.program()->records_after == 0 && !run.recording.may_lack_commands())
    seen.launch = typical->number;
  finding.sites = site_list(run.analysis.sites.of(*typical->call));
  finding.place = run.analysis.timing.placed_command_of(run.recording, *typical->call)
                      .value_or(PlacedCommand{})
                      .running();
}

void kernel_bound(const UsersCalls& run, Findings& findings) {
  const Profile& analysis = run.analysis;
  if (!do_kernels_dominate(analysis) || analysis.kernels.empty()) return;
  const Total& kernel = analysis.kernels.front();
  if (!kernel.time || kernel.device == no_device) return;
  // No time is known to be lost, so it has no cost.
  Finding finding{evidence::KernelBound{{kernel.device, kernel.name, kernel.count, kernel.time->total},
                                        analysis.total.overall[Category::compute],
                                        analysis.total.overall.without_tracing().wall()},
                  0,
                  analysis.total.span,
                  {{Remedy::speed_up_kernel}}};
  find_typical_launch(run, kernel, finding);
  findings.push_back(finding);
}

/// Multiply-adds a microsecond. It errs high for a CPU and low for an unknown GPU, so that no weak GPU is
/// advised.
double rough_peak(const DeviceInfo& device) {
  constexpr double fewest_gpu_lanes = 8;
  const double lanes = device.is_processor() ? 2.0 * std::max(device.float_lanes, 4U)
                                             : std::max<double>(device.lanes_per_unit, fewest_gpu_lanes);
  return lanes * std::max(device.compute_units, 1U) * std::max(device.clock_mhz, 1U);
}

void unused_device(const UsersCalls& run, Findings& findings) {
  constexpr double least_ratio = 3;
  const auto& [recording, analysis] = static_cast<const ProfiledRun&>(run);
  if (recording.offered_devices.empty() || recording.devices.empty() || !do_kernels_dominate(analysis))
    return;
  const std::vector<DeviceInfo>& offered = recording.offered_devices;
  const auto used = static_cast<DeviceIndex>(
      std::ranges::max_element(analysis.total.devices, {},
                               [](const Budget& one) { return one[Category::compute]; }) -
      analysis.total.devices.begin());
  const auto is_idle = [&](const DeviceInfo& one) {
    return !one.is_processor() && std::ranges::count(recording.devices, one.id, &DeviceInfo::id) == 0;
  };
  const auto stronger = std::ranges::max_element(
      offered, {}, [&](const DeviceInfo& one) { return is_idle(one) ? rough_peak(one) : 0; });
  const auto listed_as = std::ranges::find(offered, recording.devices[used].id, &DeviceInfo::id);
  if (!is_idle(*stronger) || listed_as == offered.end()) return;
  const evidence::UnusedDevice seen{used, static_cast<std::size_t>(stronger - offered.begin()),
                                    rough_peak(*stronger) / rough_peak(*listed_as),
                                    analysis.total.overall.without_tracing().wall()};
  if (seen.ratio < least_ratio) return;
  const Rewrite change{[&recording = recording, seen](Step& step) {
    if (step.command != nullptr && step.command->record->kind == CommandKind::kernel &&
        recording.device_of(step.record->queue) == seen.used)
      step.run = static_cast<Nanos>(static_cast<double>(step.run) / seen.ratio);
  }};
  Blame blame(analysis);
  for (const SiteTotal& total : analysis.by_site.sites) {
    if (function_info(recording.name(total.function)).object == ObjectKind::context) blame.add(total.site, 0);
  }
  findings.push_back({seen,
                      analysis.total.devices[used][Category::compute],
                      analysis.total.span,
                      {{Remedy::use_other_device, change}},
                      blame.sites()});
}

}  // namespace

void check_kernels(const ProfiledRun& run, Findings& findings) {
  apply_rules(run, findings, build_options, register_spill, work_size, kernel_bound, unused_device);
}

}  // namespace cltare::rules
