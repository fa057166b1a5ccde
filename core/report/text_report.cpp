#include "core/report/text_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/analysis/budgets/job_figures.h"
#include "core/model/text.h"
#include "core/model/version.h"
#include "core/report/answer.h"
#include "core/report/device_facts.h"
#include "core/report/program_summary.h"
#include "core/report/program_text.h"
#include "core/report/site_words.h"
#include "core/report/summary.h"
#include "core/report/table.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

struct Column {
  std::string title;
  const Budget* budget;
};

std::string budget_table(const std::vector<Column>& columns, bool explains) {
  std::vector<TableRow> rows{{""}};
  std::string alignment = "l";
  for (const Column& column : columns) {
    rows[0].insert(rows[0].end(), {column.title, ""});
    alignment += "rr";
  }
  const auto add_row = [&](const std::string& name, std::string_view note, auto time_of) {
    if (std::ranges::all_of(columns, [&](const Column& column) { return time_of(*column.budget) == 0; }))
      return;
    TableRow& row = rows.emplace_back(TableRow{name});
    for (const Column& column : columns) {
      const Nanos time = time_of(*column.budget);
      row.push_back(time > 0 ? format_duration(time) : "-");
      row.push_back(time > 0 ? format_percent(fraction(time, column.budget->wall())) : "");
    }
    // Four columns leave no room for it.
    if (explains && columns.size() < 4) row.emplace_back(note);
  };
  for (const Category category : all_categories) {
    add_row(segment_name(category, false), meaning(category),
            [&](const Budget& budget) { return budget[category] - budget.inferred(category); });
    add_row(segment_name(category, true), segment_meaning(category, true),
            [&](const Budget& budget) { return budget.inferred(category); });
  }
  add_row("wall time", "", [](const Budget& budget) { return budget.wall(); });
  add_row("of which overhead", "", [](const Budget& budget) { return budget.overhead(); });
  return format_table(rows, alignment + "l");
}

/// `pick` takes one budget from a Budgets.
template <class Pick>
std::vector<Column> columns_of(const ShownRun& run, Pick pick) {
  const Analysis& analysis = run.analysis;
  std::vector<Column> columns;
  if (const auto& first = run.first.analysis.first) columns.push_back({"first result", &pick(*first)});
  if (analysis.steady) columns.push_back({"each later", &pick(analysis.steady->typical)});
  if (analysis.tuned) columns.push_back({"tuned kernel", &pick(analysis.tuned->typical)});
  if (const Loop* loop = analysis.main_loop()) {
    columns = {{"before the loop", &pick(loop->before)},
               {"first iteration", &pick(loop->first)},
               {"each later", &pick(loop->later.typical)},
               {"whole run", &pick(analysis.total)}};
  }
  if (columns.empty())
    columns.push_back({run.recording.program() != nullptr ? "whole run" : "recorded", &pick(analysis.total)});
  return columns;
}

std::string subject_table(const ShownRun& run) {
  const Recording& recording = run.recording;
  const Analysis& analysis = run.analysis;
  const Plan* job = recording.job();
  std::vector<TableRow> rows{
      {recording.program() != nullptr ? "Program" : "Job", describe_subject(recording)}};
  for (DeviceIndex device = 0; device < recording.devices.size(); ++device)
    rows.push_back({"Device", describe_device(recording, device)});
  if (recording.split_choice) rows.push_back({"Split", describe_split_choice(recording)});
  if (const std::string first = describe_first_shares(run.first.recording, recording); !first.empty())
    rows.push_back({"At first", first});
  rows.push_back({"Start", describe_start(run.first.recording.run->start)});
  if (const Program* program = recording.program(); program != nullptr && program->is_recorded_in_part()) {
    rows.push_back(
        {"Recorded", fmt::format("{}, from {} after its start", format_duration(analysis.total.span.length()),
                                 format_duration(program->records_after))});
  }
  if (const auto rate =
          job != nullptr && analysis.steady ? job_gflops(*job, *analysis.steady) : std::nullopt) {
    rows.push_back(
        {"Later", fmt::format("{} GFLOP/s; {}", format_number(*rate), describe_steady(*analysis.steady))});
  }
  if (analysis.unprofiled) rows.push_back({"Unprofiled", describe_unprofiled(*analysis.unprofiled)});
  if (const std::string tuned = job != nullptr ? describe_tuned(*job, analysis) : ""; !tuned.empty())
    rows.push_back({"Tuned", tuned});
  return format_table(rows, "ll");
}

std::string figures_table(const ShownRun& run) {
  std::vector<TableRow> rows;
  for (const auto& [caption, value, detail] : key_figures(run)) {
    if (!value.empty()) rows.push_back({caption, value, detail});
  }
  return run.analysis.total.overall.wall() == 0 ? wrapped(headline(run)) : format_table(rows, "lll");
}

/// Before and after, side by side.
std::string example_table(const Example& example) {
  const std::array texts{example.before(), example.after()};
  const std::array sides{split(texts[0], '\n'), split(texts[1], '\n')};
  std::vector<TableRow> rows{{"  An example, before", "and after"}};
  for (std::size_t line = 0; line < std::max(sides[0].size(), sides[1].size()); ++line) {
    const auto cell = [&](std::size_t side) {
      return "| " + std::string(line < sides.at(side).size() ? sides.at(side)[line] : "");
    };
    rows.push_back({"  " + cell(0), cell(1)});
  }
  return format_table(rows, "ll");
}

/// The next few lines that have a part in the finding.
std::string other_lines(const SiteTable& sites, const Finding& finding) {
  constexpr std::size_t most = 3;
  std::vector<std::string> names;
  for (const SiteId site : finding.sites) {
    const std::string name = site_name(sites, site);
    if (names.size() < most && name != site_name(sites, finding.site()) &&
        std::ranges::count(names, name) == 0)
      names.push_back(name);
  }
  return names.empty() ? "" : "    " + wrapped("Also at " + join(names, ", "), 4);
}

std::string advice_entry(const AnalysedRun& run, const Advice& advice, bool shows_code) {
  std::string text = advice_heading(run, advice) + other_lines(run.analysis.sites, advice.finding);
  for (const std::string& evidence : advice.evidence) text += "    " + wrapped(evidence, 4);
  return text + remedy_text(advice) + (shows_code && advice.example ? example_table(*advice.example) : "");
}

std::string advice_section(const ShownRun& run) {
  const std::vector<Advice> all = advice_for(run);
  std::string text = "\nWhat to change\n";
  if (all.empty()) text += "  " + wrapped(describe_lack_of_advice(run), 2);
  for (std::size_t index = 0; index < all.size(); ++index)
    text += (index > 0 && all[index - 1].example ? "\n" : "") +
            advice_entry(run, all[index], index < leading_advice);
  return text;
}

/// The device's rows and rates, and how it was timed.
std::string describe_part(const Plan& plan, const Analysis& analysis, DeviceIndex device) {
  const std::optional<Steady>& steady = analysis.steady;
  const Share& share = plan.shares[device];
  std::string title =
      fmt::format("{}: {}", short_name(share.device, devices_of(plan)), format_rows(plan, share.rows));
  if (plan.is_split_auto) title += " after the first run";
  if (steady && is_split(plan) && steady->typical.last_device == device) title += ", finishes last";
  if (const auto bandwidth = steady ? compute_gbps(plan, *steady, device) : std::nullopt) {
    title += fmt::format(", {} GB/s while computing", format_number(*bandwidth));
  } else if (const auto rate = steady ? compute_gflops(plan, *steady, device) : std::nullopt) {
    title += fmt::format(", {} GFLOP/s while computing", format_number(*rate));
    if (const auto peak = estimated_peak_gflops(share.device); peak && plan.precision == Precision::f32) {
      title += fmt::format(" ({} of its estimated peak)", format_percent(*rate / *peak));
    }
  }
  if (analysis.timing.devices[device].timer == Timer::host) title += ", timed by the host's clock";
  if (plan.transfer == Transfer::pipelined && share.is_host_timed()) {
    title += ", which leaves no overlap";
  } else if (plan.transfer == Transfer::pipelined && steady && share.runs_kernels()) {
    title += fmt::format(", {} of copies hidden behind compute",
                         format_duration(hidden_copy_time(analysis, device, steady->budgets.span)));
  }
  return title;
}

std::string device_section(const ShownRun& run, DeviceIndex device) {
  const Recording& recording = run.recording;
  const Plan* job = recording.job();
  const bool has_own_budget = job != nullptr
                                  ? job->is_split_auto || (job->shares[device].has_rows() && is_split(*job))
                                  : recording.devices.size() > 1;
  if (job == nullptr && !has_own_budget) return "";
  const auto pick = [&](const Budgets& budgets) -> const Budget& { return budgets.devices[device]; };
  return "\n" + (job != nullptr ? describe_part(*job, run.analysis, device) : recording.device_name(device)) +
         "\n" + (has_own_budget ? budget_table(columns_of(run, pick), false) : "");
}

std::string totals_section(const std::vector<DeviceInfo>& devices, const char* title,
                           std::vector<Total> totals, TotalsColumn order, TotalsColumn last) {
  if (totals.empty()) return "";
  sort_totals(devices, totals, order);
  std::vector<TableRow> rows(totals.size() + 1);
  std::string alignment;
  for (std::size_t index = 0; index <= static_cast<std::size_t>(last); ++index) {
    const auto column = static_cast<TotalsColumn>(index);
    // The device goes last, and only where there is a choice.
    if (column == TotalsColumn::device) continue;
    rows[0].emplace_back(word(column));
    for (std::size_t row = 0; row < totals.size(); ++row)
      rows[row + 1].push_back(cell_text(devices, totals[row], column));
    alignment += is_text(column) ? 'l' : 'r';
  }
  if (devices.size() > 1) {
    rows[0].emplace_back("device");
    for (std::size_t row = 0; row < totals.size(); ++row)
      rows[row + 1].push_back(cell_text(devices, totals[row], TotalsColumn::device));
  }
  return fmt::format("\n{}{}\n{}", title,
                     devices.size() == 1 ? ", on " + short_name(devices[0], devices) : "",
                     format_table(rows, alignment + "l"));
}

}  // namespace

std::string as_markdown(const std::string& report) {
  std::string fence = "```";
  while (report.find(fence) != std::string::npos) fence += '`';
  return fmt::format("### Report from cltare {2}\n\n{0}text\n{1}{0}\n", fence, report, version());
}

std::string opening_text(const ShownRun& run) {
  const Recording& recording = run.recording;
  std::string text = recording.complete() ? "" : "INCOMPLETE. " + describe_outcome(recording) + "\n\n";
  if (!recording.gaps().empty()) text += "SOME WORK MAY BE MISSING. See unseen-work below.\n\n";
  return text + figures_table(run) +
         (recording.complete() ? "  " + wrapped(describe_outcome(recording), 2) : "");
}

std::string advice_heading(const AnalysedRun& run, const Advice& advice) {
  std::string text =
      fmt::format("  {}{} [{}]\n", advice.action, advice.saving.empty() ? "" : ": " + describe_gain(advice),
                  advice.finding.id());
  const SiteId site = advice.finding.site();
  if (site == SiteId{}) return text;
  const std::string source = site_source(run.analysis.sites, site);
  return text + "    At " + site_with_caller(run.analysis.sites, site) +
         (source.empty() ? "" : ": " + shortened(source, 70)) + "\n";
}

std::string remedy_text(const Advice& advice) {
  return "    " + wrapped("Remedy: " + advice.remedy, 4) +
         (advice.command.empty() ? "" : "      " + advice.command + "\n");
}

std::string overall_budget_table(const ShownRun& run) {
  return budget_table(
      columns_of(run, [](const Budgets& budgets) -> const Budget& { return budgets.overall; }), true);
}

std::string run_text(const ShownRun& run, std::optional<TotalsColumn> order) {
  const Recording& recording = run.recording;
  const Analysis& analysis = run.analysis;
  std::string text = opening_text(run);
  if (!recording.run) return text;
  text += advice_section(run) + code_section(run) + "\nWhat was run\n" + subject_table(run);
  const bool is_program = recording.program() != nullptr;
  if (analysis.total.overall.wall() == 0 && !is_program) return text;

  text += "\nWhere the time went\n" + overall_budget_table(run);
  for (DeviceIndex device = 0; device < recording.devices.size(); ++device)
    text += device_section(run, device);
  if (order || is_program) {
    const TotalsColumn column = order.value_or(TotalsColumn::total);
    text += totals_section(recording.devices, "Kernels", analysis.kernels, column, TotalsColumn::failures) +
            totals_section(recording.devices, "Calls", analysis.calls, column, TotalsColumn::waiting);
  }
  if (!is_program) return text;
  text += tables_section(run) + "\n";
  for (const std::string& note : program_notes(run, Notes::all)) text += wrapped("Note: " + note, 6);
  return text;
}

}  // namespace cltare
