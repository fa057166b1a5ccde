#include "core/report/json_report.h"

#include "core/model/text.h"
#include "core/report/device_facts.h"
#include "core/report/json_parts.h"
#include "core/report/program_summary.h"
#include "core/report/summary.h"

namespace cltare {
namespace {

Json device_id(const Plan& plan, DeviceIndex device) {
  return device < plan.shares.size() ? Json(plan.shares[device].device.id) : Json();
}

Json window_json(const Plan& plan, const Window& window) {
  Json json = to_json(window.overall);
  json["last_device"] = device_id(plan, window.last_device);
  return json;
}

Json spread_json(const Spread& spread) {
  return {{"iterations", spread.count},
          {"low_ns", spread.low},
          {"lower_quartile_ns", spread.lower_quartile},
          {"upper_quartile_ns", spread.upper_quartile},
          {"high_ns", spread.high},
          {"noisy", spread.is_noisy()}};
}

Json steady_json(const Plan& plan, const std::optional<Steady>& steady) {
  if (!steady) return {};
  Json json = window_json(plan, steady->window);
  json.update(spread_json(steady->spread));
  json["gflops"] = or_null(job_gflops(plan, *steady));
  return json;
}

Json unprofiled_json(const std::optional<Unprofiled>& unprofiled) {
  if (!unprofiled) return {};
  Json json{{"wall_ns", unprofiled->spread.median},
            {"profiling_cost_ns", or_null(unprofiled->profiling_cost)}};
  json.update(spread_json(unprofiled->spread));
  return json;
}

Json findings_json(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    list.push_back({{"id", finding.id},
                    {"cost_ns", finding.cost},
                    {"message", finding.message},
                    {"advice", finding.advice}});
  }
  return list;
}

Json run_devices_json(const Plan& plan, const Analysis& analysis) {
  Json devices = Json::array();
  for (DeviceIndex index = 0; index < plan.shares.size(); ++index) {
    const Share& share = plan.shares[index];
    devices.push_back(
        {{"id", share.device.id},
         {"name", share.device.name},
         {"type", word(share.device.type)},
         {"platform", share.device.platform},
         {"rows", analysis.program ? Json() : Json(share.rows)},
         {"compute_gflops", or_null(compute_gflops(plan, analysis, index))},
         {"compute_gbps", or_null(compute_gbps(plan, analysis, index))},
         {"hidden_copy_ns",
          analysis.steady ? Json(hidden_copy_time(analysis.devices[index], analysis.steady->window.span))
                          : Json()},
         {"tiling", share.tiling ? to_json(*share.tiling) : Json()},
         {"timer", word(analysis.devices[index].log.timer)},
         {"total", to_json(analysis.total.devices[index])},
         {"first", analysis.first ? to_json(analysis.first->devices[index]) : Json()},
         {"steady", analysis.steady ? to_json(analysis.steady->window.devices[index]) : Json()},
         {"tuned", analysis.tuned ? to_json(analysis.tuned->window.devices[index]) : Json()}});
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

Json totals_json(const Plan& plan, const std::vector<Total>& totals, bool are_calls) {
  Json list = Json::array();
  for (const Total& total : totals) {
    const auto time = [&](Nanos Durations::* which) {
      return total.time ? Json((*total.time).*which) : Json();
    };
    list.push_back({{"name", total.name},
                    {"device", device_id(plan, total.device)},
                    {"count", total.count},
                    {"total_ns", time(&Durations::total)},
                    {"first_ns", time(&Durations::first)},
                    {"median_ns", time(&Durations::median)},
                    {"p99_ns", time(&Durations::tail)},
                    {"failed", total.failed}});
    if (are_calls) list.back()["waiting_ns"] = total.waiting;
  }
  return list;
}

Json job_json(const Trace& trace) {
  const Program* program = trace.program();
  if (program == nullptr) return trace.run ? to_json(trace.plan()) : Json();
  return {{"command", program->arguments},
          {"folder", program->folder},
          {"cold", trace.run->start == Start::cold},
          {"calls_only", program->is_calls_only}};
}

/// The engine's buffers grow instead of dropping records. What a cut-off file lost is unknown.
Json lost_json(const Trace& trace) {
  if (!trace.outcome) return {};
  return trace.lost_records();
}

}  // namespace

std::string devices_json(const DeviceList& list) {
  Json devices = Json::array();
  for (const DeviceInfo& device : list.devices) {
    devices.push_back({{"id", device.id},
                       {"index", devices.size()},
                       {"name", device.name},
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

std::string run_json(const Trace& trace, const Analysis& analysis, const Error* error) {
  const Plan& plan = trace.plan();
  std::int64_t calls = 0;
  trace.for_each_call([&](const Call& /*call*/) { ++calls; });
  Json report{
      {"schema", json_schema},
      {"headline", headline(trace, analysis)},
      {"job", job_json(trace)},
      {"start", trace.run ? Json(word(trace.run->start)) : Json()},
      {"complete", trace.complete()},
      {"verified", trace.outcome ? or_null(trace.outcome->verified) : Json()},
      {"total", to_json(analysis.total.overall)},
      {"first", analysis.first ? window_json(plan, *analysis.first) : Json()},
      {"steady", steady_json(plan, analysis.steady)},
      {"unprofiled", unprofiled_json(analysis.unprofiled)},
      {"tuned", steady_json(plan, analysis.tuned)},
      {"devices", run_devices_json(plan, analysis)},
      {"calls", totals_json(plan, analysis.calls, true)},
      {"kernels", totals_json(plan, analysis.kernels, false)},
      {"findings", findings_json(analysis.findings)},
      {"counts", {{"calls", calls}, {"commands", trace.commands.size()}, {"lost", lost_json(trace)}}}};
  if (trace.split_choice) report["split_trials"] = trials_json(*trace.split_choice);
  if (analysis.program) {
    report["exit_status"] = trace.outcome ? or_null(trace.outcome->exit_status) : Json();
    report["tracing_cost_ns"] = estimated_tracing_cost(trace);
    report["notes"] = program_notes(trace, analysis);
  }
  if (error != nullptr) report["error"] = to_json(*error);
  return dump(report);
}

std::string error_json(const Error& error) {
  return dump({{"schema", json_schema}, {"complete", false}, {"error", to_json(error)}});
}

}  // namespace cltare
