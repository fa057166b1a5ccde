#include <fmt/core.h>

#include "core/analysis/findings/rules.h"
#include "core/model/text.h"

namespace cltare::rules {

void first_run_cost(const SteadyRun& run, Findings& findings) {
  // Any process takes some time to start. Below this nobody notices it.
  constexpr Nanos noticeable = 250 * millisecond;
  if (!run.analysis.first) return;
  const Budget& first = run.analysis.first->overall;
  const Nanos later = std::max<Nanos>(run.steady.spread.median, 1);
  const Nanos extra = first.wall() - later;
  if (extra < noticeable || extra < later / 2) return;

  const auto growth = [&](Category category) {
    return first[category] - run.steady.window.overall[category];
  };
  const Category cause = std::ranges::max(all_categories, {}, growth);
  const Nanos iterations = (9 * extra + later - 1) / later;  // extra ≤ (extra + iterations × later) / 10
  findings.push_back(
      {"first-run-cost", Finding::Kind::first_run, extra,
       fmt::format(
           "The first result took {}, which is {} more than a later one ({}), led by {} ({}). That "
           "falls under a tenth of the total after {} iterations.{}",
           format_duration(first.wall()), format_duration(extra), format_duration(later), word(cause),
           format_duration(growth(cause)), iterations,
           run.trace.split_choice ? " The first had equal shares, and later ones the chosen split." : ""),
       "Make the context, the program and the buffers once and reuse them, and leave the first run out of "
       "benchmarks.",
       run.analysis.first->span});
}

}  // namespace cltare::rules
