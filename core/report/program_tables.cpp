#include "core/report/program_tables.h"

#include <fmt/format.h>

#include <map>

#include "core/model/result_code.h"
#include "core/model/text.h"
#include "core/report/sample_words.h"
#include "core/report/site_words.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

std::string place_of(const Analysis& analysis, SiteId site) {
  return site != SiteId{} ? site_with_caller(analysis.sites, site) : "-";
}

std::string options_text(const Recording& recording, NameId options) {
  const std::string_view text = trimmed(recording.name(options));
  return text.empty() ? "-" : printable(replaced(std::string(text), "\n", " "));
}

KernelVariant build_of(const Variant& variant) {
  return variant.build != nullptr ? *variant.build : KernelVariant{};
}

std::vector<std::string> variant_cells(const Recording& recording, const std::string& name,
                                       const Variant& variant) {
  const KernelVariant build = build_of(variant);
  const auto memory = [&](std::uint64_t bytes) {
    return build.knows_memory ? format_bytes(static_cast<double>(bytes)) : "-";
  };
  const WorkSize* size = variant.work_size;
  return {name,
          size != nullptr ? format_sides(size->global) : "-",
          size != nullptr ? format_sides(size->local) : "-",
          std::to_string(variant.count),
          variant.time ? format_duration(*variant.time) : "-",
          variant.private_bytes ? memory(*variant.private_bytes) : "-",
          memory(build.local_bytes),
          options_text(recording, build.options)};
}

}  // namespace

SiteRows loop_rows(const AnalysedRun& run) {
  SiteRows table{{"begins at", "iterations", "total", "first", "typical", "middle half", ""}, "lrrrrrl"};
  const std::vector<Loop>& loops = run.analysis.loops;
  const bool has_threads =
      std::ranges::any_of(loops, [&](const Loop& loop) { return loop.thread != loops[0].thread; });
  for (const Loop& loop : loops) {
    const Spread& spread = loop.later.spread;
    std::vector<std::string> remarks;
    if (loop.is_inner) remarks.emplace_back("inside another");
    if (!loop.is_inner && loop.runs > 1) remarks.push_back("in " + format_count(loop.runs, "run"));
    if (has_threads) remarks.push_back("on " + thread_name(run, loop.thread));
    table.rows.push_back(
        {{place_of(run.analysis, loop.site), std::to_string(loop.count()), format_duration(loop.span),
          format_duration(loop.first.overall.wall()), format_duration(loop.later.typical.overall.wall()),
          format_duration(spread.lower_quartile) + " to " + format_duration(spread.upper_quartile),
          join(remarks, ", ")},
         loop.site});
  }
  return table;
}

SiteRows process_rows(const AnalysedRun& run) {
  SiteRows table{{"process", "time", "compute", "overhead", "outside OpenCL", "waited its turn",
                  "beside others", "command"},
                 "lrrrrrrl"};
  if (run.analysis.processes.size() < 2) return table;
  for (const auto& [id, info, budget, waited, shared] : run.analysis.processes) {
    table.rows.push_back(
        {{process_name(run, id), format_duration(budget.wall()), format_duration(budget[Category::compute]),
          format_duration(budget.overhead()), format_duration(budget.without_tracing()[Category::host]),
          waited > 0 ? format_duration(waited) : "-", shared > 0 ? format_duration(shared) : "-",
          info != nullptr ? printable(format_command_line({info->arguments})) : "-"}});
  }
  return table;
}

SiteRows transfer_rows(const AnalysedRun& run, const Totals& totals) {
  SiteRows table{
      {"line", "direction", "count", "each", "in all", "time", "on the device", "its rate", "blocks"},
      "llrrrrrrl"};
  for (const TransferTotal& one : totals.by_site.transfers) {
    const bool is_plain =
        one.kind == CommandKind::write || one.kind == CommandKind::read || one.kind == CommandKind::copy;
    const bool has_rate = one.time > 0 && one.timed_bytes > 0;
    table.rows.push_back(
        {{place_of(run.analysis, one.site),
          std::string(word(category_of(one.kind))) + (is_plain ? "" : fmt::format(" ({})", word(one.kind))),
          std::to_string(one.count), format_bytes(one.bytes / static_cast<double>(one.count)),
          format_bytes(one.bytes), format_duration(one.with_calls),
          one.is_timed ? format_duration(one.time) : "-",
          has_rate ? format_number(one.timed_bytes / static_cast<double>(one.time)) + " GB/s" : "-",
          one.is_blocking ? "yes" : "no"},
         one.site});
  }
  return table;
}

SiteRows build_rows(const AnalysedRun& run, const Totals& totals) {
  SiteRows table{{"line", "count", "total", "result", "options"}, "lrrll"};
  for (const BuildTotal& one : totals.by_site.builds) {
    table.rows.push_back(
        {{place_of(run.analysis, one.site), std::to_string(one.count), format_duration(one.time),
          one.result == 0 ? "built" : describe_result(one.result), options_text(run.recording, one.options)},
         one.site,
         printable_lines(trimmed(run.recording.name(one.log)))});
  }
  // A build with a log comes first, since a failure matters more than any time.
  std::ranges::stable_partition(table.rows, [](const SiteRows::Row& row) { return !row.more.empty(); });
  return table;
}

SiteRows variant_rows(const Recording& recording, const Totals& totals) {
  SiteRows table{
      {"kernel", "global size", "local size", "count", "total", "private", "local memory", "options"},
      "lrrrrrrl"};
  for (const Total& kernel : totals.kernels) {
    std::map<std::uint64_t, std::size_t> builds;
    for (const Variant& one : kernel.variants) builds.try_emplace(build_of(one).digest, builds.size() + 1);
    for (const Variant& one : kernel.variants) {
      std::string name = printable(kernel.name);
      if (builds.size() > 1) name += fmt::format(", build {}", builds[build_of(one).digest]);
      if (recording.devices.size() > 1 && kernel.device != no_device)
        name += ", on " + recording.device_name(kernel.device);
      table.rows.push_back({variant_cells(recording, name, one)});
    }
  }
  return table;
}

}  // namespace cltare
