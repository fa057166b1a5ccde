#include "core/report/rerun.h"

#include <filesystem>

#include "core/analysis/comparison/comparison.h"
#include "core/model/text.h"
#include "core/report/advice.h"
#include "core/report/answer.h"
#include "core/report/table.h"

namespace cltare {
namespace {

/// The actions of the advice on `run` whose findings `other` lacks.
std::vector<std::string> actions_only_in(const AnalysedRun& run, const AnalysedRun& other) {
  std::vector<std::string> actions;
  for (const Advice& advice : advice_for(ShownRun(run))) {
    if (std::ranges::count(other.analysis.findings, advice.finding.id(), &Finding::id) == 0)
      actions.push_back("“" + advice.action + "”");
  }
  return actions;
}

/// The program, and for an interpreter its script.
std::vector<std::string> identity_of(const Program& program) {
  std::vector<std::string> names;
  for (const std::string& word : program.arguments) {
    if (names.empty() || word.ends_with(".py") || word.ends_with(".sh") || word.starts_with("./"))
      names.push_back(std::filesystem::path(word).filename());
  }
  return names;
}

}  // namespace

bool is_same_program(const Recording& a, const Recording& b) {
  return a.program() != nullptr && b.program() != nullptr &&
         identity_of(*a.program()) == identity_of(*b.program());
}

std::optional<Rerun> describe_rerun(const AnalysedRun& before, const AnalysedRun& after) {
  const Comparison comparison = compare(before, after);
  if (comparison.changes.empty() || !comparison.unit_of_pace.empty()) return std::nullopt;
  // These are the times of the figure "With the changes", so that its prediction can be held against them.
  const Nanos from = before.analysis.prediction.untraced;
  const Nanos to = after.analysis.prediction.untraced;
  const Change& total = comparison.changes.front();
  const Change& work = comparison.judged();
  const bool is_noise = total.significant == false && work.significant == false;
  Rerun rerun{format_duration(from) + " → " + format_duration(to) + ", " +
              (is_noise ? "no clear change" : describe_change(from, to))};
  rerun.is_gain = !is_noise && to < from;
  const std::vector<std::string> gone = actions_only_in(before, after);
  if (const auto& fixed = before.analysis.prediction.fixed; fixed && *fixed < from && !gone.empty())
    rerun.change += "; predicted " + format_prediction(*fixed, from - *fixed) + " with all the changes";
  if (!gone.empty()) rerun.remarks.push_back("No longer needed: " + join(gone, ", ") + ".");
  if (const std::vector<std::string> fresh = actions_only_in(after, before); !fresh.empty())
    rerun.remarks.push_back("New: " + join(fresh, ", ") + ".");
  for (const auto& [kind, was, is] : comparison.counts) {
    if (kind == CountChange::Kind::launches)
      rerun.remarks.push_back("Launches went from " + format_fixed(was, 0) + " to " + format_fixed(is, 0) +
                              ".");
  }
  const Nanos start_up = total.after - total.before - (work.after - work.before);
  if (!is_noise && 2 * std::abs(start_up) > std::abs(total.after - total.before) &&
      (start_up < 0) == (to < from))
    rerun.remarks.emplace_back(
        "Most of that change is in loading drivers and compiling, which a driver's cache can cause.");
  if (!comparison.job_differences.empty())
    rerun.remarks.push_back("The runs differ in " + shortened(join(comparison.job_differences, "; "), 170) +
                            ".");
  const std::string traced_before = format_duration(before.analysis.total.overall.wall());
  const std::string traced_after = format_duration(after.analysis.total.overall.wall());
  if (traced_before != format_duration(from) || traced_after != format_duration(to))
    rerun.remarks.push_back("With tracing, the runs took " + traced_before + " and " + traced_after + ".");
  return rerun;
}

}  // namespace cltare
