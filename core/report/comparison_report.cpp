#include "core/report/comparison_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/model/text.h"
#include "core/report/json_parts.h"

namespace cltare {
namespace {

std::string signed_time(const Change& change) {
  return (change.after < change.before ? "-" : "+") + format_duration(std::abs(change.after - change.before));
}

std::string signed_percent(const Change& change) {
  if (change.before == 0) return "new";
  return fmt::format("{:+.1f}%", 100 * fraction(change.after - change.before, change.before));
}

std::string verdict(const Change& change) {
  if (!change.significant) return "too few samples to tell";
  return *change.significant ? "outside the noise" : "within the noise";
}

}  // namespace

std::string headline(const Comparison& comparison) {
  if (comparison.changes.empty()) return "These can't be compared. " + comparison.obstacle;
  const Change& wall = comparison.changes.front();
  std::string text = fmt::format(
      "{} took {} and now takes {}: {}, {}.", wall.name == "total" ? "The program" : "An iteration",
      format_duration(wall.before), format_duration(wall.after), signed_percent(wall),
      wall.significant ? verdict(wall) : "with too few samples to tell the noise");
  const auto cause = std::ranges::find(comparison.changes, Change::Kind::category, &Change::kind);
  if (cause != comparison.changes.end() && wall.significant != false && cause->after != cause->before)
    text += fmt::format(" The largest change is in {} ({}).", cause->name, signed_time(*cause));
  return text + (comparison.is_same_work ? "" : " The two do different work.");
}

std::vector<TableRow> change_rows(const Comparison& comparison) {
  std::vector<TableRow> rows{{"kind", "name", "before", "after", "change", "%", "noise"}};
  for (const Change& change : comparison.changes) {
    rows.push_back({std::string(word(change.kind)), printable(change.name), format_duration(change.before),
                    format_duration(change.after), signed_time(change), signed_percent(change),
                    verdict(change)});
  }
  return rows;
}

std::string comparison_text(const Comparison& comparison) {
  std::string text = wrapped(headline(comparison));
  if (comparison.changes.empty() && comparison.job_differences.empty()) return text;
  text +=
      comparison.job_differences.empty() ? "\nThe job and the devices are the same.\n" : "\nWhat differs\n";
  for (const std::string& difference : comparison.job_differences) text += "  " + wrapped(difference, 4);
  return comparison.changes.empty() ? text
                                    : text + "\n" + format_table(change_rows(comparison), change_alignment);
}

std::string comparison_json(const Comparison& comparison, bool is_regression, const Error* error) {
  Json changes = Json::array();
  for (const Change& change : comparison.changes) {
    changes.push_back({{"kind", word(change.kind)},
                       {"name", change.name},
                       {"before_ns", change.before},
                       {"after_ns", change.after},
                       {"significant", or_null(change.significant)}});
  }
  Json report{{"schema", json_schema},
              {"headline", headline(comparison)},
              {"regression", is_regression},
              {"job_differences", comparison.job_differences},
              {"changes", changes}};
  if (error != nullptr) report["error"] = to_json(*error);
  return dump(report);
}

}  // namespace cltare
