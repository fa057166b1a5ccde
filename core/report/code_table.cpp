#include "core/report/code_table.h"

#include <fmt/format.h>

#include <map>

#include "core/model/text.h"
#include "core/report/sample_words.h"
#include "core/report/site_words.h"

namespace cltare {
namespace {

void add_calls(CodeRow& row, const SiteTotal& total) {
  // A line can make several calls each time that it runs, but seldom its main one twice.
  row.count += total.function_calls;
  // Only a damaged file reaches the bound.
  if (row.time + total.budget.wall() < latest_time) row.budget += total.budget;
  row.time = row.budget.wall();
  row.sites.push_back(total.site);
}

/// A row's source, behind the kernel that it launches if the source doesn't name that.
class SiteTexts {
 public:
  SiteTexts(const AnalysedRun& run, const SiteTotals& totals) : run_(run) {
    for (const LaunchTotal& launch : totals.launches) add_name(kernels_[launch.site], launch.name);
  }

  /// `function` stands in for source that is missing.
  [[nodiscard]] std::string of(const CodeRow& row, NameId function) const {
    std::vector<NameId> names;
    for (const SiteId site : row.sites) {
      const auto found = kernels_.find(site);
      if (found == kernels_.end()) continue;
      for (const NameId name : found->second) add_name(names, name);
    }
    std::string source = site_source(run_.analysis.sites, row.site);
    if (names.empty()) return source.empty() ? printable(run_.recording.name(function)) : source;
    const std::string kernel = printable(run_.recording.name(names[0]));
    // Further on, the name could be cut off, or be an argument's.
    const std::size_t place = source.find("." + kernel + "(");
    if (names.size() == 1 && place < 20) return source;
    return "launches " + kernel + (names.size() > 1 ? " and others" : "") +
           (source.empty() ? "" : ": " + source);
  }

 private:
  static void add_name(std::vector<NameId>& names, NameId name) {
    if (names.size() < 2 && std::ranges::count(names, name) == 0) names.push_back(name);
  }

  const AnalysedRun& run_;
  std::map<SiteId, std::vector<NameId>> kernels_;
};

/// That many of the user's own callers further out, or the outermost.
SiteId nth_own_caller(const SiteTable& sites, SiteId site, std::size_t steps) {
  for (; steps > 0 && own_caller(sites, site) != SiteId{}; --steps) site = own_caller(sites, site);
  return site;
}

/// Parts a line's sites by the nearest caller in which they differ.
std::vector<CodeRow> rows_of_callers(const SiteTable& sites, const std::vector<const SiteTotal*>& totals,
                                     const SiteTexts& texts) {
  constexpr std::size_t most_steps = 8;
  for (std::size_t steps = 1; totals.size() > 1 && steps <= most_steps; ++steps) {
    std::map<LineId, CodeRow> by_line;
    for (const SiteTotal* total : totals) {
      const SiteId caller = nth_own_caller(sites, total->site, steps);
      CodeRow& row = by_line[sites[caller].line];
      if (row.sites.empty()) row = {caller, "from " + site_name(sites, caller)};
      add_calls(row, *total);
    }
    if (by_line.size() == 1) continue;
    std::vector<CodeRow> rows;
    for (auto& [line, row] : by_line) {
      row.text = texts.of(row, totals.front()->function);
      rows.push_back(std::move(row));
    }
    std::ranges::stable_sort(rows, std::greater{}, &CodeRow::time);
    return rows;
  }
  return {};
}

void add_rows_of_calls(std::vector<CodeRow>& rows, const AnalysedRun& run, const SiteTotals& totals) {
  const SiteTable& sites = run.analysis.sites;
  const SiteTexts texts(run, totals);
  std::map<LineId, std::vector<const SiteTotal*>> by_line;
  for (const SiteTotal& total : totals.sites) by_line[sites[total.site].line].push_back(&total);
  for (const auto& [line, parts] : by_line) {
    const SiteId site = parts.front()->site;
    CodeRow& row = rows.emplace_back(CodeRow{site, site_name(sites, site)});
    for (const SiteTotal* part : parts) add_calls(row, *part);
    row.text = texts.of(row, parts.front()->function);
    row.parts = rows_of_callers(sites, parts, texts);
  }
}

/// So that the rows add up to the run.
void add_rows_without_line(std::vector<CodeRow>& rows, const SiteTotal& unplaced) {
  Budget ending;
  ending.add(Category::startup, unplaced.budget.inferred(Category::startup), true);
  Budget loading;
  loading.add(Category::startup, unplaced.budget[Category::startup] - ending.wall());
  const Budget rest = unplaced.budget.without(loading).without(ending);
  if (ending.wall() > 0) rows.push_back({{}, "-", "cleaning up at exit", 1, ending.wall(), ending});
  if (loading.wall() > 0) rows.push_back({{}, "-", "loading the drivers", 1, loading.wall(), loading});
  if (rest.wall() > 0)
    rows.push_back({{}, "-", "calls whose line was not recorded", unplaced.calls, rest.wall(), rest});
}

/// The lines on either side of a gap, in the innermost function that has both. So a helper that wraps every
/// call doesn't make all gaps look alike.
std::pair<SiteId, SiteId> lines_around(const SiteTable& sites, const OwnCode& gap) {
  const SiteId caller = sites.common_caller(gap.from, gap.to);
  const auto side = [&](SiteId site) {
    SiteId outermost = site;
    for (; site != caller && site != SiteId{}; site = sites[site].caller) {
      if (sites[site].is_own() && (sites[site].frame->line > 0 || sites[outermost].frame->line == 0))
        outermost = site;
    }
    return outermost;
  };
  return {side(gap.from), side(gap.to)};
}

/// A library's calls at exit come from no line of the user's.
bool is_shown_at_its_start(const SiteTable& sites, SiteId from, SiteId to) {
  return to == SiteId{} || (!sites[to].is_own() && sites[from].is_own());
}

std::string describe_gap(const SiteTable& sites, SiteId from, SiteId to) {
  if (from == SiteId{})
    return to == SiteId{} ? "your own code, from the start to the end"
                          : "your own code, from the start to here";
  if (to == SiteId{}) return "your own code, from here to the end";
  if (is_shown_at_its_start(sites, from, to)) return "your own code, from here on";
  if (sites[from].line == sites[to].line) return "your own code, between the calls from here";
  const Frame& frame = *sites[from].frame;
  const bool is_near = frame.line > 0 && frame.file == sites[to].frame->file;
  return "your own code, from " + (is_near ? fmt::format("line {}", frame.line) : site_name(sites, from)) +
         " to here";
}

CodeRow row_of_charge(const SiteTable& sites, const Charge& charge, const std::string& text) {
  const bool is_named = !sites[charge.callee].frame->function.empty();
  const bool has_line = sites[charge.site()].frame->line > 0;
  return {.site = charge.site(),
          .place = has_line ? site_name(sites, charge.site()) : file_of_site(sites, charge.site()),
          .text = text,
          .time = charge.times.all(),
          .states = charge.times,
          .callee = charge.callee == SiteId{}
                        ? ""
                        : (is_named ? function_label : file_of_site)(sites, charge.callee),
          .sites = charge.sites};
}

std::vector<CodeRow> rows_of_functions(const SiteTable& sites, const OwnCode& own) {
  constexpr double least_share_of_rest = 0.02;
  std::vector<CodeRow> rows;
  Nanos rest = own.time;
  for (const Charge& function : charge_functions(sites, own.samples)) {
    const std::string source = site_source(sites, function.site());
    CodeRow& row = rows.emplace_back(row_of_charge(
        sites, function, function_label(sites, function.site()) + (source.empty() ? "" : ": " + source)));
    rest -= row.time;
    for (const Charge& line : function.lines) {
      if (function.lines.size() > 1 && line.count >= least_trusted_samples &&
          sites[line.site()].frame->line > 0)
        row.parts.push_back(row_of_charge(sites, line, site_source(sites, line.site())));
    }
  }
  const auto add_rest = [&](const char* text, Nanos time, StateTimes states) {
    if (fraction(time, own.time) >= least_share_of_rest && time >= least_trusted_samples * sampling_period)
      rows.push_back({.place = "-", .text = text, .time = time, .states = states});
  };
  const Nanos in_system = unplaced_system_time(own.samples);
  add_rest("a line that was not seen", in_system, {{0, in_system}});
  if (!rows.empty()) add_rest("the rest, with too few samples to tell", rest - in_system, {});
  std::ranges::stable_sort(rows, std::greater{}, &CodeRow::time);
  return rows;
}

void add_rows_of_own_code(std::vector<CodeRow>& rows, const SiteTable& sites,
                          const std::vector<OwnCode>& gaps) {
  std::map<LineId, std::int64_t> counts;
  for (const CodeRow& row : rows) counts[sites[row.site].line] = row.count;
  std::map<std::pair<LineId, LineId>, std::size_t> positions;
  CodeRow tracing{{}, "-", "cltare's own checks, between the calls"};
  for (OwnCode gap : gaps) {
    tracing.time = bounded_sum(tracing.time, gap.tracing);
    gap.time -= gap.tracing;
    for (Nanos* part : {&gap.asleep, &gap.device_idle}) *part = std::min(*part, gap.time);
    gap.unmeasured = std::min(gap.unmeasured, gap.time - gap.asleep);
    const auto [from, to] = lines_around(sites, gap);
    const auto [position, is_new] = positions.try_emplace({sites[from].line, sites[to].line}, rows.size());
    const SiteId site = is_shown_at_its_start(sites, from, to) ? from : to;
    if (is_new)
      rows.push_back({.site = site,
                      .place = site_name(sites, site),
                      .text = describe_gap(sites, from, to),
                      .own = OwnCode{from, to}});
    CodeRow& row = rows[position->second];
    row.own->add(gap);
    // A line's calls have several gaps between them each time that it runs.
    const auto runs = counts.find(sites[site].line);
    row.count = runs != counts.end() ? std::min(row.own->count, runs->second) : row.own->count;
    row.time = row.own->time;
    row.sites.push_back(gap.from);
  }
  for (const auto& [lines, position] : positions)
    rows[position].parts = rows_of_functions(sites, rows[position].own.value());
  tracing.count = 1;
  tracing.budget.add(Category::host, tracing.time, true);
  if (tracing.time > 0) rows.push_back(tracing);
}

/// Names the one or two largest of some parts.
std::string name_largest(std::vector<std::pair<Nanos, std::string>> parts, Nanos whole) {
  constexpr double nearly_all = 0.95;
  std::ranges::stable_sort(parts, std::greater{}, [](const auto& part) { return part.first; });
  if (parts.empty() || parts[0].first == 0) return "";
  if (parts.size() == 1 || fraction(parts[0].first, whole) >= nearly_all) return parts[0].second;
  return fmt::format("{} {}, {} {}", format_percent(fraction(parts[0].first, whole)), parts[0].second,
                     format_percent(fraction(parts[1].first, whole)), parts[1].second);
}

std::string describe_states(const StateTimes& states) {
  // The system's work for a call is the program's work too, unless it is much.
  const bool is_system_much = 4 * states[Sample::State::system] > states.all();
  const Nanos system = is_system_much ? states[Sample::State::system] : 0;
  const bool is_helpers = 2 * states.of_helpers > states.on_core();
  std::vector<std::pair<Nanos, std::string>> parts{
      {states.on_core() - system, is_helpers ? "running elsewhere" : "running"}};
  for (std::size_t index = is_system_much ? 1 : 2; index < states.by_state.size(); ++index)
    parts.emplace_back(states.by_state.at(index), describe_state(static_cast<Sample::State>(index)));
  return name_largest(std::move(parts), states.all());
}

}  // namespace

std::vector<CodeRow> code_rows(const AnalysedRun& run, const Totals& totals) {
  std::vector<CodeRow> rows;
  add_rows_of_calls(rows, run, totals.by_site);
  add_rows_of_own_code(rows, run.analysis.sites, totals.own_code);
  if (!rows.empty()) add_rows_without_line(rows, totals.by_site.unplaced);
  std::ranges::stable_sort(rows, std::greater{}, &CodeRow::time);
  return rows;
}

std::string describe_time(const AnalysedRun& run, const CodeRow& row) {
  if (row.states)
    return describe_states(*row.states) + (row.callee.empty() ? "" : "; mostly in " + row.callee);
  if (!row.own) {
    std::vector<std::pair<Nanos, std::string>> parts;
    for (const Segment& segment : row.budget.segments())
      parts.emplace_back(segment.time, segment_name(segment.category, segment.inferred));
    return name_largest(std::move(parts), row.time);
  }
  const OwnCode& own = *row.own;
  std::string state =
      2 * own.unmeasured > own.time
          ? "running or asleep"
          : name_largest({{own.running(), "running"}, {own.asleep, "asleep"}, {own.unmeasured, "unknown"}},
                         own.time);
  if (const StateTimes seen = own.states();
      2 * seen.all() > own.time && own.time >= least_trusted_samples * sampling_period)
    state = describe_states(seen);
  if (!knows_idle_time(run.analysis.timing)) return state;
  const std::string idle = format_percent(fraction(own.device_idle, own.time));
  return state + (own.device_idle == 0          ? "; device busy"
                  : own.device_idle == own.time ? "; device idle"
                                                : "; device idle for " + idle);
}

}  // namespace cltare
