#include "core/report/inspection_report.h"

#include "core/model/text.h"
#include "core/report/inspection_words.h"
#include "core/report/json_parts.h"
#include "core/report/table.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

std::string kernel_advice_text(const Inspection& inspection, const KernelVerdict& verdict) {
  std::string text = "\nWhat to change\n";
  if (verdict.findings.empty()) text += "  " + wrapped(describe_lack_of_advice(inspection), 2);
  for (const KernelFinding& finding : verdict.findings) {
    const KernelAdvice words = advice_for(inspection, finding);
    text += "  " + words.action + ": " + (finding.saving ? "saves " : "") + words.saving + " [" +
            std::string(words.id) + "]\n    " + wrapped(words.evidence, 4) + "    " +
            wrapped(trimmed("Remedy: " + words.advice + " " + words.condition), 4);
  }
  return text;
}

std::string experiments_text(const Inspection& inspection) {
  constexpr std::size_t most = 12;
  std::vector<TableRow> rows;
  for (const Experiment* one : ranked_experiments(inspection)) {
    if (rows.size() >= most && one != inspection.original()) continue;
    rows.push_back({shortened(name_of(*one), 44), one->rejection ? "" : format_duration(one->best_estimate()),
                    shortened(describe_result(*one), 50)});
  }
  const std::size_t more = inspection.experiments.size() - rows.size();
  return "\nWhat was tried\n" + format_table(rows, "lrl") +
         (more > 0 ? "  and " + std::to_string(more) + " more, which --json lists\n" : "");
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

Json kernel_findings_json(const Inspection& inspection) {
  const CapturedLaunch& launch = inspection.launch;
  Json list = Json::array();
  for (const KernelFinding& finding : verdict_of(inspection).findings) {
    const KernelAdvice words = advice_for(inspection, finding);
    list.push_back({{"id", words.id},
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
                    {"evidence", experiment_json(*finding.experiment)},
                    {"site", launch.line > 0
                                 ? Json{{"file", nullptr}, {"line", launch.line}, {"function", launch.kernel}}
                                 : Json()},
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
  if (inspection.original() != nullptr && verdict.edited == nullptr)
    text += kernel_advice_text(inspection, verdict) + experiments_text(inspection);
  const std::vector<std::string> notes = notes_on(inspection);
  if (!notes.empty()) text += "\n";
  for (const std::string& note : notes) text += wrapped("Note: " + note, 6);
  if (inspection.experiments.empty() && !inspection.was_stopped)
    text += "\nTo try changes on it: " + format_command_line({{"cltare", "inspect", launch.path}}) + "\n";
  return text;
}

std::string inspection_json(const Inspection& inspection, const Error* error) {
  const CapturedLaunch& launch = inspection.launch;
  const Experiment* original = inspection.original();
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
              {"findings", kernel_findings_json(inspection)},
              {"notes", notes_on(inspection)}};
  if (error != nullptr) report["error"] = to_json(*error);
  return dump(report);
}

}  // namespace cltare
