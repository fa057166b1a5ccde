#include "core/analysis/sites/site_totals.h"

#include <map>

namespace cltare {
namespace {

constexpr std::size_t most_samples = 256;

/// Rows in the order of their first use.
template <class Key, class Row>
class Rows {
 public:
  /// `make` gives the row if it is new.
  Row& at(const Key& key, const auto& make) {
    const auto [entry, is_new] = positions_.try_emplace(key, rows_.size());
    if (is_new) rows_.push_back(make());
    return rows_[entry->second];
  }

  std::vector<Row> longest_first(const auto& time_of) && {
    std::ranges::stable_sort(rows_, std::greater{}, time_of);
    return std::move(rows_);
  }

 private:
  std::map<Key, std::size_t> positions_;
  std::vector<Row> rows_;
};

void add_within_bounds(Budget& budget, const Activity& activity) {
  // Commands overlap, so in a damaged file their sum has no other bound.
  budget.add(activity.category, std::min(activity.span.length(), latest_time - budget[activity.category]),
             activity.inferred);
}

std::optional<std::uint64_t> private_bytes_of(const Recording& recording, const Call& launch) {
  const KernelVariant* build = recording.variant(launch);
  const DeviceIndex index = recording.device_of(launch.queue);
  if (build == nullptr || !build->knows_memory || index == no_device) return std::nullopt;
  const DeviceInfo& device = recording.devices[index];
  // PoCL gives the same figure for every kernel, and Intel's GPU driver that of a whole hardware thread.
  if (device.is_processor() && device.id.starts_with("pocl/")) return std::nullopt;
  const bool counts_lanes = device.vendor_id == intel_vendor && !device.is_processor();
  return build->private_bytes / (counts_lanes ? std::max(build->group_multiple, 1U) : 1);
}

class SiteCounter {
 public:
  SiteCounter(const Recording& recording, const Timing& timing, const SiteTable& sites)
      : recording_(recording), timing_(timing), sites_(sites), positions_(sites.size(), no_index) {}

  void add(const Call& call) {
    const SiteId site = sites_.of(call);
    SiteTotal& total = total_of(site);
    add_call(total, call);
    if (const Build* build = call.detail != DetailId{} ? recording_.build(call) : nullptr)
      add_build(site, call, *build);
    const Command* command = timing_.calls.enqueued_by(call);
    if (command == nullptr) return;
    const DeviceIndex device = recording_.device_of(call.queue);
    const std::uint32_t index = timing_.placed_index(*command);
    const PlacedCommand placed =
        index != no_index ? timing_.devices[device].commands[index] : PlacedCommand{};
    const Nanos after_call = add_command(total, call, *command, placed);
    const Category category = category_of(command->kind);
    if (category == Category::compute) add_launch(site, call, *command, placed);
    if (moves_data(*command)) add_transfer(site, *command, placed, after_call);
  }

  void add_part(const Call& call, const Item& part) {
    if (part.is_blocked) return;
    const SiteId site = sites_.of(call);
    const Command* command = timing_.calls.enqueued_by(call);
    Activity own = part.activity;
    // The line has its kernel's time already.
    if (const auto kernel = command != nullptr && command->kind == CommandKind::kernel
                                ? timing_.placed_command_of(recording_, call)
                                : std::nullopt)
      own.span.end -= overlap(own.span, kernel->running()).length();
    add_within_bounds(total_of(site).budget, own);
    if (command == nullptr || !moves_data(*command)) return;
    Nanos& time = transfers_of(site, *command).with_calls;
    time = bounded_sum(time, own.span.length());
  }

  SiteTotals finish() && {
    // A call that waits for room in a full queue would count beside the commands that it waits for.
    for (SiteTotal& total : totals_) {
      Budget overlapping;
      overlapping.add(Category::launch,
                      std::min(Interval{total.extent.length(), total.budget.wall()}.length(),
                               total.budget[Category::launch]));
      total.budget = total.budget.without(overlapping);
    }
    std::ranges::stable_sort(totals_, std::greater{}, [](const SiteTotal& one) { return one.budget.wall(); });
    return {std::move(totals_), std::move(transfers_).longest_first(&TransferTotal::time),
            std::move(builds_).longest_first(&BuildTotal::time),
            std::move(launches_).longest_first([](const LaunchTotal& one) { return one.variant.time; }),
            unplaced_};
  }

 private:
  static bool moves_data(const Command& command) {
    return category_of(command.kind) >= Category::upload && category_of(command.kind) <= Category::copy;
  }

  SiteTotal& total_of(SiteId site) {
    if (site == SiteId{}) return unplaced_;
    std::uint32_t& position = positions_[static_cast<std::size_t>(site)];
    if (position == no_index) {
      position = static_cast<std::uint32_t>(totals_.size());
      totals_.push_back({site});
    }
    return totals_[position];
  }

  void add_call(SiteTotal& total, const Call& call) const {
    const auto weight_of = [&](NameId name) {
      const FunctionRole role = recording_.function({.name = name}).role;
      return std::pair(role == FunctionRole::enqueue, role == FunctionRole::build);
    };
    if (total.calls == 0 ||
        (call.name != total.function && weight_of(call.name) > weight_of(total.function))) {
      total.function = call.name;
      total.function_calls = 0;
    }
    if (call.name == total.function) total.function_calls += recording_.count_of(call);
    total.calls += recording_.count_of(call);
    total.extent = hull(total.extent, call.span());
    total.in_calls = bounded_sum(total.in_calls, call.span().length());
  }

  /// Gives the time that it has charged to the site.
  static Nanos add_command(SiteTotal& total, const Call& call, const Command& command,
                           const PlacedCommand& placed) {
    if (placed.record == nullptr) {
      total.has_untimed_commands |= category_of(command.kind) <= Category::copy;
      return 0;
    }
    total.extent = hull(total.extent, {call.begin, placed.at.end});
    total.on_device = bounded_sum(total.on_device, placed.running().length());
    // The call's own parts cover what goes on before it returns, but for a kernel.
    const Interval after_call{call.end, INT64_MAX};
    Activity wait = wait_on_free_device(placed);
    wait.span = overlap(wait.span, after_call);
    const Interval running =
        command.kind == CommandKind::kernel ? placed.running() : overlap(placed.running(), after_call);
    add_within_bounds(total.budget, wait);
    add_within_bounds(total.budget, {running, category_of(command.kind), placed.is_start_inferred});
    return bounded_sum(wait.span.length(), running.length());
  }

  void add_build(SiteId site, const Call& call, const Build& build) {
    BuildTotal& total = builds_.at({site, build.options, build.log, call.result},
                                   [&] { return BuildTotal{site, build.options, build.log, call.result}; });
    ++total.count;
    total.time = bounded_sum(total.time, call.span().length());
  }

  TransferTotal& transfers_of(SiteId site, const Command& command) {
    return transfers_.at({site, command.kind, command.is_blocking},
                         [&] { return TransferTotal{site, command.kind, command.is_blocking}; });
  }

  void add_transfer(SiteId site, const Command& command, const PlacedCommand& placed, Nanos after_call) {
    TransferTotal& total = transfers_of(site, command);
    total.with_calls = bounded_sum(total.with_calls, after_call);
    ++total.count;
    total.bytes += static_cast<double>(command.bytes);
    if (placed.record == nullptr) return;
    total.is_timed = true;
    total.time = bounded_sum(total.time, placed.running().length());
    const bool is_mapping = command.kind == CommandKind::map || command.kind == CommandKind::unmap;
    if (!is_mapping || !recording_.devices[recording_.device_of(command.queue)].shares_host_memory)
      total.timed_bytes += static_cast<double>(command.bytes);
  }

  void add_launch(SiteId site, const Call& call, const Command& command, const PlacedCommand& placed) {
    const DeviceIndex device = recording_.device_of(call.queue);
    LaunchTotal& total = launches_.at({site, device, command.name, call.detail, command.work_size}, [&] {
      return LaunchTotal{site,
                         device,
                         command.name,
                         {recording_.variant(call),
                          recording_.work_size(command.work_size),
                          0,
                          {},
                          private_bytes_of(recording_, call)}};
    });
    ++total.variant.count;
    if (placed.record == nullptr) return;
    total.variant.time = bounded_sum(total.variant.time.value_or(0), placed.running().length());
    if ((total.timed++ & (total.stride - 1)) != 0) return;
    if (total.samples.size() == most_samples) {
      for (std::size_t index = 0; index < most_samples / 2; ++index)
        total.samples[index] = total.samples[2 * index];
      total.samples.resize(most_samples / 2);
      total.stride *= 2;
    }
    total.samples.push_back(placed.running());
  }

  const Recording& recording_;
  const Timing& timing_;
  const SiteTable& sites_;
  std::vector<std::uint32_t> positions_;  ///< Of each site among the totals.
  std::vector<SiteTotal> totals_;
  SiteTotal unplaced_;
  Rows<std::tuple<SiteId, CommandKind, bool>, TransferTotal> transfers_;
  Rows<std::tuple<SiteId, NameId, NameId, std::int32_t>, BuildTotal> builds_;
  Rows<std::tuple<SiteId, DeviceIndex, NameId, DetailId, WorkSizeId>, LaunchTotal> launches_;
};

}  // namespace

SiteTotals total_sites(const Recording& recording, const Graph& graph, const Activities& activities,
                       const SiteTable& sites, Interval range) {
  if (recording.stacks_asked() == Program::Stacks::not_offered) return {};
  SiteCounter counter(recording, graph.timing, sites);
  const std::span calls = graph.timing.calls.all();
  for (const Call& call : calls) {
    if (range.contains(call.begin)) counter.add(call);
  }
  for (const ThreadRow& thread : activities.thread_rows) {
    thread.row->walk_from(range.begin, [&](const Item& part) {
      const Call& call = calls[part.source];
      if (range.contains(call.begin)) counter.add_part(call, part);
      return call.begin < range.end;
    });
  }
  SiteTotals totals = std::move(counter).finish();
  for (Interlude one : graph.host.interludes) {
    one.activity.span = overlap(one.activity.span, range);
    if (!one.is_tracing()) add_within_bounds(totals.unplaced.budget, one.activity);
  }
  return totals;
}

void add_variants(const Recording& recording, const std::vector<LaunchTotal>& launches,
                  std::vector<Total>& kernels) {
  using Key = std::pair<const KernelVariant*, const WorkSize*>;
  std::map<std::pair<DeviceIndex, std::string_view>, Rows<Key, Variant>> by_kernel;
  for (const LaunchTotal& launch : launches) {
    const Variant& more = launch.variant;
    Variant& variant = by_kernel[{launch.device, recording.name(launch.name)}].at(
        {more.build, more.work_size},
        [&] { return Variant{more.build, more.work_size, 0, {}, more.private_bytes}; });
    variant.count += more.count;
    if (more.time) variant.time = bounded_sum(variant.time.value_or(0), *more.time);
  }
  for (Total& kernel : kernels)
    kernel.variants = std::move(by_kernel[{kernel.device, kernel.name}]).longest_first(&Variant::time);
}

}  // namespace cltare
