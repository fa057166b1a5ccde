#include "core/report/brief_report.h"

#include "core/model/text.h"
#include "core/report/program_summary.h"
#include "core/report/program_text.h"
#include "core/report/summary.h"
#include "core/report/table.h"
#include "core/report/text_report.h"

namespace cltare {
namespace {

/// How much of each part is printed.
struct Portions {
  std::size_t explained_advice;
  std::size_t named_advice;  ///< With the explained.
  std::size_t lines;
  std::size_t kernels;
  std::size_t notes;
  bool has_budget;  ///< A job's.
};

/// The first that fits is taken.
constexpr std::array<Portions, 9> ever_smaller_portions{{{3, 5, 5, 3, 9, true},
                                                         {3, 4, 4, 2, 9, true},
                                                         {2, 4, 5, 3, 9, true},
                                                         {2, 3, 3, 2, 9, true},
                                                         {1, 3, 3, 2, 9, true},
                                                         {1, 3, 3, 1, 2, false},
                                                         {1, 2, 2, 1, 1, false},
                                                         {0, 2, 2, 1, 1, false},
                                                         {0, 1, 0, 0, 0, false}}};

/// An error can hold a whole build log.
std::string first_lines(const std::string& text, std::size_t most) {
  if (lines_in(text) <= most) return text;
  std::size_t end = 0;
  for (std::size_t line = 1; line < most; ++line) end = text.find('\n', end) + 1;
  return text.substr(0, end) + "    …\n";
}

/// A remedy is printed whole or not at all, since its end says when it is safe.
std::string brief_advice(const ShownRun& run, const std::vector<Advice>& all, const Portions& portions) {
  constexpr std::size_t most_lines_of_evidence = 5;
  std::string text = "\nWhat to change\n";
  if (all.empty()) text += "  " + wrapped(describe_lack_of_advice(run), 2);
  const std::size_t named = std::min(all.size(), portions.named_advice);
  for (std::size_t index = 0; index < named; ++index) {
    const Advice& advice = all[index];
    text += advice_heading(run, advice);
    if (index < portions.explained_advice) {
      text += first_lines("    " + wrapped(advice.evidence.front(), 4), most_lines_of_evidence) +
              remedy_text(advice);
    } else if (!advice.condition.empty()) {
      text += "    It is not always safe, and --full says when.\n";
    }
  }
  return text + (all.size() > named ? "  and " + std::to_string(all.size() - named) + " more\n" : "");
}

std::string brief_kernels(const AnalysedRun& run, std::size_t most) {
  std::vector<Total> kernels = run.analysis.kernels;
  if (kernels.empty() || most == 0) return "";
  sort_totals(run.recording.devices, kernels, TotalsColumn::total);
  std::vector<TableRow> rows;
  for (const Total& kernel : std::span(kernels).first(std::min(kernels.size(), most))) {
    const bool names_device = run.recording.devices.size() > 1 && kernel.device != no_device;
    rows.push_back({shortened(printable(kernel.name), 48), "ran " + how_often(kernel.count),
                    kernel.time ? format_duration(kernel.time->total) : "not timed",
                    names_device ? "on " + run.recording.device_name(kernel.device) : ""});
  }
  const std::string title =
      kernels.size() > most ? "The longest of " + format_count(std::ssize(kernels), "kernel") : "Kernels";
  return "\n" + title + "\n" + format_table(rows, "llrl");
}

std::string brief_notes(const std::vector<std::string>& notes, std::size_t most) {
  std::string text = notes.empty() ? "" : "\n";
  for (const std::string& note : std::span(notes).first(std::min(notes.size(), most)))
    text += wrapped("Note: " + note, 6);
  if (notes.size() > most)
    text += "--full has " + format_count(static_cast<std::int64_t>(notes.size() - most), "more note") + ".\n";
  return text;
}

std::string brief_job(const ShownRun& run, const Portions& portions) {
  std::vector<TableRow> subject{{"Job", describe_subject(run.recording)},
                                {"Devices", describe_shares(run.recording)}};
  if (const std::string first = describe_first_shares(run.first.recording, run.recording); !first.empty())
    subject.push_back({"At first", first});
  const Plan* job = run.recording.job();
  if (const std::string tuned = job != nullptr ? describe_tuned(*job, run.analysis) : ""; !tuned.empty())
    subject.push_back({"Tuned", tuned});
  const bool has_budget = portions.has_budget && run.analysis.total.overall.wall() > 0;
  return "\n" + format_table(subject, "ll") + (has_budget ? "\n" + overall_budget_table(run) : "");
}

}  // namespace

std::string brief_text(const ShownRun& run, const std::string& more, std::size_t most_lines) {
  constexpr std::size_t most_lines_of_opening = 16;
  std::string text = first_lines(opening_text(run), most_lines_of_opening);
  if (!run.recording.run) return text;
  const std::string opening = text;
  const bool is_program = run.recording.program() != nullptr;
  const std::vector<Advice> advice = advice_for(run);
  const std::vector<std::string> notes =
      is_program ? program_notes(run, Notes::that_matter) : std::vector<std::string>{};
  for (const Portions& portions : ever_smaller_portions) {
    text = opening + brief_advice(run, advice, portions) +
           (is_program ? top_lines_section(run, portions.lines) + brief_kernels(run, portions.kernels)
                       : brief_job(run, portions)) +
           brief_notes(notes, portions.notes) + "\nFor the full report: " + printable(more) + "\n";
    if (lines_in(text) <= most_lines) break;
  }
  return text;
}

}  // namespace cltare
