#include "core/analysis/sites/site_table.h"

#include <map>

#include "core/model/text.h"

namespace cltare {
namespace {

// Only a damaged file has more.
constexpr std::size_t most_sites = 1'000'000;
constexpr std::uint32_t deepest_site = 400;

const Location no_location;
const Frame no_frame;

/// Whether a site says more than one of its callers.
bool says_more(const Site& inner, const Site& outer) {
  if (!outer.is_own()) return true;
  // A stripped program may still export `main`, to which all its calls would go.
  return !inner.frame->is_library && (inner.frame->line > 0 || outer.frame->line == 0);
}

/// For each location, its frames with their lines, outermost first.
std::vector<std::vector<Site>> lines_of_locations(const Recording& recording) {
  std::map<std::tuple<std::string_view, std::string_view, std::uint64_t>, LineId> lines;
  std::vector<std::vector<Site>> all;
  for (const Location& location : recording.locations) {
    std::vector<Site>& sites = all.emplace_back();
    for (std::size_t index = std::max<std::size_t>(location.frames.size(), 1); index-- > 0;) {
      const Frame& frame = location.frames.empty() ? no_frame : location.frames[index];
      const bool has_line = frame.line > 0;
      const auto line = lines.try_emplace(
          {has_line ? frame.file : location.module, frame.function, has_line ? frame.line : location.offset},
          static_cast<LineId>(lines.size() + 1));
      sites.push_back({&location, &frame, {}, line.first->second});
    }
  }
  return all;
}

}  // namespace

SiteTable::SiteTable() : sites_{{&no_location, &no_frame}}, stacks_(1) {}

SiteTable::SiteTable(const Recording& recording) : SiteTable() {
  const std::vector<std::vector<Site>> locations = lines_of_locations(recording);
  std::map<std::pair<SiteId, LineId>, SiteId> known;
  for (const Stack& stack : recording.stacks) {
    StackSites found = sites_of(stack.caller);
    const std::size_t location = static_cast<std::size_t>(stack.location) - 1;
    const bool is_usable = location < locations.size() && sites_.size() < most_sites &&
                           (*this)[found.innermost].depth < deepest_site;
    for (Site site : is_usable ? std::span(locations[location]) : std::span<const Site>()) {
      site.caller = found.innermost;
      site.depth = (*this)[site.caller].depth + 1;
      const auto [entry, is_new] =
          known.try_emplace({site.caller, site.line}, static_cast<SiteId>(sites_.size()));
      if (is_new) sites_.push_back(site);
      found.innermost = entry->second;
      if (says_more(site, (*this)[found.shown])) found.shown = found.innermost;
    }
    stacks_.push_back(is_usable ? found : StackSites{});
  }
}

SiteId SiteTable::common_caller(SiteId a, SiteId b) const {
  while (a != b) {
    SiteId& deeper = (*this)[a].depth > (*this)[b].depth ? a : b;
    deeper = (*this)[deeper].caller;
  }
  return a;
}

SiteId SiteTable::step_toward(SiteId caller, SiteId site) const {
  while ((*this)[site].depth > (*this)[caller].depth + 1) site = (*this)[site].caller;
  return site;
}

std::vector<SiteId> SiteTable::callers(SiteId site) const {
  std::vector<SiteId> all;
  while ((site = (*this)[site].caller) != SiteId{}) all.push_back(site);
  return all;
}

std::string_view source_line(const Frame& frame) {
  const std::vector<std::string_view> lines = split(frame.source, '\n');
  const std::size_t index = frame.line - frame.source_from;
  return index < lines.size() ? lines[index] : std::string_view();
}

std::string source_statement(const Frame& frame) {
  const std::vector<std::string_view> lines = split(frame.source, '\n');
  std::string statement;
  for (std::size_t index = frame.line - frame.source_from; index < lines.size(); ++index) {
    if (!statement.empty() && !statement.ends_with('(')) statement += ' ';
    statement += trimmed(lines[index]);
    if (std::ranges::count(statement, '(') <= std::ranges::count(statement, ')')) break;
  }
  return statement;
}

}  // namespace cltare
