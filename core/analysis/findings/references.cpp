// Objects that are made again and again, or never released. Both rules count references, so one lost record
// would mislead them.
#include <map>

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
void for_each_reference_change(const AnalysedRun& run, const auto& visit) {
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

}  // namespace

void repeated_allocation(const Whole<UsersCalls>& run, Findings& findings) {
  if (std::ssize(run.recording.allocations) < least_repeats_of_one_size) return;
  struct Buffers {
    std::int64_t live = 0;
    std::int64_t most_live = 0;  ///< Just after an allocation.
  };
  std::map<std::uint32_t, Buffers> by_process;
  std::map<std::uint64_t, std::int64_t> repeats_by_size;
  evidence::RepeatedAllocation seen;
  std::vector<const Call*> repeats;
  Nanos cost = 0;
  Interval place;
  Blame blame(run.analysis);
  for_each_reference_change(run, [&](const Call& call, ObjectKind kind, int change) {
    if (kind != ObjectKind::memory) return;
    Buffers& buffers = by_process[run.recording.process_of(call)];
    buffers.live += change;
    if (run.recording.function(call).role != FunctionRole::make) return;
    // With no more of them alive than before, it takes the place of one that was released.
    if (const Allocation* made = run.recording.allocation(call);
        made != nullptr && buffers.live <= buffers.most_live) {
      ++seen.repeats;
      ++repeats_by_size[made->bytes];
      cost = bounded_sum(cost, call.span().length());
      repeats.push_back(&call);
      place = hull(place, call.span());
      blame.add(&call, call.span().length());
    }
    buffers.most_live = std::max(buffers.most_live, buffers.live);
  });
  for (const auto& [bytes, count] : repeats_by_size) {
    if (count > seen.of_that_size) seen = {seen.repeats, bytes, count};
  }
  if (seen.of_that_size < least_repeats_of_one_size && seen.repeats < least_repeats) return;
  const BufferReuse reuse = reuse_of(run, repeats);
  seen.first_touch = reuse.first_touch;
  // A buffer that is kept still needs its data, and writing that takes about as long.
  CallSet dropped(run.analysis.timing.calls);
  for (const Call* call : repeats) {
    if (!run.recording.allocation(*call)->copies_data) dropped.add(*call);
  }
  findings.push_back({seen, bounded_sum(cost, reuse.releasing + reuse.first_touch), place,
                      Finding::Kind::steady, blame.sites(),
                      both(for_calls(dropped, &Step::drop), reuse.edit)});
}

void leak(const UsersCalls& run, Findings& findings) {
  // The releases may lie outside the recording.
  if (run.recording.program()->is_recorded_in_part() || !run.recording.gaps().empty()) return;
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
                        Finding::Kind::steady,
                        blame.sites()});
  }
}

}  // namespace cltare::rules
