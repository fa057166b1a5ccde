// Devices that spend more time on transfers or on launches than on computing.
#include "core/analysis/findings/remedies.h"
#include "core/analysis/findings/rules.h"
#include "core/model/large_vector.h"

namespace cltare::rules {
namespace {

using enum Category;

/// Below this, a transfer's time is the command's fixed cost, not that of its bytes.
constexpr double least_large_transfer = 256 * 1024;
/// Overhead bounds a device if it takes longer than compute, and more than this share of the wall time.
constexpr double bounding_share = 1.0 / 3;
constexpr double least_pageable_share = 0.2;
/// Over a whole run, a device with less to do than this has nothing worth a remedy.
constexpr Nanos least_device_time = 5 * millisecond;
/// With fewer, the time is that of loading each kernel once.
constexpr std::size_t least_commands = 20;

struct Traffic {
  double bytes = 0;
  double pageable_bytes = 0;
  double transfers = 0;
  std::size_t commands = 0;
  Interval span;  ///< Of all commands, whether they move data or not.
};

Traffic traffic_within(const ProfiledRun& run, DeviceIndex device, Interval range) {
  Traffic traffic;
  for (const PlacedCommand& command : run.analysis.timing.devices[device].commands) {
    if (!range.contains(command.enqueue.begin)) continue;
    ++traffic.commands;
    traffic.span = hull(traffic.span, {command.enqueue.begin, command.at.end});
    const Command& record = *command.record;
    if (command.has_stalled() && command.stall_cause == upload) {
      traffic.bytes += static_cast<double>(std::uint64_t{record.new_data_mib} << 20);
      ++traffic.transfers;
    }
    const bool is_mapping = record.kind == CommandKind::map || record.kind == CommandKind::unmap;
    const bool moves_data = is_mapping
                                ? !run.recording.devices[device].shares_host_memory
                                : record.kind == CommandKind::write || record.kind == CommandKind::read;
    if (!moves_data || record.bytes == 0) continue;
    traffic.bytes += static_cast<double>(record.bytes);
    if (record.is_pageable && !is_mapping) traffic.pageable_bytes += static_cast<double>(record.bytes);
    ++traffic.transfers;
  }
  return traffic;
}

/// Names the function that takes the most time in those categories, at its worst line.
void name_call(const ProfiledRun& run, const std::vector<SiteId>& sites,
               std::initializer_list<Category> guilty, evidence::DeviceLoad& load) {
  const Profile& analysis = run.analysis;
  if (const auto site =
          std::ranges::find(analysis.by_site.sites, sites.empty() ? SiteId{} : sites[0], &SiteTotal::site);
      site != analysis.by_site.sites.end()) {
    load.call = run.recording.name(site->function);
    load.calls = site->function_calls;
    return;
  }
  const bool is_for_launches = std::ranges::count(guilty, launch) > 0;
  Nanos longest = -1;
  for (const Total& total : analysis.calls) {
    const FunctionInfo& function = function_info(total.name);
    const Nanos own = total.time ? total.time->total - total.waiting : 0;
    if (own <= longest || !(function.may_wait() || (is_for_launches && function.launches())) ||
        (!is_for_launches && function.role != FunctionRole::enqueue))
      continue;
    longest = own;
    load.call = total.name;
    load.calls = total.count;
  }
}

bool enqueues_marker(const FunctionInfo& function) {
  using enum ApiFunction;
  return function.id == clEnqueueMarker || function.id == clEnqueueMarkerWithWaitList ||
         function.id == clEnqueueBarrier || function.id == clEnqueueBarrierWithWaitList;
}

/// With each marker go the flush and the release that follow it, and what it cost the launches to wait for
/// it.
Edit without_markers(const Recording& recording, const Prices& prices, CallSet dropped) {
  return [&recording, &prices, dropped = std::move(dropped),
          markers = std::vector<std::int64_t>(recording.threads.size() + 1),
          queue = QueueId{}](Step& step) mutable {
    const FunctionInfo& function = recording.function(*step.record);
    std::int64_t& unreleased = markers[recording.thread_slot(step.record->thread)];
    const bool is_marker = dropped.contains(step);
    const bool is_release = function.id == ApiFunction::clReleaseEvent && unreleased > 0;
    if (is_marker || is_release || (function.role == FunctionRole::flush && step.record->queue == queue))
      step.drop();
    unreleased += (is_marker ? 1 : 0) - (is_release ? 1 : 0);
    if (step.command != nullptr && function.launches() && !step.command->has_stalled()) {
      const CommandPrice& price = prices[recording.device_of(step.record->queue)].of(CommandKind::kernel);
      if (price.call > 0) step.limit_overhead(std::max(price.call, price.gap));
    }
    if (function.role == FunctionRole::enqueue) queue = is_marker ? step.record->queue : QueueId{};
  };
}

/// The device's large pageable transfers become maps where it shares the host's memory, and are otherwise
/// pinned. None if the rate of that is not known.
Edit without_staging(const ProfiledRun& run, DeviceIndex device) {
  constexpr Nanos longest_fixed_cost = 30 * microsecond;
  const DevicePrices& prices = run.analysis.prices[device];
  const bool maps = run.recording.devices[device].shares_host_memory;
  if (!maps && !prices.nanos_per_byte(CommandKind::write, Transfer::pinned)) return nullptr;
  return [&recording = run.recording, &prices, device, maps](Step& step) {
    const Command* command = step.command != nullptr ? step.command->record : nullptr;
    if (command == nullptr || recording.device_of(command->queue) != device ||
        static_cast<double>(command->bytes) < least_large_transfer ||
        !(maps ? command->kind == CommandKind::write || command->kind == CommandKind::read
               : command->is_pageable))
      return;
    const double time = maps ? 0
                             : prices.nanos_per_byte(command->kind, Transfer::pinned).value_or(0) *
                                   static_cast<double>(command->bytes);
    step.run = static_cast<Nanos>(std::min(static_cast<double>(step.run), time));
    if (!maps) step.limit_overhead(longest_fixed_cost);
    if (!command->is_blocking) step.stop_waiting();
  };
}

/// What a job's resident mode does.
Edit without_transfers(const Recording& recording, DeviceIndex device) {
  return [&recording, device](Step& step) {
    const Category category =
        step.command != nullptr ? category_of(step.command->record->kind) : Category::host;
    if (recording.device_of(step.record->queue) == device &&
        (category == Category::upload || category == Category::download))
      step.drop();
  };
}

/// A job's remedies are its resident, pinned and mapped modes, which assume nothing.
std::vector<Proposal> transfer_remedies(const ProfiledRun& run, const Finding& finding, DeviceIndex device) {
  const bool maps = run.recording.devices[device].shares_host_memory;
  const bool pins = !maps && finding.is<evidence::PageableTransfer>();
  Proposal proposal{pins ? Remedy::pin : Remedy::move_less};
  if (maps) proposal.remedy = Remedy::map;
  // How much of its data a program could keep on the device is not known.
  if (maps || pins) proposal.change.timing = without_staging(run, device);
  if (const Plan* job = run.recording.job()) {
    proposal.basis = Basis::observed;
    if (!pins) proposal.change.timing = without_transfers(run.recording, device);
    if (job->transfer == (maps ? Transfer::mapped : Transfer::resident)) proposal.change.timing = nullptr;
  }
  return {host_step_on_device(run, finding.sites).value_or(proposal)};
}

/// The costliest first. But among transfers those of a host's step lead, since only they are to be changed.
std::vector<SiteId> guilty_lines(const ProfiledRun& run, std::initializer_list<Category> guilty) {
  std::vector<SiteId> lines = Blame(run.analysis).add(guilty).sites();
  if (std::ranges::count(guilty, launch) == 0) put_host_steps_first(run, lines);
  return lines;
}

/// The line's launches that follow one of its own with no transfer between. With too few of those it is all
/// of them, since only then would joining gain anything.
Calls launches_to_join(const ProfiledRun& run, const Calls& launches) {
  constexpr std::size_t least_in_a_row = 4;
  Calls following;
  for (std::size_t index = 1; index < launches.size(); ++index) {
    const auto is_transfer = [&](const Call& call) {
      const Command* command = run.analysis.timing.calls.command_of(call);
      return command != nullptr && command->kind != CommandKind::kernel;
    };
    if (std::none_of(launches[index - 1] + 1, launches[index], is_transfer))
      following.push_back(launches[index]);
  }
  return (launches.size() - following.size()) * least_in_a_row <= launches.size() ? following : launches;
}

std::vector<Proposal> launch_remedies(const ProfiledRun& run, Finding& finding) {
  const auto& [recording, analysis] = run;
  auto& seen = std::get<evidence::LaunchBound>(finding.evidence);
  const FunctionInfo& guilty = function_info(seen.load.call);
  seen.is_for_markers = enqueues_marker(guilty);
  if (!seen.is_for_markers && !guilty.launches()) return {{Remedy::more_work}};
  Calls calls;
  CallSet markers(analysis.timing.calls);
  for (const Call& call : analysis.timing.calls.all()) {
    if (recording.function(call).id != guilty.id || analysis.sites.of(call) != finding.site()) continue;
    push(calls, &call);
    if (seen.is_for_markers) markers.add(call);
  }
  return {seen.is_for_markers
              ? Proposal{Remedy::remove_markers,
                         with_fate(run, calls, Fate::dropped,
                                   without_markers(recording, analysis.prices, std::move(markers)))}
              : Proposal{Remedy::join_launches, with_fate(run, launches_to_join(run, calls), Fate::joined)},
          {Remedy::more_work}};
}

/// Looks at the steady iteration, or at the whole run if `steady` is null.
void examine(const ProfiledRun& run, DeviceIndex device, const Steady* steady, Findings& findings) {
  const DeviceInfo& info = run.recording.devices[device];
  if (info.type == DeviceType::host || run.analysis.timing.devices[device].timer == Timer::none) return;
  const Budget& budget = steady != nullptr ? steady->budgets.overall : run.analysis.total.devices[device];
  const Nanos transfers = budget[upload] + budget[download];
  const Nanos launching = budget[launch] + budget[sync];
  const Nanos wall =
      steady != nullptr ? budget.wall() : budget[compute] + budget[copy] + transfers + launching;
  if (steady == nullptr && (wall < least_device_time || budget[wait] > wall)) return;

  const Traffic traffic =
      traffic_within(run, device, steady != nullptr ? steady->budgets.span : Interval{0, INT64_MAX});
  const Interval place = steady != nullptr ? steady->budgets.span : traffic.span;
  const evidence::DeviceLoad load{
      .device = device,
      .is_iteration = steady != nullptr,
      .wall = wall,
      .compute = budget[compute],
      .transfers = transfers,
      .hidden_transfers = hidden_copy_time(run.analysis, device, place),
      .bytes = traffic.bytes,
      .bytes_at_once = traffic.bytes / (steady != nullptr ? 1 : std::max(traffic.transfers, 1.0)),
      .is_mostly_upload = budget[upload] >= budget[download]};
  const auto bounds = [&](Nanos time) {
    return time > load.compute && fraction(time, wall) > bounding_share;
  };
  const auto add = [&](auto seen, Nanos time, std::initializer_list<Category> guilty) -> Finding& {
    const std::vector<SiteId> sites = guilty_lines(run, guilty);
    if (run.recording.program() != nullptr) name_call(run, sites, guilty, seen.load);
    return findings.emplace_back(Finding{
        seen, bounded_product(time, steady != nullptr ? std::ssize(steady->walls) : 1), place, {}, sites});
  };
  const auto add_for_transfers = [&](const auto& seen, Nanos time) {
    Finding& found = add(seen, time, {upload, download});
    found.proposals = transfer_remedies(run, found, device);
  };

  const bool moves_much = load.bytes_at_once >= least_large_transfer;
  const bool is_transfer_bound = moves_much && bounds(transfers);
  if (is_transfer_bound) add_for_transfers(evidence::TransferBound{load}, transfers);
  const auto pageable = static_cast<Nanos>(static_cast<double>(transfers) *
                                           (traffic.pageable_bytes / std::max(traffic.bytes, 1.0)));
  // Where the device shares the host's memory, the two findings have the same remedy.
  if (moves_much && fraction(pageable, wall) >= least_pageable_share &&
      !(info.shares_host_memory && is_transfer_bound))
    add_for_transfers(evidence::PageableTransfer{load, pageable}, pageable);
  const Nanos fixed_costs = launching + (moves_much ? 0 : transfers);
  if (!bounds(fixed_costs) || (steady == nullptr && traffic.commands < least_commands)) return;
  const evidence::LaunchBound seen{
      load, fixed_costs,
      !moves_much && load.bytes > 0 && 100 * traffic.transfers >= static_cast<double>(traffic.commands)};
  Finding& found = moves_much ? add(seen, fixed_costs, {launch, sync})
                              : add(seen, fixed_costs, {launch, sync, upload, download});
  found.proposals = launch_remedies(run, found);
}

void bottlenecks(const Whole<ProfiledRun>& run, Findings& findings) {
  // Where devices work side by side, only the overhead of the last to finish costs wall time.
  if (const auto& steady = run.analysis.steady; steady && steady->budgets.last_device != no_device) {
    examine(run, steady->budgets.last_device, &*steady, findings);
  } else if (run.analysis.total.last_device == no_device) {
    for (DeviceIndex device = 0; device < run.recording.devices.size(); ++device)
      examine(run, device, nullptr, findings);
  }
}

}  // namespace

void check_bottlenecks(const ProfiledRun& run, Findings& findings) {
  apply_rules(run, findings, bottlenecks);
}

}  // namespace cltare::rules
