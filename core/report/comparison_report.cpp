#include "core/report/comparison_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/text.h"
#include "core/report/json_parts.h"

namespace cltare {
namespace {

std::string signed_time(const Change& change) {
  return (change.after < change.before ? "-" : "+") + format_duration(std::abs(change.after - change.before));
}

/// Only a doubt is worth words.
std::string doubt_about(const Change& change) {
  if (change.before == change.after || change.before == 0 || change.after == 0 || change.significant == true)
    return "";
  return change.significant ? "within the noise" : "noise unknown";
}

std::string describe_counts(const Change& change) {
  if (!change.before_count || !change.after_count) return "";
  return (change.before_count != change.after_count ? std::to_string(*change.before_count) + " → " : "") +
         std::to_string(*change.after_count);
}

std::string name_of(const Change& change) {
  if (change.kind == Change::Kind::wall) {
    if (change.name == "total") return "the whole program";
    if (change.name == without_start_up) return "without start-up";
    return change.name == "first" ? "first result" : "each iteration";
  }
  const auto category =
      change.kind == Change::Kind::category ? from_word<Category>(change.name) : std::nullopt;
  return category ? segment_name(*category, false) : printable(change.name);
}

/// The category that changed most, unless the wall time didn't.
const Change* largest_cause(const Comparison& comparison) {
  const auto cause = std::ranges::find(comparison.changes, Change::Kind::category, &Change::kind);
  const bool counts = cause != comparison.changes.end() && comparison.judged().significant != false &&
                      cause->after != cause->before;
  return counts ? &*cause : nullptr;
}

}  // namespace

std::vector<KeyFigure> key_figures(const Comparison& comparison) {
  const Change& wall = comparison.judged();
  const std::string what = wall.name == "steady" ? "for the median iteration"
                                                 : (wall.name == "total" ? "for " : "") + name_of(wall);
  const std::string change = describe_change(wall.before, wall.after);
  KeyFigure verdict{"Change", change};
  if (const Change* cause = largest_cause(comparison))
    verdict.detail = fmt::format("most of all in {} ({})", name_of(*cause), signed_time(*cause));
  if (wall.significant == false)
    verdict = {"Change", "No clear change", change + ", which is within the noise"};
  if (!wall.significant) verdict.caption += ", from too few samples to be sure";
  if (!comparison.is_same_work) verdict.caption = "Change, for different work";
  return {
      {"Before", format_duration(wall.before), what}, {"After", format_duration(wall.after), what}, verdict};
}

std::string headline(const Comparison& comparison) {
  if (comparison.changes.empty()) return "These can't be compared. " + comparison.obstacle;
  const auto describe = [](const char* subject, const Change& change) {
    return fmt::format("{} took {} and now takes {}: {}", subject, format_duration(change.before),
                       format_duration(change.after), describe_change(change.before, change.after));
  };
  const Change& wall = comparison.judged();
  const Change& first = comparison.changes.front();
  std::string text = describe(first.name == "total" ? "The program" : "An iteration", first);
  if (&wall != &first) text += describe(". Without its start-up it", wall);
  if (wall.significant != true)
    text += wall.significant ? ", which is within the noise" : ", with too few samples to tell the noise";
  text += ".";
  if (const Change* cause = largest_cause(comparison))
    text += fmt::format(" The largest change is in {} ({}).", name_of(*cause), signed_time(*cause));
  return text + (comparison.is_same_work ? "" : " The two do different work.");
}

TableRow change_header() {
  return {"kind", "name", "before", "after", "change", "", "count", ""};
}

TableRow change_row(const Change& change) {
  return {std::string(word(change.kind)), name_of(change),     format_duration(change.before),
          format_duration(change.after),  signed_time(change), describe_change(change.before, change.after),
          describe_counts(change),        doubt_about(change)};
}

bool is_trivial(const Comparison& comparison, const Change& change) {
  constexpr double least_share_of_wall = 0.01;
  const Change& wall = comparison.changes.front();
  return change.kind != Change::Kind::wall && change.before_count == change.after_count &&
         fraction(std::abs(change.after - change.before), std::max(wall.before, wall.after)) <
             least_share_of_wall;
}

std::string describe_trivial(std::int64_t count) {
  return format_count(count, "change") + " under 1% of the wall time";
}

std::string comparison_text(const Comparison& comparison) {
  std::string text = wrapped(headline(comparison));
  if (comparison.changes.empty() && comparison.job_differences.empty()) return text;
  text +=
      comparison.job_differences.empty() ? "\nThe job and the devices are the same.\n" : "\nWhat differs\n";
  for (const std::string& difference : comparison.job_differences) text += "  " + wrapped(difference, 4);
  if (comparison.changes.empty()) return text;
  std::vector<TableRow> rows{change_header()};
  for (const Change& change : comparison.changes) {
    if (!is_trivial(comparison, change)) rows.push_back(change_row(change));
  }
  const std::int64_t folded = std::ssize(comparison.changes) + 1 - std::ssize(rows);
  return text + "\n" + format_table(rows, change_alignment) +
         (folded > 0 ? "  and " + describe_trivial(folded) + ", which --json lists\n" : "");
}

std::string comparison_json(const Comparison& comparison, bool is_regression, const Error* error) {
  Json changes = Json::array();
  for (const Change& change : comparison.changes) {
    changes.push_back({{"kind", word(change.kind)},
                       {"name", change.name},
                       {"before_ns", change.before},
                       {"after_ns", change.after},
                       {"before_count", or_null(change.before_count)},
                       {"after_count", or_null(change.after_count)},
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
