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

/// "-4% to +9%", for a change whose noise is known.
std::string describe_interval(const Change& change) {
  const auto percent = [&](Nanos time) {
    const double share = std::max(fraction(time, change.before), -1.0);
    return fmt::format("{:+.0f}%", 100 * share);
  };
  const Nanos growth = change.after - change.before;
  return percent(growth - change.noise.value_or(0)) + " to " + percent(growth + change.noise.value_or(0));
}

/// Only a doubt is worth words.
std::string doubt_about(const Change& change) {
  if (change.kind == Change::Kind::function && change.significant == false) return "within the noise";
  if (change.before == change.after || change.before == 0 || change.after == 0 || change.significant == true)
    return "";
  if (change.significant) return "within the noise: " + describe_interval(change);
  return change.noise ? "very noisy" : "noise unknown";
}

/// What follows a wall time's change.
std::string describe_certainty(const Change& change) {
  if (change.significant == false) return ", which is within the noise (" + describe_interval(change) + ")";
  if (!change.significant)
    return change.noise ? ", in runs that are too noisy to be sure"
                        : ", with too few samples to tell the noise";
  const bool is_by_noise = change.noise && std::abs(change.after - change.before) > *change.noise;
  return is_by_noise ? " (" + describe_interval(change) + ")" : "";
}

bool is_pace(const Change& change) {
  return change.kind == Change::Kind::wall && change.name == pace;
}

std::string describe_unit(const std::string& unit) {
  if (unit.empty()) return "call";
  return (function_info(unit).id == ApiFunction::unlisted ? "launch of " : "") + printable(unit);
}

std::string describe_count(const CountChange& change, const Change& judged) {
  using enum CountChange::Kind;
  constexpr auto names = word_list("Launches", "Uploads", "Downloads", "Builds", "New buffers");
  const auto amount = [&](double value) {
    if (change.kind == uploaded_bytes || change.kind == downloaded_bytes) return format_bytes(value);
    return is_pace(judged) ? format_number(value) : format_fixed(value, 0);
  };
  return fmt::format("{}{} went from {} to {}{}.", names.at(static_cast<std::size_t>(change.kind)),
                     is_pace(judged) ? " for each unit of work" : "", amount(change.before),
                     amount(change.after),
                     change.before > 0 && change.after > change.before
                         ? " (" + format_factor(change.after / change.before) + ")"
                         : "");
}

std::string describe_counts(const Change& change) {
  if (!change.before_count || !change.after_count) return "";
  return (change.before_count != change.after_count ? std::to_string(*change.before_count) + " → " : "") +
         std::to_string(*change.after_count);
}

std::string name_of(const Change& change) {
  if (change.kind == Change::Kind::wall) {
    if (change.name == "total") return "the whole program";
    if (change.name == without_start_up) return "without loading and compiling";
    if (is_pace(change)) return "each unit of work";
    return change.name == "first" ? "first result" : "each iteration";
  }
  const auto category =
      change.kind == Change::Kind::category ? from_word<Category>(change.name) : std::nullopt;
  return category ? segment_name(*category, false) : printable(change.name);
}

/// The category that changed most, unless the wall time didn't.
const Change* largest_cause(const Comparison& comparison) {
  const Change& wall = comparison.judged();
  const auto cause = std::ranges::find_if(comparison.changes, [&](const Change& one) {
    // What was set aside explains nothing.
    const Nanos growth = std::abs(one.after - one.before);
    const bool is_start_up = one.name == word(Category::startup) || one.name == word(Category::compile);
    const Change& total = comparison.changes.front();
    const Nanos set_aside = std::abs(total.after - total.before - (wall.after - wall.before));
    return one.kind == Change::Kind::category && (!is_start_up || 2 * set_aside <= growth);
  });
  const bool counts = cause != comparison.changes.end() && !is_pace(wall) &&
                      comparison.judged().significant != false && cause->after != cause->before;
  return counts ? &*cause : nullptr;
}

}  // namespace

std::vector<KeyFigure> key_figures(const Comparison& comparison) {
  const Change& wall = comparison.judged();
  const std::string what = wall.name == "steady"
                               ? "for the median iteration"
                               : (is_pace(wall) ? "for " + name_of(wall) : name_of(wall) + ", as traced");
  const std::string change = describe_change(wall.before, wall.after);
  KeyFigure verdict{"Change", change};
  if (const Change* cause = largest_cause(comparison))
    verdict.detail = fmt::format("most of all in {} ({})", name_of(*cause), signed_time(*cause));
  if (wall.significant == false) verdict = {"Change", "No clear change", change + describe_certainty(wall)};
  if (!wall.significant)
    verdict.caption += wall.noise ? ", from runs too noisy to be sure" : ", from too few samples to be sure";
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
  if (is_pace(wall)) {
    text =
        fmt::format("Both cover a fixed time, so their paces are compared, with each {} as a unit of work. ",
                    describe_unit(comparison.unit_of_pace)) +
        describe("A unit", wall);
  } else if (&wall != &first) {
    text += describe(". With loading drivers and compiling set aside, it", wall);
  }
  text += describe_certainty(wall) + ".";
  if (const Change* cause = largest_cause(comparison))
    text += fmt::format(" The largest change is in {} ({}).", name_of(*cause), signed_time(*cause));
  for (int named = 0; const Change& one : comparison.changes) {
    if (one.kind == Change::Kind::function && one.significant == true && !is_trivial(comparison, one) &&
        !is_pace(wall) && ++named <= 2)
      text += fmt::format(" The function {} went from {} to {}.", name_of(one), format_duration(one.before),
                          format_duration(one.after));
  }
  for (const CountChange& count : comparison.counts) text += " " + describe_count(count, wall);
  return text + (comparison.is_same_work ? "" : " The two do different work.");
}

std::string describe_differences(const Comparison& comparison) {
  std::string text;
  for (const CountChange& count : comparison.counts) text += describe_count(count, comparison.judged()) + " ";
  return text + (comparison.job_differences.empty()
                     ? "The job and the devices are the same."
                     : "What differs: " + join(comparison.job_differences, "; ") + ".");
}

std::string describe_verdict(const Comparison& comparison, bool is_regression) {
  const Change& wall = comparison.judged();
  const bool is_trace = comparison.changes.front().name == "total";
  std::string text = fmt::format("The time {} grew by {}%, past the limit",
                                 (wall.name == without_start_up ? "" : "of ") + name_of(wall),
                                 format_number(100 * fraction(wall.after - wall.before, wall.before)));
  text += is_regression ? "." : ", but within the noise (" + describe_interval(wall) + "), so this passes.";
  if (is_trace && !comparison.has_repeats)
    return text + " Single runs say little about the noise between runs: trace both with --repeat 5.";
  return text + (is_regression ? "" : " A larger --repeat would tell more.");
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
                       {"noise_ns", or_null(change.noise)},
                       {"before_count", or_null(change.before_count)},
                       {"after_count", or_null(change.after_count)},
                       {"significant", or_null(change.significant)}});
  }
  Json counts = Json::array();
  for (const CountChange& count : comparison.counts)
    counts.push_back({{"name", word(count.kind)}, {"before", count.before}, {"after", count.after}});
  Json report{{"schema", json_schema},
              {"headline", headline(comparison)},
              {"regression", is_regression},
              {"job_differences", comparison.job_differences},
              {"judged", comparison.changes.empty() ? Json() : Json(comparison.judged().name)},
              {"counts", counts},
              {"changes", changes}};
  if (error != nullptr) report["error"] = to_json(*error);
  return dump(report);
}

}  // namespace cltare
