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

int claim_to_samples(const Site& site) {
  if (site.is_own() && site.frame->line > 0) return 2;
  return site.is_runtime ? 0 : 1;
}

bool is_runtime(const Location& location, const Frame& frame) {
  constexpr auto starts =
      word_list("libc.so", "libm.so", "libmvec.so", "libpthread.so", "libstdc++.so", "libc++.so",
                "libgcc_s.so", "libgomp", "libomp", "libgfortran", "ld-linux", "[");
  return frame.function == "_start" || std::ranges::any_of(starts, [&](std::string_view start) {
           return base_name(location.module).starts_with(start);
         });
}

/// Without its parameters and those of templates, which can run to pages.
std::string bare_function(std::string_view function) {
  const std::string text = replaced(std::string(function), "(anonymous namespace)::", "");
  std::string bare;
  int depth = 0;
  for (const char letter : text) {
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0) bare += letter;
    if (depth > 0 && (letter == '>' || letter == ')')) --depth;
  }
  bare.erase(std::min(bare.find(" [clone"), bare.size()));
  if (bare.ends_with(" const")) bare.resize(bare.rfind(' '));
  // A template's name comes after its result type.
  bare.erase(0, bare.rfind(' ', bare.find("operator")) + 1);
  // A lambda, an OpenMP loop and an optimiser's copy belong to the function that they come from.
  bare.erase(std::min({bare.find("::{lambda"), bare.find("::$_"), bare.find('.'), bare.size()}));
  if (bare == "operator" && text.starts_with("operator()")) return "a lambda";
  return bare.empty() ? text : bare;
}

/// A lambda or a comprehension, which is known only by the function that it is used in.
bool is_anonymous(std::string_view name) {
  return name == "a lambda" || (name.starts_with('<') && name != "<module>");
}

std::string name_of_function(const Location& location, const Frame& frame) {
  if (!frame.function.empty())
    return location.module.empty() ? frame.function : bare_function(frame.function);
  return location.module.empty() ? "generated code" : "code in " + std::string(base_name(location.module));
}

}  // namespace

SiteTable::SiteTable()
    : sites_{{.location = &no_location, .frame = &no_frame, .is_runtime = true}}, stacks_(1), functions_(1) {}

std::vector<std::vector<Site>> SiteTable::sites_of_locations(const Recording& recording) {
  std::map<std::tuple<std::string_view, std::string_view, std::uint64_t>, LineId> lines;
  std::map<std::pair<std::string_view, std::string>, FunctionId> functions;
  std::vector<std::vector<Site>> all;
  for (const Location& location : recording.locations) {
    std::vector<Site>& sites = all.emplace_back();
    for (std::size_t index = std::max<std::size_t>(location.frames.size(), 1); index-- > 0;) {
      const Frame& frame = location.frames.empty() ? no_frame : location.frames[index];
      const std::string_view file = frame.line > 0 ? frame.file : location.module;
      const auto line =
          lines.try_emplace({file, frame.function, frame.line > 0 ? frame.line : location.offset},
                            static_cast<LineId>(lines.size() + 1));
      const auto [function, is_new] = functions.try_emplace({file, name_of_function(location, frame)},
                                                            static_cast<FunctionId>(functions_.size()));
      if (is_new) functions_.push_back(function->first.second);
      sites.push_back(
          {&location, &frame, {}, line.first->second, function->second, is_runtime(location, frame)});
    }
  }
  return all;
}

SiteTable::SiteTable(const Recording& recording) : SiteTable() {
  const std::vector<std::vector<Site>> locations = sites_of_locations(recording);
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
  site.charged = site.is_own() || claim_to_samples(site) >= claim_to_samples((*this)[outer.charged])
                     ? child->second
                     : outer.charged;
  const bool is_lambda = is_anonymous(functions_[static_cast<std::size_t>(site.function)]);
  for (SiteId around = site.caller; is_lambda && around != SiteId{}; around = (*this)[around].caller) {
    if ((*this)[around].frame->file != site.frame->file) continue;
    site.function = (*this)[around].function;
    break;
  }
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

bool is_python(const SiteTable& sites, SiteId site) {
  return site != SiteId{} && sites[site].location->module.empty() && sites[site].frame->line > 0;
}

}  // namespace cltare
