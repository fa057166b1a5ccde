#include "core/report/json_report.h"

#include "core/analysis/budgets/job_figures.h"
#include "core/analysis/findings/savings.h"
#include "core/model/text.h"
#include "core/report/answer.h"
#include "core/report/device_facts.h"
#include "core/report/finding_words.h"
#include "core/report/json_parts.h"
#include "core/report/program_json.h"

namespace cltare {
namespace {

Json device_id(const Recording& recording, DeviceIndex device) {
  return device < recording.devices.size() ? Json(recording.devices[device].id) : Json();
}

Json budgets_json(const Recording& recording, const Budgets& budgets) {
  Json json = to_json(budgets.overall);
  json["last_device"] = device_id(recording, budgets.last_device);
  return json;
}

Json steady_json(const Recording& recording, const std::optional<Steady>& steady) {
  if (!steady) return {};
  Json json = budgets_json(recording, steady->budgets);
  json.update(to_json(steady->spread));
  json["gflops"] = recording.job() != nullptr ? or_null(job_gflops(*recording.job(), *steady)) : Json();
  return json;
}

Json unprofiled_json(const std::optional<Unprofiled>& unprofiled) {
  if (!unprofiled) return {};
  Json json{{"wall_ns", unprofiled->spread.median},
            {"profiling_cost_ns", or_null(unprofiled->profiling_cost)}};
  json.update(to_json(unprofiled->spread));
  return json;
}

Json example_json(const std::optional<Example>& example) {
  if (!example) return {};
  return {{"language", example->language}, {"before", example->before()}, {"after", example->after()}};
}

Json findings_json(const Recording& recording, const Analysis& analysis) {
  const std::vector<Finding>& findings = analysis.findings;
  const std::vector<std::size_t> order = by_saving(findings);
  Json list = Json::array();
  for (const Finding& finding : findings) {
    const FindingWords words = words_for({recording, analysis}, finding);
    const auto rank = std::ranges::find(order, list.size());
    const bool lacks_records =
        finding.doubt && recording.program() != nullptr && !recording.program()->knows_memory;
    Json evidence;
    for (const auto& [name, value] : words.evidence)
      evidence[std::string(name)] = std::visit([](const auto& one) { return Json(one); }, value);
    list.push_back({{"id", finding.id()},
                    {"title", words.title},
                    {"cost_ns", finding.cost},
                    {"saving_ns", or_null(finding.saving)},
                    {"rank", rank != order.end() ? Json(rank - order.begin() + 1) : Json()},
                    {"message", words.message},
                    {"advice", words.remedy.advice_with_condition()},
                    {"remedy", lacks_records ? Json() : Json(word(finding.remedy()))},
                    {"basis", lacks_records ? Json() : Json(word(finding.basis))},
                    {"condition", or_null(words.remedy.condition)},
                    {"command", or_null(words.remedy.command)},
                    {"example", example_json(example_for({recording, analysis}, finding, words.remedy))},
                    {"evidence", evidence},
                    {"site", site_json(analysis.sites, finding.site())},
                    {"within", finding.within ? Json(findings[*finding.within].id()) : Json()}});
  }
  return list;
}

Json run_devices_json(const Recording& recording, const Analysis& analysis) {
  const Plan* job = recording.job();
  const std::optional<Steady>& steady = analysis.steady;
  Json devices = Json::array();
  for (DeviceIndex index = 0; index < recording.devices.size(); ++index) {
    const DeviceInfo& device = recording.devices[index];
    const Share* share = job != nullptr ? &job->shares[index] : nullptr;
    devices.push_back(
        {{"id", device.id},
         {"name", device.name},
         {"short_name", recording.device_name(index)},
         {"type", word(device.type)},
         {"platform", device.platform},
         {"rows", share != nullptr ? Json(share->rows) : Json()},
         {"compute_gflops",
          job != nullptr && steady ? or_null(compute_gflops(*job, *steady, index)) : Json()},
         {"compute_gbps", job != nullptr && steady ? or_null(compute_gbps(*job, *steady, index)) : Json()},
         {"hidden_copy_ns", steady ? Json(hidden_copy_time(analysis, index, steady->budgets.span)) : Json()},
         {"tiling", share != nullptr && share->tiling ? to_json(*share->tiling) : Json()},
         {"tensor_cores", used_tensor_cores(recording, index)},
         {"timer", word(analysis.timing.devices[index].timer)},
         {"total", to_json(analysis.total.devices[index])},
         {"first", analysis.first ? to_json(analysis.first->devices[index]) : Json()},
         {"steady", steady ? to_json(steady->budgets.devices[index]) : Json()},
         {"typical", steady ? to_json(steady->typical.devices[index]) : Json()},
         {"tuned", analysis.tuned ? to_json(analysis.tuned->budgets.devices[index]) : Json()}});
  }
  return devices;
}

Json trials_json(const SplitChoice& choice) {
  Json list = Json::array();
  for (const auto& [split, walls] : choice.trials) {
    list.push_back({{"rows", split.rows},
                    {"cores", split.cores > 0 ? Json(split.cores) : Json()},
                    {"wall_ns", spread_of(walls).median},
                    {"runs", walls.size()},
                    {"chosen", split == choice.chosen}});
  }
  return list;
}

Json verdict_json(const SplitCurve& curve) {
  const SplitVerdict verdict = curve.verdict();
  Json points = Json::array();
  for (const SplitPoint& point : curve.points())
    points.push_back(
        {{"percent", point.percent}, {"wall_ns", point.time}, {"comparable", point.is_comparable()}});
  return {{"second_device_helps", word(verdict.help)},
          {"best_percent", verdict.best != nullptr ? Json(verdict.best->percent) : Json()},
          {"points", points}};
}

Json totals_json(const Recording& recording, const std::vector<Total>& totals, bool are_calls) {
  Json list = Json::array();
  for (const Total& total : totals) {
    const auto time = [&](Nanos Durations::* which) {
      return total.time ? Json((*total.time).*which) : Json();
    };
    list.push_back({{"name", total.name},
                    {"device", device_id(recording, total.device)},
                    {"count", total.count},
                    {"total_ns", time(&Durations::total)},
                    {"first_ns", time(&Durations::first)},
                    {"median_ns", time(&Durations::median)},
                    {"p99_ns", time(&Durations::tail)},
                    {"failed", total.failed}});
    list.back()[are_calls ? "waiting_ns" : "hidden_compile_ns"] =
        are_calls ? total.waiting : total.hidden_compile;
    if (!are_calls) list.back()["variants"] = variants_json(recording, total);
  }
  return list;
}

Json prediction_json(const Recording& recording, const Prediction& prediction) {
  if (recording.stacks_asked() == Program::Stacks::not_offered) return {};
  return {{"untraced_ns", prediction.untraced}, {"fixed_ns", or_null(prediction.fixed)}};
}

Json job_json(const Recording& recording) {
  const Program* program = recording.program();
  if (program == nullptr) return recording.job() != nullptr ? to_json(*recording.job()) : Json();
  return {{"command", program->arguments},
          {"folder", program->folder},
          {"cold", recording.run->start == Start::cold},
          {"calls_only", program->is_calls_only},
          {"stacks", program->stacks == Program::Stacks::on},
          {"after_ns", program->records_after},
          {"for_ns", program->records_for > 0 ? Json(program->records_for) : Json()}};
}

}  // namespace

std::string devices_json(const DeviceList& list) {
  Json devices = Json::array();
  for (const DeviceInfo& device : list.devices) {
    devices.push_back({{"id", device.id},
                       {"index", devices.size()},
                       {"name", device.name},
                       {"short_name", short_name(device, list.devices)},
                       {"type", word(device.type)},
                       {"platform", device.platform},
                       {"platform_version", or_null(device.platform_version)},
                       {"driver_version", or_null(device.driver_version)},
                       {"compute_units", device.compute_units},
                       {"memory_bytes", device.memory_bytes},
                       {"largest_buffer_bytes", device.largest_buffer_bytes},
                       {"f64", device.has_f64},
                       {"shares_host_memory", device.shares_host_memory},
                       {"can_limit_cores", device.can_limit_cores},
                       {"estimated_peak_gflops", or_null(estimated_peak_gflops(device))}});
  }
  return dump({{"schema", json_schema}, {"devices", devices}, {"problems", list.problems}});
}

std::string run_json(const ShownRun& run, const Error* error) {
  const Recording& recording = run.recording;
  const Analysis& analysis = run.analysis;
  Json report{
      {"schema", json_schema},
      {"headline", headline(run)},
      {"job", job_json(recording)},
      {"start", recording.run ? Json(word(recording.run->start)) : Json()},
      {"complete", recording.complete()},
      {"verified", recording.outcome ? or_null(recording.outcome->verified) : Json()},
      {"agreement",
       recording.outcome && recording.outcome->agreement ? to_json(*recording.outcome->agreement) : Json()},
      {"total", to_json(analysis.total.overall)},
      {"first", analysis.first ? budgets_json(recording, *analysis.first) : Json()},
      {"steady", steady_json(recording, analysis.steady)},
      {"typical", analysis.steady ? budgets_json(recording, analysis.steady->typical) : Json()},
      {"unprofiled", unprofiled_json(analysis.unprofiled)},
      {"tuned", steady_json(recording, analysis.tuned)},
      {"devices", run_devices_json(recording, analysis)},
      {"calls", totals_json(recording, analysis.calls, true)},
      {"kernels", totals_json(recording, analysis.kernels, false)},
      {"findings", findings_json(recording, analysis)},
      {"counts",
       {{"calls", recording.count_calls()},
        {"commands", recording.commands.size()},
        {"lost", recording.outcome ? Json(recording.lost_records()) : Json()}}}};
  if (recording.split_choice) report["split_trials"] = trials_json(*recording.split_choice);
  if (!run.curve.points().empty()) report["split_verdict"] = verdict_json(run.curve);
  if (recording.program() != nullptr) {
    report["exit_status"] = recording.outcome ? or_null(recording.outcome->exit_status) : Json();
    report["tracing_cost_ns"] = analysis.tracing_cost();
    report["prediction"] = prediction_json(recording, analysis.prediction);
    report["own_events_ns"] = analysis.own_timing ? Json(analysis.own_timing->covered.wall()) : Json();
    report.update(program_json({recording, analysis}));
  }
  if (error != nullptr) report["error"] = to_json(*error);
  return dump(report);
}

std::string error_json(const Error& error) {
  return dump({{"schema", json_schema}, {"complete", false}, {"error", to_json(error)}});
}

}  // namespace cltare
