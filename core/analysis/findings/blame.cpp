#include "core/analysis/findings/blame.h"

#include <ranges>

namespace cltare {

Blame& Blame::add(const SiteTotals& totals, std::initializer_list<Category> categories) {
  for (const SiteTotal& total : totals.sites) {
    for (const Category category : categories) {
      if (total.budget[category] > 0) add(total.site, total.budget[category]);
    }
  }
  return *this;
}

std::vector<SiteId> Blame::sites() const {
  constexpr double least_share_of_largest = 0.1;
  std::vector<SiteId> all;
  for (const auto& [site, time] : times_) all.push_back(site);
  std::ranges::stable_sort(all, std::greater{}, [&](SiteId site) { return times_.at(site); });
  const Nanos largest = all.empty() ? 0 : times_.at(all.front());
  std::erase_if(all,
                [&](SiteId site) { return fraction(times_.at(site), largest) < least_share_of_largest; });
  return all;
}

Interval showcase_of(const ProfiledRun& run, const Finding& finding) {
  const auto& [recording, analysis] = run;
  if (finding.kind < Finding::Kind::first_run || analysis.loops.empty()) return finding.place;
  // A guilty call from about when the iterations are typical, or else from where the finding shows.
  const Interval usual = analysis.loops.front().later.budgets.span;
  const Nanos aim = overlap(usual, finding.place) == usual ? usual.begin : finding.place.begin;
  ThreadId thread{};
  Nanos time = 0;
  for (const Call& call : analysis.timing.calls.all()) {
    if (finding.site() == SiteId{} || analysis.sites.of(call) != finding.site()) continue;
    const auto command = analysis.timing.placed_command_of(recording, call);
    thread = call.thread;
    time = command ? command->at.start : call.begin;
    if (time >= aim) break;
  }
  // The shortest loop around it shows it best.
  for (const Loop& loop : std::views::reverse(analysis.loops)) {
    const std::size_t position = loop.iteration_at(time);
    if (loop.thread != thread || !loop.span_of(position, position).contains(time)) continue;
    const std::size_t last = std::min(std::max<std::size_t>(position + 1, 2), loop.iterations.size() - 1);
    return loop.span_of(std::max<std::size_t>(last, 2) - 2, last);
  }
  return finding.place;
}

}  // namespace cltare
