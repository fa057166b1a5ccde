#include "core/report/text_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/job/description.h"
#include "core/model/text.h"
#include "core/model/version.h"
#include "core/report/device_facts.h"
#include "core/report/program_summary.h"
#include "core/report/summary.h"
#include "core/report/table.h"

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
    if (explains) row.emplace_back(note);
  };
  for (const Category category : all_categories) {
    add_row(segment_name(category, false), meaning(category),
            [&](const Budget& budget) { return budget[category] - budget.inferred(category); });
    add_row(segment_name(category, true), "hidden in a kernel's first launch",
            [&](const Budget& budget) { return budget.inferred(category); });
  }
  add_row("wall time", "", [](const Budget& budget) { return budget.wall(); });
  add_row("of which overhead", "", [](const Budget& budget) { return budget.overhead(); });
  return format_table(rows, alignment + "l");
}

/// `pick` takes one budget from a window.
template <class Pick>
std::vector<Column> columns_of(const Analysis& analysis, Pick pick) {
  std::vector<Column> columns;
  if (analysis.first) columns.push_back({"first run", &pick(*analysis.first)});
  if (analysis.steady) columns.push_back({"steady", &pick(analysis.steady->window)});
  if (analysis.tuned) columns.push_back({"tuned kernel", &pick(analysis.tuned->window)});
  if (columns.empty()) columns.push_back({"recorded", &pick(analysis.total)});
  return columns;
}

std::string job_table(const Trace& trace, const Analysis& analysis) {
  const Plan& plan = trace.plan();
  std::vector<TableRow> rows{{"Job", describe_job(plan)}};
  for (const Share& share : plan.shares) rows.push_back({"Device", describe_share(plan, share)});
  if (trace.split_choice) rows.push_back({"Split", describe_split_choice(trace)});
  if (trace.run) rows.push_back({"Start", describe_start(trace.run->start)});
  if (const auto rate = analysis.steady ? job_gflops(plan, *analysis.steady) : std::nullopt) {
    rows.push_back(
        {"Steady", fmt::format("{} GFLOP/s; {}", format_number(*rate), describe_steady(*analysis.steady))});
  }
  if (analysis.unprofiled) rows.push_back({"Unprofiled", describe_unprofiled(*analysis.unprofiled)});
  if (const std::string tuned = describe_tuned(plan, analysis); !tuned.empty())
    rows.push_back({"Tuned", tuned});
  return format_table(rows, "ll");
}

std::string findings_section(const std::vector<Finding>& findings) {
  std::string text = findings.empty() ? "\nFindings: none\n" : "\nFindings\n";
  for (const Finding& finding : findings) {
    text += "  " + finding_title(finding) + "\n    " + wrapped(finding.message, 4) + "    " +
            wrapped("Remedy: " + finding.advice, 4);
  }
  return text;
}

std::string device_section(const Plan& plan, const Analysis& analysis, DeviceIndex device) {
  const Share& share = plan.shares[device];
  std::string title = fmt::format("{}: {}", label(share.device), format_rows(plan, share.rows));
  if (plan.is_split_auto) title += " after the first run";
  if (const auto bandwidth = compute_gbps(plan, analysis, device)) {
    title += fmt::format(", {} GB/s while computing", format_number(*bandwidth));
  } else if (const auto rate = compute_gflops(plan, analysis, device)) {
    title += fmt::format(", {} GFLOP/s while computing", format_number(*rate));
    if (const auto peak = estimated_peak_gflops(share.device); peak && plan.precision == Precision::f32) {
      title += fmt::format(" ({} of its estimated peak)", format_percent(*rate / *peak));
    }
  }
  if (analysis.devices[device].log.timer == Timer::host) title += ", timed by the host's clock";
  if (plan.transfer == Transfer::pipelined && share.is_host_timed()) {
    title += ", which leaves no overlap";
  } else if (plan.transfer == Transfer::pipelined && analysis.steady && share.runs_kernels()) {
    title += fmt::format(
        ", {} of copies hidden behind compute",
        format_duration(hidden_copy_time(analysis.devices[device], analysis.steady->window.span)));
  }
  if (!plan.is_split_auto && (share.rows == 0 || !is_split(plan))) return "\n" + title + "\n";
  const auto pick = [&](const Window& window) -> const Budget& { return window.devices[device]; };
  return "\n" + title + "\n" + budget_table(columns_of(analysis, pick), false);
}

std::string totals_section(const Plan& plan, const char* title, std::vector<Total> totals, TotalsColumn order,
                           TotalsColumn last) {
  if (totals.empty()) return "";
  sort_totals(plan, totals, order);
  std::vector<TableRow> rows(totals.size() + 1);
  std::string alignment;
  for (std::size_t index = 0; index <= static_cast<std::size_t>(last); ++index) {
    const auto column = static_cast<TotalsColumn>(index);
    // Names of devices are long, so they go last, and only where there is a choice.
    if (column == TotalsColumn::device) continue;
    rows[0].emplace_back(word(column));
    for (std::size_t row = 0; row < totals.size(); ++row)
      rows[row + 1].push_back(cell_text(plan, totals[row], column));
    alignment += is_text(column) ? 'l' : 'r';
  }
  if (plan.shares.size() > 1) {
    rows[0].emplace_back("device");
    for (std::size_t row = 0; row < totals.size(); ++row)
      rows[row + 1].push_back(cell_text(plan, totals[row], TotalsColumn::device));
  }
  return fmt::format("\n{}{}\n{}", title,
                     plan.shares.size() == 1 ? ", on " + label(plan.shares[0].device) : "",
                     format_table(rows, alignment + "l"));
}

std::string totals_sections(const Plan& plan, const Analysis& analysis, TotalsColumn order) {
  return totals_section(plan, "Kernels", analysis.kernels, order, TotalsColumn::failures) +
         totals_section(plan, "Calls", analysis.calls, order, TotalsColumn::waiting);
}

std::string program_text(const Trace& trace, const Analysis& analysis, TotalsColumn order) {
  const Plan& plan = trace.plan();
  std::vector<TableRow> rows{{"Program", describe_subject(trace)}};
  for (const Share& share : plan.shares) rows.push_back({"Device", full_label(share.device)});
  rows.push_back({"Start", describe_start(trace.run->start)});
  std::string text = "\n" + format_table(rows, "ll") + findings_section(analysis.findings);
  text += "\nWhere the time went\n" + budget_table({{"whole run", &analysis.total.overall}}, true);
  for (DeviceIndex device = 0; device < plan.shares.size() && plan.shares.size() > 1; ++device) {
    text += "\n" + label(plan.shares[device].device) + "\n" +
            budget_table({{"whole run", &analysis.total.devices[device]}}, false);
  }
  text += totals_sections(plan, analysis, order) + "\n";
  for (const std::string& note : program_notes(trace, analysis)) text += wrapped("Note: " + note, 6);
  return text;
}

}  // namespace

std::string as_markdown(const std::string& report) {
  std::string fence = "```";
  while (report.find(fence) != std::string::npos) fence += '`';
  return fmt::format("### Report from cltare {2}\n\n{0}text\n{1}{0}\n", fence, report, version());
}

std::string run_text(const Trace& trace, const Analysis& analysis, std::optional<TotalsColumn> order) {
  std::string text = trace.complete() ? "" : "INCOMPLETE. " + describe_outcome(trace) + "\n\n";
  text += wrapped(headline(trace, analysis)) + (trace.complete() ? wrapped(describe_outcome(trace)) : "");
  if (!trace.run) return text;
  if (analysis.program) return text + program_text(trace, analysis, order.value_or(TotalsColumn::total));
  text += "\n" + job_table(trace, analysis);
  text += findings_section(analysis.findings);
  if (analysis.total.overall.wall() == 0) return text;

  const auto overall = [](const Window& window) -> const Budget& { return window.overall; };
  text += "\nWhere the time went\n" + budget_table(columns_of(analysis, overall), true);
  for (DeviceIndex device = 0; device < analysis.devices.size(); ++device) {
    text += device_section(trace.plan(), analysis, device);
  }
  return text + (order ? totals_sections(trace.plan(), analysis, *order) : "");
}

}  // namespace cltare
