#include "core/report/source_listing.h"

#include <set>

#include "core/model/text.h"

namespace cltare {

SiteCosts site_costs(const Totals& totals) {
  SiteCosts costs;
  for (const SampleTotal& one : totals.samples) costs.emplace_back(one.site, one.time);
  for (const SiteTotal& one : totals.by_site.sites) costs.emplace_back(one.site, one.budget.wall());
  return costs;
}

std::map<std::uint32_t, SourceLine> source_listing(const SiteTable& sites, const SiteCosts& costs,
                                                   std::string_view file) {
  std::map<std::uint32_t, SourceLine> lines;
  std::set<LineId> listed;
  for (std::size_t index = 0; index < sites.size(); ++index) {
    const Site& site = sites[static_cast<SiteId>(index)];
    if (site.frame->source.empty() || site.frame->file != file || !listed.insert(site.line).second) continue;
    for (std::uint32_t number = site.frame->source_from;
         const std::string_view text : split(site.frame->source, '\n'))
      lines[number++] = {text};
  }
  for (const auto& [innermost, time] : costs) {
    std::set<std::uint32_t> seen;  // A recursion passes a line several times.
    for (SiteId site = innermost; site != SiteId{}; site = sites[site].caller) {
      const Frame& frame = *sites[site].frame;
      const auto line = frame.file == file ? lines.find(frame.line) : lines.end();
      if (line != lines.end() && seen.insert(frame.line).second)
        line->second.cost = bounded_sum(line->second.cost, time);
    }
  }
  return lines;
}

}  // namespace cltare
