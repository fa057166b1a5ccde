#include "core/analysis/sites/site_table.h"

#include <ranges>

#include "core/model/text.h"

namespace cltare {
namespace {

// Only a damaged file has more.
constexpr std::size_t most_sites = 4'000'000;
constexpr std::uint32_t deepest_site = 1000;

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
  Children children;
  for (const Stack& stack : recording.stacks) {
    SiteId innermost = stack_of(stack.caller);
    const std::size_t location = static_cast<std::size_t>(stack.location) - 1;
    const bool is_usable =
        location < locations.size() && sites_.size() < most_sites && (*this)[innermost].depth < deepest_site;
    for (const Site& site : is_usable ? std::span(locations[location]) : std::span<const Site>())
      innermost = extend(innermost, site, children);
    stacks_.push_back(is_usable ? innermost : SiteId{});
  }
}

SiteId SiteTable::extend(SiteId caller, Site site, Children& children) {
  const auto [child, is_new] = children.try_emplace({caller, site.line}, static_cast<SiteId>(sites_.size()));
  if (!is_new) return child->second;
  // A line that has two frames already loses the outer one.
  std::vector<SiteId> inner;
  for (int repeats = 0; caller != SiteId{}; caller = (*this)[caller].caller) {
    if ((*this)[caller].line == site.line && ++repeats == 2) {
      SiteId folded = (*this)[caller].caller;
      for (const SiteId kept : std::views::reverse(inner)) folded = extend(folded, (*this)[kept], children);
      return child->second = extend(folded, site, children);
    }
    inner.push_back(caller);
  }
  site.caller = child->first.first;
  const Site& outer = (*this)[site.caller];
  site.depth = outer.depth + 1;
  site.shown = says_more(site, (*this)[outer.shown]) ? child->second : outer.shown;
  sites_.push_back(site);
  return child->second;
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
