#include "core/report/program_text.h"

#include "core/model/text.h"
#include "core/report/code_table.h"
#include "core/report/program_tables.h"

namespace cltare {
namespace {

// JSON and the window have all rows, with nothing cut short.
constexpr std::size_t most_rows = 12;
constexpr std::size_t most_parts = 4;
constexpr std::size_t widest_cell = 48;
constexpr std::size_t widest_place = 32;
constexpr std::size_t most_lines_of_log = 10;

std::string section_of(const std::string& title, const SiteRows& table) {
  if (table.rows.empty()) return "";
  const auto shown = std::span(table.rows).first(std::min(table.rows.size(), most_rows));
  std::vector<TableRow> rows{table.header};
  for (const SiteRows::Row& row : shown) {
    for (std::string& cell : rows.emplace_back(row.cells)) cell = shortened(cell, widest_cell);
  }
  const std::string plain = format_table(rows, table.alignment);
  const std::vector<std::string_view> lines = split(plain, '\n');
  std::string text = "\n" + title + "\n" + std::string(lines[0]) + "\n";
  for (std::size_t index = 0; index < shown.size(); ++index) {
    text += std::string(lines[index + 1]) + "\n";
    if (shown[index].more.empty()) continue;
    const std::vector<std::string_view> more = split(shown[index].more, '\n');
    for (const std::string_view line : std::span(more).first(std::min(more.size(), most_lines_of_log)))
      text += "    | " + std::string(line) + "\n";
    if (more.size() > most_lines_of_log) text += "    | …\n";
  }
  return text + more_rows_line(table.rows.size(), shown.size());
}

TableRow code_header() {
  return {"line", "", "count", "time", "where it went"};
}

TableRow cells_of(const AnalysedRun& run, const CodeRow& row, const std::string& indent) {
  return {shortened(indent + row.place, widest_place), shortened(row.text, widest_cell),
          row.count > 0 ? std::to_string(row.count) : "", format_duration(row.time), describe_time(run, row)};
}

/// The first few that have that much time, each with its own parts.
void add_parts(std::vector<TableRow>& rows, const AnalysedRun& run, const CodeRow& whole, Nanos least_time,
               const std::string& indent) {
  for (const CodeRow& part : std::span(whole.parts).first(std::min(whole.parts.size(), most_parts))) {
    if (part.time < least_time) break;
    rows.push_back(cells_of(run, part, indent));
    // A function's row shows its hottest line, which may be all that there is to say.
    if (part.parts.size() > 1 && part.parts[1].time >= std::max(least_time, part.time / 10))
      add_parts(rows, run, part, std::max(least_time, part.time / 10), indent + "  ");
  }
}

}  // namespace

std::string top_lines_section(const AnalysedRun& run, std::size_t most) {
  const std::vector<CodeRow> all = code_rows(run, run.analysis);
  if (all.empty() || most == 0) return "";
  std::vector<TableRow> rows{code_header()};
  for (const CodeRow& row : std::span(all).first(std::min(all.size(), most))) {
    rows.push_back(cells_of(run, row, ""));
    if (row.own)
      add_parts(rows, run, row, run.analysis.total.overall.wall() / static_cast<Nanos>(4 * most), "  ");
  }
  return "\nYour code\n" + format_table(rows, "llrrl");
}

std::string code_section(const AnalysedRun& run) {
  constexpr double least_share_of_run = 0.002;
  const std::vector<CodeRow> all = code_rows(run, run.analysis);
  if (all.empty()) return "";
  std::vector<TableRow> rows{code_header()};
  const auto least_time =
      static_cast<Nanos>(least_share_of_run * static_cast<double>(run.analysis.total.overall.wall()));
  std::size_t shown = 0;
  for (; shown < std::min(all.size(), most_rows) && (shown == 0 || all[shown].time >= least_time); ++shown) {
    rows.push_back(cells_of(run, all[shown], ""));
    add_parts(rows, run, all[shown], least_time, "  ");
  }
  return "\nYour code\n" + format_table(rows, "llrrl") + more_rows_line(all.size(), shown) +
         section_of("Loops", loop_rows(run)) + section_of("Processes", process_rows(run));
}

std::string tables_section(const AnalysedRun& run) {
  return section_of("Kernels, by build and work size", variant_rows(run.recording, run.analysis)) +
         section_of("Transfers", transfer_rows(run, run.analysis)) +
         section_of("Builds", build_rows(run, run.analysis));
}

}  // namespace cltare
