#include "core/report/tuning_report.h"

#include <fmt/format.h>

#include <ranges>

#include <algorithm>

#include "core/model/text.h"
#include "core/report/json_parts.h"
#include "core/report/table.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

std::string rate_of(const DeviceTuning& tuning, Nanos time) {
  return format_number(tuning.job.shape.flops() * static_cast<double>(tuning.job.batch) /
                       static_cast<double>(time));
}

std::string name_of_holder(const DeviceTuning& tuning) {
  return tuning.job.shares[0].tiling ? "the earlier winner" : "the default";
}

std::string count_tried(const DeviceTuning& tuning) {
  const auto rejected =
      std::ranges::count_if(tuning.tried, [](const Candidate& one) { return one.rejection.has_value(); });
  return fmt::format("{} of {} tried on {}{}", tuning.tried.size(),
                     format_count(static_cast<std::int64_t>(tuning.tried.size() + tuning.untried), "tiling"),
                     short_name(tuning.device(), {}),
                     rejected > 0 ? fmt::format(", {} rejected", rejected) : "");
}

std::string candidates_text(const DeviceTuning& tuning) {
  std::vector<const Candidate*> ranked;
  std::string rejections;
  for (const Candidate& one : tuning.tried) {
    if (one.rejection)
      rejections += wrapped("Rejected " + describe(one.tiling) + ": " + printable(one.rejection->message), 2);
    if (!one.rejection) ranked.push_back(&one);
  }
  std::ranges::sort(
      ranked, {}, [](const Candidate* one) { return std::pair(one->finals.empty(), one->best_estimate()); });
  std::vector<TableRow> rows{{"the fastest", "GFLOP/s", "runs"}};
  for (const Candidate* one : ranked | std::views::take(8)) {
    rows.push_back(
        {describe(one->tiling) + (one == tuning.tried.data() ? " (" + name_of_holder(tuning) + ")" : ""),
         rate_of(tuning, one->best_estimate()),
         std::to_string(std::max<std::size_t>(one->finals.size(), 1))});
  }
  return (ranked.empty() ? "" : format_table(rows, "lrr")) + rejections;
}

}  // namespace

std::string describe_progress(const DeviceTuning& so_far) {
  Nanos best = latest_time;
  for (const Candidate& one : so_far.tried) {
    if (!one.rejection) best = std::min(best, one.best_estimate());
  }
  return count_tried(so_far) +
         (best < latest_time ? "; the fastest so far reaches " + rate_of(so_far, best) + " GFLOP/s" : "");
}

std::string describe_tuning(const DeviceTuning& tuning) {
  if (tuning.error || !tuning.winner)
    return count_tried(tuning) + ". " + printable_lines(tuning.error.value_or(Error{}).message);
  const Candidate& winner = tuning.tried[*tuning.winner];
  const Candidate& standard = tuning.tried.front();
  std::string verdict = "None was clearly faster than " + name_of_holder(tuning);
  if (standard.rejection) {
    verdict = "Since " + name_of_holder(tuning) + " failed, the winner is";
  } else if (&winner != &standard) {
    verdict = format_factor(fraction(standard.best_estimate(), winner.best_estimate())) + " as fast as " +
              name_of_holder(tuning);
  } else if (standard.finals.size() < 3) {
    verdict = "The time was too short to compare them, so " + name_of_holder(tuning) + " stays";
  }
  return fmt::format("{}, with {} in {}. {}: {}, at {} GFLOP/s. Its {} multiplies will use that, from {}.",
                     count_tried(tuning), format_size(tuning.job), word(tuning.job.precision), verdict,
                     describe(winner.tiling), rate_of(tuning, winner.best_estimate()), tuning.size_class,
                     in_quotes(tuning.file.string()));
}

std::string tuning_text(const std::vector<DeviceTuning>& tunings) {
  std::vector<std::string> sections;
  sections.reserve(tunings.size());
  for (const DeviceTuning& tuning : tunings)
    sections.push_back(wrapped(describe_tuning(tuning)) + "\n" + candidates_text(tuning));
  return join(sections, "\n");
}

std::string tuning_json(const std::vector<DeviceTuning>& tunings) {
  Json devices = Json::array();
  for (const DeviceTuning& tuning : tunings) {
    Json candidates = Json::array();
    for (const Candidate& one : tuning.tried) {
      candidates.push_back({{"tiling", to_json(one.tiling)},
                            {"compute_ns", one.rejection ? Json() : Json(one.best_estimate())},
                            {"finals", one.finals.size()},
                            {"rejected", one.rejection ? to_json(*one.rejection) : Json()}});
    }
    devices.push_back({{"id", tuning.device().id},
                       {"job", to_json(tuning.job)},
                       {"size_class", tuning.size_class},
                       {"winner", tuning.winner ? to_json(tuning.tried[*tuning.winner].tiling) : Json()},
                       {"file", or_null(tuning.file.string())},
                       {"untried", tuning.untried},
                       {"candidates", candidates}});
  }
  const Error* error = first_error(tunings);
  Json report{{"schema", json_schema}, {"complete", error == nullptr}, {"devices", devices}};
  if (error != nullptr) report["error"] = to_json(*error);
  return dump(report);
}

}  // namespace cltare
