#include <fmt/core.h>

#include <set>

#include "core/analysis/findings/rules.h"
#include "core/model/text.h"

namespace cltare::rules {

void repeated_build(const ProgramRun& run, Findings& findings) {
  std::set<std::pair<std::uint32_t, std::uint64_t>> built;
  std::int64_t repeats = 0;
  Nanos cost = 0;
  Interval first;
  run.for_each_detail([&](const Call& call, std::uint64_t digest) {
    if (!run.trace.name(call.name).ends_with("Program") ||
        built.emplace(run.process_of(call.thread), digest).second)
      return;
    if (repeats++ == 0) first = call.span();
    cost = bounded_sum(cost, call.span().length());
  });
  if (repeats == 0 || cost < millisecond) return;
  findings.push_back(
      {"repeated-build", Finding::Kind::steady, cost,
       fmt::format("{} had the same source, options and devices as an earlier one, and took {}.",
                   format_count(repeats, "build"), format_duration(cost)),
       "Build each program once, and keep it and its context for as long as you use its kernels.", first});
}

}  // namespace cltare::rules
