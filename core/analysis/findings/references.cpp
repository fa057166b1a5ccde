// Objects that are made again and again, or never released. Both rules count references, so one lost record
// would mislead them.
#include <map>

#include "core/analysis/findings/buffer_reuse.h"
#include "core/analysis/findings/remedies.h"
#include "core/analysis/findings/rules.h"

namespace cltare::rules {
namespace {

constexpr std::int64_t least_repeats_of_one_size = 10;
constexpr std::int64_t least_repeats = 50;

constexpr std::int64_t least_leak = 20;
/// A leak grows in each of these stages of the work, and this share of the growth remains at the end.
constexpr std::size_t leak_stages = 4;
constexpr double least_remaining_share = 0.5;

/// Passes `visit` each call that changes how many references the program holds, the kind of object, and +1 or
/// -1.
void for_each_reference_change(const ProfiledRun& run, const auto& visit) {
  const Recording& recording = run.recording;
  // clEnqueueSVMFree frees any number of allocations, so shared memory can't be counted if it is used.
  const bool frees_in_queue = recording.has_called(ApiFunction::clEnqueueSVMFree);
  for (const Call& call : run.analysis.timing.calls.all()) {
    const FunctionInfo& function = recording.function(call);
    const bool is_svm = function.id == ApiFunction::clSVMAlloc || function.id == ApiFunction::clSVMFree;
    if (call.result != 0 || (is_svm && frees_in_queue)) continue;
    if (function.object != ObjectKind::none)
      visit(call, function.object, function.role == FunctionRole::release ? -1 : 1);
    const Command* command = run.analysis.timing.calls.command_of(call);
    if (command != nullptr && command->gives_event) visit(call, ObjectKind::event, 1);
  }
}

/// The count of live references after each change.
using History = std::vector<std::pair<Nanos, std::int64_t>>;

std::int64_t live_at(const History& history, Nanos time) {
  const auto after = std::ranges::upper_bound(history, time, {}, &History::value_type::first);
  return after == history.begin() ? 0 : std::prev(after)->second;
}

/// `work` is when the process enqueued its commands. Objects that are all made before those are its set-up.
bool keeps_growing(const History& history, std::vector<Nanos> work) {
  if (work.size() <= leak_stages) {  // With too few commands, the changes themselves mark the stages.
    work.resize(history.size());
    std::ranges::transform(history, work.begin(), &History::value_type::first);
  }
  const std::int64_t before = live_at(history, work.front());
  std::int64_t live = before;
  for (std::size_t stage = 1; stage <= leak_stages; ++stage) {
    const std::int64_t later = live_at(history, work[(work.size() - 1) * stage / leak_stages]);
    if (later <= std::exchange(live, later)) return false;
  }
  const std::int64_t left = history.back().second - before;
  return left >= least_leak && fraction(left, live - before) >= least_remaining_share;
}

void repeated_allocation(const Whole<UsersCalls>& run, Findings& findings) {
  if (std::ssize(run.recording.allocations) < least_repeats_of_one_size) return;
  std::map<std::uint64_t, std::int64_t> repeats_by_size;
  const Calls repeats = replacing_allocations(run);
  evidence::RepeatedAllocation seen{std::ssize(repeats)};
  Nanos cost = 0;
  Interval place;
  Blame blame(run.analysis);
  for (const Call* call : repeats) {
    ++repeats_by_size[run.recording.allocation(*call)->bytes];
    cost = bounded_sum(cost, call->span().length());
    place = hull(place, call->span());
    blame.add(call, call->span().length());
  }
  for (const auto& [bytes, count] : repeats_by_size) {
    if (count > seen.of_that_size) seen = {seen.repeats, bytes, count};
  }
  if (seen.of_that_size < least_repeats_of_one_size && seen.repeats < least_repeats) return;
  const BufferReuse reuse = reuse_of(run, repeats);
  seen.first_touch = reuse.first_touch;
  const CallSet made(run.analysis.timing.calls, repeats);
  // Where the price of writing the data is not known, that takes as long as making the buffer with it.
  const auto keep_data = [&recording = run.recording, &prices = run.analysis.prices](Step& step) {
    const Allocation& buffer = *recording.allocation(*step.record);
    const auto rate =
        prices.size() == 1 ? prices[0].nanos_per_byte(CommandKind::write, Transfer::pageable) : std::nullopt;
    if (!buffer.copies_data) step.drop();
    if (rate)
      step.call = static_cast<Nanos>(
          std::min(static_cast<double>(step.call), *rate * static_cast<double>(buffer.bytes)));
  };
  const Edit timing = both(for_calls(made, keep_data), reuse.edit);
  findings.push_back({seen,
                      bounded_sum(cost, reuse.releasing + reuse.first_touch),
                      place,
                      {{Remedy::reuse_buffers, with_fate(run, repeats, Fate::reused, timing)},
                       {Remedy::refill_buffer, with_fate(run, repeats, Fate::refilled, timing)}},
                      blame.sites()});
}

void leak(const UsersCalls& run, Findings& findings) {
  // The releases may lie outside the recording.
  if (!is_fully_recorded(run.recording)) return;
  std::map<std::pair<ObjectKind, std::uint32_t>, History> histories;
  for_each_reference_change(run, [&](const Call& call, ObjectKind kind, int change) {
    History& history = histories[{kind, run.recording.process_of(call)}];
    history.emplace_back(call.begin, (history.empty() ? 0 : history.back().second) + change);
  });
  std::erase_if(histories, [](const auto& entry) { return entry.second.back().second < least_leak; });
  if (histories.empty()) return;
  std::map<std::uint32_t, std::vector<Nanos>> work;
  for (const Call& call : run.analysis.timing.calls.all()) {
    if (run.analysis.timing.calls.command_of(call) != nullptr)
      work[run.recording.process_of(call)].push_back(call.begin);
  }
  ObjectKind reported = ObjectKind::none;
  for (const auto& [key, history] : histories) {
    const auto [kind, process] = key;
    if (kind == reported || !keeps_growing(history, work[process])) continue;
    reported = kind;
    // Which ones were released is not recorded, so this is where the most were made.
    Blame blame(run.analysis);
    for_each_reference_change(run, [&](const Call& call, ObjectKind made, int change) {
      if (made == reported && change > 0) blame.add(&call);
    });
    findings.push_back({evidence::Leak{kind, history.back().second},
                        0,
                        {history.front().first, history.back().first},
                        {{Remedy::release}},
                        blame.sites()});
  }
}

}  // namespace

void check_references(const ProfiledRun& run, Findings& findings) {
  apply_rules(run, findings, repeated_allocation, leak);
}

}  // namespace cltare::rules
