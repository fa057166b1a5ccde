#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/analysis/findings/rules.h"
#include "core/analysis/program/references.h"
#include "core/model/text.h"

namespace cltare::rules {
namespace {

struct Holding {
  std::int64_t live = 0;
  std::int64_t most = 0;   ///< Just after an allocation.
  Nanos last_release = 0;  ///< Its length.
};

}  // namespace

void repeated_allocation(const ProgramRun& run, Findings& findings) {
  std::map<const Call*, std::uint64_t> sizes;
  run.for_each_detail([&](const Call& call, std::uint64_t bytes) { sizes[&call] = bytes; });
  std::map<std::uint32_t, Holding> processes;
  std::map<std::uint64_t, std::int64_t> repeats_by_size;
  std::int64_t repeats = 0;
  Nanos cost = 0;
  Interval place;
  for (const ReferenceChange& change : run.references) {
    if (change.kind != ObjectKind::memory) continue;
    Holding& holding = processes[run.process_of(change.call->thread)];
    holding.live += change.change;
    if (change.change < 0) holding.last_release = change.call->span().length();
    if (!change.is_new) continue;
    // It takes the place of one that was let go.
    if (const auto size = sizes.find(change.call); size != sizes.end() && holding.live <= holding.most) {
      ++repeats;
      ++repeats_by_size[size->second];
      cost = bounded_sum(cost, change.call->span().length() + std::exchange(holding.last_release, 0));
      place = hull(place, change.call->span());
    }
    holding.most = std::max(holding.most, holding.live);
  }
  if (repeats == 0) return;
  const auto [bytes, alike] =
      *std::ranges::max_element(repeats_by_size, {}, [](const auto& entry) { return entry.second; });
  if (alike < 10 && repeats < 50) return;
  findings.push_back(
      {"repeated-allocation", Finding::Kind::steady, cost,
       fmt::format("{} buffers were made in place of ones just released, {} of them of {}. Those calls took "
                   "{}, and each new buffer's first use pays for its memory again.",
                   repeats, alike == repeats ? "all" : std::to_string(alike),
                   format_bytes(static_cast<double>(bytes)), format_duration(cost)),
       "Make the buffers once, before the loop, and reuse them.", place});
}

}  // namespace cltare::rules
