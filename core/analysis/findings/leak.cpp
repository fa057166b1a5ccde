#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/analysis/findings/rules.h"
#include "core/analysis/program/references.h"
#include "core/model/text.h"

namespace cltare::rules {
namespace {

/// Live references after each change.
using History = std::vector<std::pair<Nanos, std::int64_t>>;

std::int64_t live_at(const History& history, Nanos time) {
  const auto after = std::ranges::upper_bound(history, time, {}, &History::value_type::first);
  return after == history.begin() ? 0 : std::prev(after)->second;
}

/// `commands` is when the process enqueued its commands. Objects that are all made before those are its
/// set-up.
bool keeps_growing(const History& history, const std::vector<Nanos>& commands) {
  constexpr std::int64_t least_leak = 20;
  constexpr std::size_t stages = 4;
  if (history.back().second < least_leak) return false;
  std::vector<Nanos> changes;
  // With too few commands to mark the stages, the changes themselves do.
  if (commands.size() <= stages)
    std::ranges::transform(history, std::back_inserter(changes), &History::value_type::first);
  const std::vector<Nanos>& work = changes.empty() ? commands : changes;
  const std::int64_t before = live_at(history, work.front());
  std::int64_t live = before;
  for (std::size_t stage = 1; stage <= stages; ++stage) {
    const std::int64_t later = live_at(history, work[(work.size() - 1) * stage / stages]);
    if (later <= std::exchange(live, later)) return false;
  }
  const std::int64_t left = history.back().second - before;
  return left >= least_leak && 2 * left >= live - before;
}

}  // namespace

void leak(const ProgramRun& run, Findings& findings) {
  std::map<std::pair<ObjectKind, std::uint32_t>, History> histories;
  for (const ReferenceChange& change : run.references) {
    History& history = histories[{change.kind, run.process_of(change.call->thread)}];
    history.emplace_back(change.call->begin, (history.empty() ? 0 : history.back().second) + change.change);
  }
  if (histories.empty()) return;
  std::map<std::uint32_t, std::vector<Nanos>> work;
  for (const Call& call : run.program.calls.all()) {
    if (run.program.calls.link_of(call).command != no_index)
      work[run.process_of(call.thread)].push_back(call.begin);
  }
  std::optional<ObjectKind> reported;
  for (const auto& [key, history] : histories) {
    const auto [kind, process] = key;
    if (reported == kind || !keeps_growing(history, work[process])) continue;
    reported = kind;
    findings.push_back(
        {"leak",
         Finding::Kind::steady,
         0,
         fmt::format("The number of live {0}s grew throughout the run, and {1} were never released.",
                     word(kind), history.back().second),
         fmt::format("Call {} for each one that you are done with{}.", release_function(kind),
                     kind == ObjectKind::event ? ", or ask for no event" : ""),
         {history.front().first, history.back().first}});
  }
}

}  // namespace cltare::rules
