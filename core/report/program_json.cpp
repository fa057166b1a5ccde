#include "core/report/program_json.h"

#include <fmt/format.h>

#include "core/report/program_summary.h"

namespace cltare {
namespace {

Json frame_json(const Site& site) {
  const Frame& frame = *site.frame;
  const bool is_native = !site.location->module.empty() || site.location->offset > 0;
  return {{"file", or_null(frame.file)},
          {"line", frame.line > 0 ? Json(frame.line) : Json()},
          {"function", or_null(frame.function)},
          {"module", or_null(site.location->module)},
          {"offset", is_native ? Json(site.location->offset) : Json()}};
}

/// Each entry repeats all its callers, so a list of millions of call paths would be a thousand times as large
/// as its recording. Such a list keeps its first rows, and gets a sentence in `notes`.
template <class Row>
Json list_json(const char* name, const std::vector<Row>& rows, SiteId Row::* site, const SiteTable& sites,
               Json& notes, const auto& json_of) {
  constexpr std::size_t most_frames = 50'000;
  Json list = Json::array();
  std::size_t frames = 0;
  for (const Row& row : rows) {
    if (frames > most_frames) break;
    frames += sites[row.*site].depth;
    list.push_back(json_of(row));
  }
  if (list.size() < rows.size())
    notes.push_back(fmt::format("The list `{}` has only the longest {} of its {} entries.", name, list.size(),
                                rows.size()));
  return list;
}

Json sites_json(const Analysis& analysis, Json& notes) {
  std::vector<Nanos> host_before(analysis.sites.size());
  for (const OwnCode& gap : analysis.own_code) {
    Nanos& sum = host_before[static_cast<std::size_t>(gap.to)];
    sum = bounded_sum(sum, gap.time);
  }
  return list_json(
      "sites", analysis.by_site.sites, &SiteTotal::site, analysis.sites, notes, [&](const SiteTotal& total) {
        Json json = site_json(analysis.sites, total.site);
        json.update({{"source", or_null(source_statement(*analysis.sites[total.site].frame))},
                     {"calls", total.calls},
                     {"total_ns", total.in_calls},
                     {"device_ns",
                      total.has_untimed_commands && total.on_device == 0 ? Json() : Json(total.on_device)},
                     {"host_before_ns", host_before[static_cast<std::size_t>(total.site)]},
                     {"budget_ns", to_json(total.budget)["budget_ns"]}});
        return json;
      });
}

Json function_json(const SiteTable& sites, SiteId site) {
  const Frame& frame = *sites[site].frame;
  return {{"function", frame.function.empty() ? Json() : Json(sites.function_name(site))},
          {"file", or_null(frame.file)},
          {"line", frame.line > 0 ? Json(frame.line) : Json()},
          {"module", or_null(sites[site].location->module)},
          {"source", or_null(source_statement(frame))}};
}

Json functions_json(const Analysis& analysis) {
  Json list = Json::array();
  for (const FunctionTotal& one : total_functions(analysis.sites, analysis.samples)) {
    list.emplace_back(function_json(analysis.sites, one.site))
        .update({{"self_ns", one.self},
                 {"total_ns", one.total},

                 {"waiting_ns", one.waiting}});
  }
  return list;
}

Json functions_json(const SiteTable& sites, const OwnCode& gap) {
  Json list = Json::array();
  for (const Charge& one : charge_functions(sites, gap.samples))
    list.emplace_back(function_json(sites, one.site()))["time_ns"] = one.times.all();
  return list;
}

Json samples_json(const AnalysedRun& run) {
  const auto& [recording, analysis] = run;
  if (recording.program()->sampling == Program::Sampling::not_offered) return {};
  StateTimes times;
  for (const SampleTotal& one : analysis.samples) times.add(one);
  return {{"state", word(recording.program()->sampling)},
          {"period_ns", sampling_period},
          {"count", std::ranges::count_if(recording.samples, &Sample::is_on_core)},
          {"lost", recording.heartbeat ? recording.heartbeat->lost_samples : 0},
          {"cpu_ns", times.on_core()}};
}

Json processes_json(const AnalysedRun& run) {
  if (run.recording.program()->sampling == Program::Sampling::not_offered) return {};
  Json list = Json::array();
  for (const auto& [id, info, budget, waited, shared] : run.analysis.processes) {
    list.push_back({{"pid", system_id_of(id)},
                    {"command", info != nullptr ? Json(info->arguments) : Json()},
                    {"rank", info != nullptr ? or_null(info->rank) : Json()},
                    {"wall_ns", budget.wall()},
                    {"budget_ns", to_json(budget)["budget_ns"]},
                    {"waited_ns", waited},
                    {"shared_ns", shared}});
  }
  return list;
}

Json own_code_json(const AnalysedRun& run, Json& notes) {
  const Analysis& analysis = run.analysis;
  return list_json(
      "own_code", analysis.own_code, &OwnCode::to, analysis.sites, notes, [&](const OwnCode& gap) {
        return Json{{"from", site_json(analysis.sites, gap.from)},
                    {"to", site_json(analysis.sites, gap.to)},
                    {"count", gap.count},
                    {"total_ns", gap.time},
                    {"running_ns", gap.running()},
                    {"asleep_ns", gap.asleep},
                    {"device_idle_ns", knows_idle_time(analysis.timing) ? Json(gap.device_idle) : Json()},
                    {"functions", run.recording.is_sampled() ? functions_json(analysis.sites, gap) : Json()}};
      });
}

Json loops_json(const Analysis& analysis) {
  const auto window = [](const Budgets& budgets) {
    Json json = to_json(budgets.overall);
    json["last_device"] = nullptr;
    return json;
  };
  Json list = Json::array();
  for (const Loop& loop : analysis.loops) {
    Json json{{"site", site_json(analysis.sites, loop.site)}};
    json.update(to_json(loop.later.spread));
    json.update({{"iterations", loop.count()},
                 {"span_ns", loop.span},
                 {"runs", loop.runs},
                 {"inner", loop.is_inner},
                 {"thread", static_cast<std::uint32_t>(loop.thread)},
                 {"before", window(loop.before)},
                 {"first", window(loop.first)},
                 {"typical", window(loop.later.typical)}});
    list.push_back(std::move(json));
  }
  return list;
}

Json transfers_json(const Analysis& analysis, Json& notes) {
  return list_json("transfers", analysis.by_site.transfers, &TransferTotal::site, analysis.sites, notes,
                   [&](const TransferTotal& one) {
                     return Json{
                         {"site", site_json(analysis.sites, one.site)},
                         {"direction", word(category_of(one.kind))},
                         {"command", word(one.kind)},
                         {"count", one.count},
                         {"bytes", static_cast<std::int64_t>(std::min<double>(one.bytes, latest_time))},
                         {"total_ns", one.is_timed ? Json(one.time) : Json()},
                         {"blocking", one.is_blocking}};
                   });
}

Json builds_json(const AnalysedRun& run, Json& notes) {
  return list_json("builds", run.analysis.by_site.builds, &BuildTotal::site, run.analysis.sites, notes,
                   [&](const BuildTotal& one) {
                     return Json{{"site", site_json(run.analysis.sites, one.site)},
                                 {"options", run.recording.name(one.options)},
                                 {"count", one.count},
                                 {"total_ns", one.time},
                                 {"failed", one.result != 0 ? one.count : 0},
                                 {"log", or_null(std::string(run.recording.name(one.log)))}};
                   });
}

Json repeats_json(const Recording& recording) {
  Json list;
  for (const Repeat& repeat : recording.repeats) list.push_back({{"wall_ns", repeat.wall}});
  return list;
}

}  // namespace

Json site_json(const SiteTable& sites, SiteId site) {
  if (site == SiteId{}) return {};
  Json json = frame_json(sites[site]);
  Json& callers = json["callers"] = Json::array();
  for (const SiteId caller : sites.callers(site)) callers.push_back(frame_json(sites[caller]));
  return json;
}

Json variants_json(const Recording& recording, const Total& kernel) {
  if (recording.stacks_asked() == Program::Stacks::not_offered) return {};
  Json list = Json::array();
  for (const Variant& one : kernel.variants) {
    const bool knows_memory = one.build != nullptr && one.build->knows_memory;
    const WorkSize size = one.work_size != nullptr ? *one.work_size : WorkSize{};
    list.push_back({{"global", size.global.empty() ? Json() : Json(size.global)},
                    {"local", size.local.empty() ? Json() : Json(size.local)},
                    {"options", one.build != nullptr ? Json(recording.name(one.build->options)) : Json()},
                    {"count", one.count},
                    {"total_ns", or_null(one.time)},
                    {"private_bytes", or_null(one.private_bytes)},
                    {"local_bytes", knows_memory ? Json(one.build->local_bytes) : Json()}});
  }
  return list;
}

Json program_json(const AnalysedRun& run) {
  const bool has_stacks = run.recording.stacks_asked() == Program::Stacks::on;
  const bool has_tables = run.recording.stacks_asked() != Program::Stacks::not_offered;
  Json notes = program_notes(run, Notes::all);
  return {{"sites", has_stacks ? sites_json(run.analysis, notes) : Json()},
          {"own_code", has_stacks ? own_code_json(run, notes) : Json()},
          {"functions", run.recording.is_sampled() ? functions_json(run.analysis) : Json()},
          {"samples", samples_json(run)},
          {"processes", processes_json(run)},
          {"loops", has_stacks ? loops_json(run.analysis) : Json()},
          {"transfers", has_tables ? transfers_json(run.analysis, notes) : Json()},
          {"builds", has_tables ? builds_json(run, notes) : Json()},
          {"repeats", repeats_json(run.recording)},
          {"notes", std::move(notes)}};
}

}  // namespace cltare
