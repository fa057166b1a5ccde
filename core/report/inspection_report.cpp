#include "core/report/inspection_report.h"

#include "core/model/text.h"
#include "core/report/inspection_words.h"
#include "core/report/json_parts.h"
#include "core/report/table.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

/// Past `room` lines, a finding has only its heading.
std::string kernel_advice_text(const Inspection& inspection, const KernelVerdict& verdict, std::size_t room) {
  std::string text = "\nWhat to change\n";
  if (verdict.findings.empty()) text += "  " + wrapped(describe_lack_of_advice(inspection), 2);
  for (const KernelFinding& finding : verdict.findings) {
    const KernelAdvice words = advice_for(inspection, finding);
    const std::string place = finding.line != nullptr ? " at " + place_of(*finding.line) : "";
    text += "  " + words.action + ": " + (finding.saving ? "saves " : "") + words.saving + " [" +
            std::string(words.id) + "]" + place + "\n";
    const std::string details = "    " + wrapped(words.evidence, 4) + "    " +
                                wrapped(trimmed("Remedy: " + words.advice + " " + words.condition), 4);
    if (&finding == verdict.findings.data() || lines_in(text + details) <= room) text += details;
  }
  return text;
}

std::string counted_lines_text(const Inspection& inspection, const KernelCounts& counts,
                               const KernelVerdict& verdict, std::size_t room) {
  constexpr std::size_t accesses_each = 4;
  std::vector<const CountedLine*> lines = busiest_lines(counts, verdict, room, accesses_each);
  std::erase_if(lines, [](const CountedLine* line) { return line->executions.value_or(0) == 0; });
  std::vector<TableRow> rows{{"line", "", "runs", "", "neighbours", "bytes used"}};
  for (const CountedLine* line : lines) {
    rows.push_back({line->file == counts.lines[0].file ? std::to_string(line->line) : place_of(*line),
                    shortened(printable(replaced(std::string(trimmed(line->source)), "\t", " ")), 52),
                    format_tally(line->executions.value_or(0))});
    std::vector<CountedAccess> accesses = line->accesses;
    if (accesses.size() > accesses_each)
      std::ranges::stable_sort(accesses, {},
                               [&](const CountedAccess& one) { return used_share(one, inspection.device); });
    for (const CountedAccess& one : std::span(accesses).first(std::min(accesses.size(), accesses_each))) {
      rows.push_back({"", "  " + shortened(printable(one.text), 50), "", describe_kind(one),
                      describe_pattern(one, inspection.device),
                      describe_use(one, counts, inspection.device)});
    }
  }
  for (TableRow& row : rows) row.resize(6);
  return "\nIts busiest lines. " + describe_sample(counts) + "\n" + format_table(rows, "rlrllr");
}

std::string experiments_text(const Inspection& inspection, std::size_t most) {
  std::vector<TableRow> rows;
  bool has_original = false;
  for (const Experiment* one : ranked_experiments(inspection)) {
    has_original = has_original || one == inspection.original();
    if (rows.size() + (has_original ? 0 : 1) >= most && one != inspection.original()) continue;
    rows.push_back({shortened(name_of(*one), 44), one->rejection ? "" : format_duration(one->best_estimate()),
                    shortened(describe_result(*one), 50)});
  }
  return "\nWhat was tried\n" + format_table(rows, "lrl") +
         more_rows_line(inspection.experiments.size(), rows.size());
}

Json time_or_null(Nanos time) {
  return time > 0 ? Json(time) : Json();
}

Json experiment_json(const Experiment& one) {
  Json change = Json::object();
  if (one.change.swaps_dimensions) change["swap"] = true;
  if (one.change.local) change["local"] = to_json(one.change.local->local);
  if (one.change.optimises) change["optimiser"] = true;
  if (!one.change.added_options.empty()) change["options"] = one.change.added_options;
  if (one.other_device) change["device"] = one.other_device->id;
  if (!one.edited_file.empty()) change["kernel"] = one.edited_file;
  Json json{{"change", change}, {"time_ns", one.rejection ? Json() : Json(one.best_estimate())}};
  json.update(to_json(one.agreement));
  if (one.rejection) json.update({{"result", "failed"}, {"largest_error", nullptr}});
  json["with_transfers_ns"] = time_or_null(one.with_transfers);
  json["error"] = one.rejection ? to_json(*one.rejection) : Json();
  return json;
}

Json access_json(const CountedAccess& one, const DeviceInfo& device) {
  return {
      {"text", one.text},
      {"space", word(one.space)},
      {"kind", word(one.kind)},
      {"stride_bytes", or_null(one.stride)},
      {"used_share", one.space <= CountedAccess::Space::constant ? Json(used_share(one, device)) : Json()},
      {"count", one.count},
      {"bytes_each", one.bytes},
      {"distinct_bytes", one.distinct_bytes},
      {"loop_stride_bytes", or_null(one.loop_stride)},
      {"requests", one.requests},
      {"sectors_per_request", one.space <= CountedAccess::Space::constant ? Json(one.sectors) : Json()},
      {"bank_turns", one.space == CountedAccess::Space::local ? Json(one.bank_turns) : Json()}};
}

Json counts_json(const Inspection& inspection, const KernelVerdict& verdict) {
  const KernelCounts none;
  const KernelCounts& counts = inspection.counts ? *inspection.counts : none;
  Json lines = Json::array();
  double requested = 0;
  for (const CountedLine& line : counts.lines) {
    Json accesses = Json::array();
    for (const CountedAccess& one : line.accesses) {
      accesses.push_back(access_json(one, inspection.device));
      requested += one.space != CountedAccess::Space::local ? one.requested_bytes() : 0;
    }
    lines.push_back({{"file", or_null(line.file)},
                     {"line", line.line},
                     {"source", line.source},
                     {"executions", or_null(line.executions)},
                     {"flops", line.flops},
                     {"accesses", accesses}});
  }
  const auto if_counted = [&](const Json& value) { return inspection.counts ? value : Json(); };
  return {{"bytes", if_counted(counts.distinct_bytes)},
          {"requested_bytes", if_counted(requested)},
          {"flops", if_counted(counts.total(&CountedLine::flops))},
          {"peak_gbps", verdict.roofline ? Json(inspection.limits.gbps) : Json()},
          {"peak_gflops", verdict.roofline ? Json(verdict.roofline->peak_gflops) : Json()},
          {"limit", verdict.roofline ? Json(word(verdict.limit)) : Json()},
          {"limit_share", verdict.roofline ? Json(verdict.roofline->share()) : Json()},
          {"groups", if_counted(counts.groups)},
          {"counted_groups", if_counted(counts.counted_groups)},
          {"lines", if_counted(lines)}};
}

Json kernel_site_json(const CapturedLaunch& launch, const CountedLine* line) {
  if (line != nullptr)
    return {{"file", or_null(line->file)},
            {"line", line->line},
            {"function", launch.kernel},
            {"source", trimmed(line->source)}};
  return launch.line > 0 ? Json{{"file", or_null(launch.source_file)},
                                {"line", launch.line},
                                {"function", launch.kernel},
                                {"source", nullptr}}
                         : Json();
}

Json kernel_findings_json(const Inspection& inspection, const KernelVerdict& verdict) {
  Json list = Json::array();
  for (const KernelFinding& finding : verdict.findings) {
    const KernelAdvice words = advice_for(inspection, finding);
    list.push_back(
        {{"id", words.id},
         {"title", words.action},
         {"cost_ns", or_null(finding.saving)},
         {"saving_ns", or_null(finding.saving)},
         {"rank", list.size() + 1},
         {"message", words.evidence},
         {"advice", std::string(trimmed(words.advice + " " + words.condition))},
         {"remedy", words.remedy},
         {"basis", words.condition.empty() ? "measured" : "assumed"},
         {"condition", or_null(words.condition)},
         {"example", nullptr},
         {"evidence", finding.experiment != nullptr ? experiment_json(*finding.experiment) : Json::object()},
         {"site", kernel_site_json(inspection.launch, finding.line)},
         {"within", nullptr}});
  }
  return list;
}

}  // namespace

std::vector<const Experiment*> ranked_experiments(const Inspection& inspection) {
  std::vector<const Experiment*> all;
  all.reserve(inspection.experiments.size());
  for (const Experiment& one : inspection.experiments) all.push_back(&one);
  std::ranges::stable_sort(all, {}, [&](const Experiment* one) {
    return std::tuple(one->rejection.has_value(), !one->has_right_result() && one != inspection.original(),
                      one->best_estimate());
  });
  return all;
}

std::string inspection_text(const Inspection& inspection) {
  const CapturedLaunch& launch = inspection.launch;
  std::string text = wrapped(printable(launch.kernel) + ": " + describe_launch(launch), 2) + "\n";
  std::vector<TableRow> rows;
  for (const KeyFigure& figure : key_figures(inspection))
    rows.push_back({figure.caption, figure.value, figure.detail});
  text += format_table(rows, "lll");
  const KernelVerdict verdict = verdict_of(inspection);
  std::string notes;
  for (const std::string& note : notes_on(inspection))
    notes += (notes.empty() ? "\n" : "") + wrapped("Note: " + note, 6);
  // Each part leaves that many lines for its headings and for the parts after it.
  const auto room = [&](std::size_t kept) {
    return lines_of_a_screen - std::min(lines_in(text + notes) + kept, lines_of_a_screen);
  };
  const bool has_tried = inspection.original() != nullptr && verdict.edited == nullptr;
  if (has_tried || !verdict.findings.empty())
    text += kernel_advice_text(inspection, verdict, room(inspection.counts ? 16 : 7));
  if (inspection.counts)
    text += counted_lines_text(inspection, *inspection.counts, verdict,
                               std::min<std::size_t>(room(has_tried ? 9 : 3), 14));
  if (has_tried) text += experiments_text(inspection, std::max<std::size_t>(room(3), 1));
  text += notes;
  if (inspection.experiments.empty() && !inspection.was_stopped)
    text += "\nTo try changes on it: " + format_command_line({{"cltare", "inspect", launch.path}}) + "\n";
  return text;
}

std::string inspection_json(const Inspection& inspection, const Error* error) {
  const CapturedLaunch& launch = inspection.launch;
  const Experiment* original = inspection.original();
  const KernelVerdict verdict = verdict_of(inspection);
  Json experiments = Json::array();
  for (const Experiment& one : inspection.experiments) {
    if (&one != inspection.experiments.data()) experiments.push_back(experiment_json(one));
  }
  Json verified;
  if (original != nullptr) {
    const Agreement& found = original->agreement;
    verified = found.match == Agreement::Match::same || (found.match == Agreement::Match::close &&
                                                         (found.varies || !launch.ran_on(inspection.device)));
  }
  Json report{{"schema", json_schema},
              {"kernel", launch.kernel},
              {"launch", launch.number},
              {"launches", launch.launches},
              {"device", inspection.device.id},
              {"global", to_json(launch.grid.global)},
              {"local", to_json(launch.grid.local)},
              {"options", launch.options},
              {"form", word(launch.form)},
              {"time_ns", original != nullptr ? Json(original->best_estimate()) : Json()},
              {"traced_ns", time_or_null(launch.time)},
              {"all_launches_ns", time_or_null(launch.all_launches_time)},
              {"program_ns", time_or_null(launch.program_time)},
              {"verified", verified},
              {"agreement", original != nullptr ? to_json(original->agreement) : Json()},
              {"experiments", experiments},
              {"untried", inspection.untried},
              {"findings", kernel_findings_json(inspection, verdict)},
              {"notes", notes_on(inspection)}};
  report.update(counts_json(inspection, verdict));
  if (error != nullptr) report["error"] = to_json(*error);
  return dump(report);
}

}  // namespace cltare
