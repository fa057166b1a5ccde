// Transfers so small that their time is all fixed cost.
#include <map>

#include "core/analysis/findings/remedies.h"
#include "core/analysis/findings/rules.h"

namespace cltare::rules {
namespace {

constexpr std::uint64_t largest_small_transfer = 64 << 10;
constexpr std::int64_t least_in_a_row = 100;

/// A result or a parameter, or the partial sums of one.
constexpr double largest_scalar = 4096;
/// A larger read counts too, if starting the device again takes longer than its bytes do.
constexpr std::uint64_t largest_short_read = 1 << 20;
constexpr std::int64_t least_scalars = 20;
constexpr double least_share_of_loop = 0.15;
/// One line can launch a kernel several times in an iteration.
constexpr std::int64_t most_launches_each = 8;

/// One line's small transfers in one direction.
struct SmallSeries {
  Calls calls;
  Calls in_a_row;  ///< Those with no launch since the one before.
  Calls waits;     ///< For each call, the wait for its queue just before it, or null.
  std::int64_t blocking = 0;
  double bytes = 0;
  Nanos in_calls = 0;  ///< Without waiting for earlier work.
  Nanos on_device = 0;
  Nanos restarts = 0;  ///< From a blocking one to the start of the next launch.
  std::int64_t launches_before_last = -1;

  [[nodiscard]] Interval span() const { return {calls.front()->begin, calls.back()->end}; }

  /// `launches` counts those of its thread so far.
  void add(const Call& call, const PlacedCommand& command, const Call* wait, std::int64_t launches) {
    const Command& record = *command.record;
    calls.push_back(&call);
    waits.push_back(wait != nullptr && wait->queue == call.queue ? wait : nullptr);
    if (std::exchange(launches_before_last, launches) == launches && record.bytes <= largest_small_transfer)
      in_a_row.push_back(&call);
    bytes += static_cast<double>(record.bytes);
    in_calls = bounded_sum(
        in_calls, Interval{record.is_blocking ? command.held_up().begin : call.begin, call.end}.length());
    on_device = bounded_sum(on_device, Interval{command.ready, command.at.end}.length());
    blocking += record.is_blocking ? 1 : 0;
  }
};
using SeriesByLine = std::map<std::tuple<SiteId, ThreadId, CommandKind>, SmallSeries>;

bool is_small(const Command& command) {
  if (command.kind == CommandKind::read) return command.bytes <= largest_short_read;
  return command.kind == CommandKind::write && command.bytes <= largest_small_transfer;
}

/// A binding's time for the next call counts, since a queue that had not run empty would hide it.
Nanos restart_time(const Call& blocking, const PlacedCommand& next) {
  constexpr Nanos longest_hidden_pause = 500 * microsecond;
  return (next.enqueue.begin - blocking.end < longest_hidden_pause ? Interval{blocking.end, next.at.start}
                                                                   : next.held_up())
      .length();
}

SeriesByLine find_small_series(const ProfiledRun& run) {
  const auto& [recording, analysis] = run;
  struct ThreadState {
    std::int64_t launches = 0;
    const Call* wait = nullptr;  ///< Since its last command.
    SmallSeries* blocked_by = nullptr;
  };
  std::vector<ThreadState> threads(recording.threads.size() + 1);
  SeriesByLine all;
  for (const Call& call : analysis.timing.calls.all()) {
    ThreadState& thread = threads[recording.thread_slot(call.thread)];
    if (is_wait(recording.function(call), call)) thread.wait = &call;
    const auto command = analysis.timing.placed_command_of(recording, call);
    if (!command) continue;
    const Command& record = *command->record;
    const Call* wait = std::exchange(thread.wait, nullptr);
    if (record.kind == CommandKind::kernel) {
      ++thread.launches;
      if (SmallSeries* series = std::exchange(thread.blocked_by, nullptr);
          series != nullptr && !command->has_stalled())
        series->restarts = bounded_sum(series->restarts, restart_time(*series->calls.back(), *command));
    }
    if (!is_small(record) || recording.function(call).migrates()) continue;
    SmallSeries& series = all[{analysis.sites.of(call), call.thread, record.kind}];
    series.add(call, *command, wait, thread.launches);
    if (record.is_blocking) thread.blocked_by = &series;
  }
  return all;
}

/// Each row of transfers becomes one, which still moves all their bytes.
Rewrite merging(const ProfiledRun& run, const SmallSeries& series, CommandKind kind) {
  const DevicePrices& prices = run.analysis.prices[run.recording.device_of(series.calls.front()->queue)];
  const CallSet merged(run.analysis.timing.calls, series.in_a_row);
  Calls dropped = series.in_a_row;
  for (std::size_t index = 0; index < series.calls.size(); ++index) {
    if (series.waits[index] != nullptr && std::ranges::binary_search(series.in_a_row, series.calls[index]))
      dropped.push_back(series.waits[index]);
  }
  const auto keep_bytes = [rate = prices.nanos_per_byte(kind, Transfer::pageable)](Step& step) {
    const auto bytes = static_cast<double>(step.command->record->bytes);
    step.run = rate ? static_cast<Nanos>(*rate * bytes) : step.command->running().length();
  };
  return with_fate(run, series.in_a_row, Fate::joined,
                   both(without_calls(run, dropped), for_calls(merged, keep_bytes)));
}

/// Only the last read is sure to stay, with the wait before it.
Rewrite reading_once(const ProfiledRun& run, const SmallSeries& series) {
  Calls dropped(series.calls.begin(), series.calls.end() - 1);
  std::copy_if(series.waits.begin(), series.waits.end() - 1, std::back_inserter(dropped), std::identity{});
  return dropping(run, dropped);
}

Rewrite unblocking(const ProfiledRun& run, const SmallSeries& series) {
  const CallSet calls(run.analysis.timing.calls, series.calls);
  return with_fate(run, series.calls, Fate::unblocked, for_calls(calls, &Step::stop_waiting));
}

std::vector<Proposal> small_remedies(const ProfiledRun& run, const Finding& finding,
                                     const SmallSeries& series) {
  // Kernels may take only this much in all their arguments.
  constexpr double largest_argument = 256;
  const auto& seen = std::get<evidence::SmallTransfers>(finding.evidence);
  std::vector<Proposal> all;
  if (!seen.is_each_iteration) {
    all.push_back({Remedy::merge_transfers,
                   merging(run, series, seen.is_upload ? CommandKind::write : CommandKind::read)});
  } else if (const auto step = host_step_on_device(run, finding.sites)) {
    return {*step};
  } else if (!seen.is_upload) {
    all.push_back({Remedy::read_less_often, reading_once(run, series)});
  } else if (seen.bytes <= largest_argument * static_cast<double>(seen.count)) {
    all.push_back({Remedy::upload_as_argument, dropping(run, series.calls, Fate::inlined)});
  }
  if (series.blocking > 0) all.push_back({Remedy::stop_blocking, unblocking(run, series)});
  return all;
}

bool is_in_each_iteration(const ProfiledRun& run, const SmallSeries& series, bool is_upload) {
  const std::int64_t count = std::ssize(series.calls);
  const bool is_short = series.bytes <= largest_scalar * static_cast<double>(count) ||
                        (!is_upload && series.on_device < series.restarts);
  if (series.blocking < std::max(least_scalars, count / 2) || !is_short) return false;
  return std::ranges::none_of(run.analysis.by_site.launches, [&](const LaunchTotal& launches) {
    const auto within = std::ranges::count_if(
        launches.samples, [&](const Interval& ran) { return series.span().contains(ran.begin); });
    return within * launches.stride > most_launches_each * count;
  });
}

void small_transfers(const Whole<UsersCalls>& run, Findings& findings) {
  if (std::ranges::count_if(run.recording.commands, is_small) < least_scalars) return;
  const SeriesByLine all = find_small_series(run);
  std::vector<Finding> lines;
  std::vector<const SmallSeries*> guilty;
  for (const auto& [key, series] : all) {
    const auto [site, thread, kind] = key;
    const bool is_upload = kind == CommandKind::write;
    const bool is_row =
        std::ssize(series.in_a_row) >= least_in_a_row && 2 * series.in_a_row.size() >= series.calls.size();
    const Nanos cost = std::max(series.in_calls, series.on_device) + (is_row ? 0 : series.restarts);
    if (!is_row &&
        (2 * series.in_a_row.size() > series.calls.size() || !is_in_each_iteration(run, series, is_upload) ||
         fraction(cost, series.span().length()) < least_share_of_loop))
      continue;
    lines.push_back(
        {evidence::SmallTransfers{is_upload, !is_row, std::ssize(series.calls), series.bytes, cost},
         cost,
         series.span(),
         {},
         site_list(site)});
    guilty.push_back(&series);
  }
  add_costliest_lines(lines, findings,
                      [&](std::size_t line) { return small_remedies(run, lines[line], *guilty[line]); });
}

}  // namespace

void check_transfers(const ProfiledRun& run, Findings& findings) {
  apply_rules(run, findings, small_transfers);
}

}  // namespace cltare::rules
