#include "ui/timeline/item_text.h"

#include <QLocale>
#include <numeric>

#include "core/model/result_code.h"
#include "core/model/text.h"
#include "core/report/sample_words.h"
#include "core/report/site_words.h"
#include "ui/model/selection.h"

namespace cltare {
namespace {

using Details = std::vector<Detail>;

std::string grouped(std::int64_t count) {
  return QLocale(QLocale::English).toString(static_cast<qlonglong>(count)).toStdString();
}

bool is_plain_cpu(const Snapshot& run, const Lane& lane) {
  return lane.device != no_device && run.recording.devices[lane.device].type == DeviceType::host;
}

std::string region_name(const Snapshot& run, const Region& region) {
  if (!region.loop)
    return std::string(word(region.phase)) +
           (region.iteration > 0 ? " " + std::to_string(region.iteration) : "");
  const Loop& loop = run.analysis.loops[*region.loop];
  return "loop × " + grouped(loop.count()) + ", from " + site_name(run.analysis.sites, loop.site);
}

std::string own_code_name(const Snapshot& run, const Lane& lane, const Item& item) {
  if (item.activity.category != Category::host)
    return item.activity.inferred ? "cleaning up" : "loading the drivers";
  if (const StretchName name = function_of(run.analysis, lane, item); name.site != SiteId{})
    return (name.is_helpers ? "waits for " : "") + function_label(run.analysis.sites, name.site) +
           (2 * name.share < 1 ? " and others" : "");
  const SiteId site = site_of(run.analysis, lane, item);
  return "own code" + (site != SiteId{} ? " after " + site_name(run.analysis.sites, site) : "");
}

/// Whether the thread ran, which its next call tells.
void add_own_code_details(Details& details, const Snapshot& run, const Lane& lane, const Item& item) {
  const Interval pause = item.activity.span;
  if (item.activity.category != Category::host) {
    details.push_back({"Counts as", segment_name(item.activity.category, item.activity.inferred)});
    return;
  }
  const StretchName name = function_of(run.analysis, lane, item);
  if (name.site != SiteId{}) {
    details.push_back({"In that function",
                       format_percent(name.share) + (name.is_usual ? " of all such stretches" : " of it")});
    details.push_back({"Its hottest line", site_name(run.analysis.sites, name.site)});
  }
  const auto next = std::ranges::equal_range(run.analysis.timing.calls.all(), pause.end, {}, &Call::begin);
  if (!next.empty() && next.front().asleep_us != unknown_sleep && (name.site == SiteId{} || name.is_usual)) {
    const Nanos asleep = std::min(next.front().asleep_us * microsecond, pause.length());
    details.push_back({"Running for", format_percent(1 - fraction(asleep, pause.length())) + " of it"});
    details.push_back({"Until", printable(run.recording.name(next.front().name))});
  }
  if (!knows_idle_time(run.analysis.timing)) return;
  Budget meanwhile;
  meanwhile.add(run.analysis.activities.together(), pause);
  Nanos idle = 0;
  for (const Segment& segment : meanwhile.segments())
    idle += segment.category > Category::copy ? segment.time : 0;
  details.push_back({"Device idle for", format_percent(fraction(idle, pause.length())) + " of it"});
}

void add_call_details(Details& details, const Snapshot& run, const Lane& lane, const Item& item) {
  const Call& call = *call_of(run, lane, item);
  if (call.span() != item.activity.span)
    details.push_back({"The whole call", format_duration(call.span().length())});
  if (const Polling* polling = run.recording.polling(call))
    details.push_back(
        {"Stands for", grouped(polling->calls) + " calls in " + format_duration(polling->end - call.begin)});
  if (call.result != 0) details.push_back({"Failed with", describe_result(call.result)});
  if (lane.device != no_device) return;
  details.push_back({"Made by", thread_name(run.analysed(), call.thread)});
}

void add_command_details(Details& details, const Snapshot& run, const PlacedCommand& command) {
  const HostTimes& at = command.at;
  const Nanos ran = command.running().length();
  details.push_back({"QUEUED to START", format_duration(at.start - at.queued)});
  details.push_back({"START to END", format_duration(ran)});
  if (const WorkSize* size = run.recording.work_size(command.record->work_size)) {
    details.push_back({"Global size", format_sides(size->global)});
    details.push_back({"Local size", format_sides(size->local)});
  }
  if (const auto bytes = static_cast<double>(command.record->bytes); bytes > 0)
    details.push_back(
        {"Data", format_bytes(bytes) +
                     (ran > 0 ? " at " + format_number(bytes / static_cast<double>(ran)) + " GB/s" : "")});
  details.push_back({"QUEUED at", format_duration(at.queued - origin_of(run.analysis))});
  details.push_back({"SUBMIT", "+" + format_duration(at.submit - at.queued)});
}

}  // namespace

std::string lane_name(const Snapshot& run, const Lane& lane) {
  switch (lane.kind) {
    case Lane::Kind::regions: return "steps";
    case Lane::Kind::own_code: return "your code";
    case Lane::Kind::waiting: return "queued";
    case Lane::Kind::running: return "device";
    case Lane::Kind::calls: break;
  }
  return is_plain_cpu(run, lane) ? "cores" : "calls";
}

std::string row_name(const Snapshot& run, const Lane& lane, std::size_t row) {
  const std::optional<std::uint32_t> process =
      row < lane.processes.size() ? lane.processes[row] : std::nullopt;
  return process && run.analysis.processes.size() > 1 ? process_name(run.analysed(), *process) : "";
}

std::string describe_lane(const Snapshot& run, const Lane& lane) {
  constexpr auto meanings = word_list(
      "The run's steps and loops. Those on grey are left out of every budget. Zoom in to see a dashed line "
      "where each iteration of a loop begins.",
      "Each thread's time outside OpenCL, where it lasts 20 µs or more, named after the function that has "
      "most of it.",
      "OpenCL calls, with a row for each thread that makes them at the same time.",
      "How long the command that starts next has been waiting.",
      "The commands that the device runs, with a row for each at the same time.");
  const std::string device =
      lane.device != no_device ? full_label(run.recording.devices[lane.device]) + "\n" : "";
  return device + std::string(is_plain_cpu(run, lane) ? "The same work without OpenCL."
                                                      : meanings.at(static_cast<std::size_t>(lane.kind)));
}

std::string describe_folded(const Lane& lane, std::size_t count) {
  return grouped(static_cast<std::int64_t>(count)) + " more " +
         (lane.kind == Lane::Kind::running ? "commands" : "threads") +
         " at once are folded away. Search finds them.";
}

std::pair<std::string, std::string> describe_tallies(const Snapshot& run, const Lane& lane,
                                                     const std::vector<Tally>& tallies) {
  const Tally& most = tallies.front();
  std::int64_t others = -std::int64_t{most.count};
  for (const Tally& tally : tallies) others += tally.count;
  const std::string name = lane.kind == Lane::Kind::regions
                               ? std::string(word(run.analysis.outline[most.example.source].phase))
                               : item_name(run, lane, most.example);
  return {grouped(most.count) + " × " + name,
          others > 0 ? ", and " + grouped(others) + (others > 1 ? " others" : " other") : ""};
}

std::string describe_crowd(const Summary& column) {
  const double busy = std::accumulate(column.times.begin(), column.times.begin() + Summary::blocked, 0.0);
  return "Busy for " + format_percent(std::min(1.0, busy / static_cast<double>(column.span.length()))) +
         " of these " + format_duration(column.span.length()) + ". Zoom in to see each. The longest here is:";
}

std::string item_name(const Snapshot& run, const Lane& lane, const Item& item) {
  if (lane.kind == Lane::Kind::regions) return region_name(run, run.analysis.outline[item.source]);
  if (lane.kind == Lane::Kind::own_code) return own_code_name(run, lane, item);
  if (lane.kind == Lane::Kind::calls) return printable(run.recording.name(call_of(run, lane, item)->name));
  return printable(command_name(run.recording, *command_of(run, lane, item).value().record));
}

std::vector<Detail> details_of(const Snapshot& run, const Lane& lane, const Item& item) {
  constexpr auto kinds = word_list("Step", "Between calls", "Call", "Command", "Command");
  const Activity& activity = item.activity;
  const std::string length = format_duration(activity.span.length());
  Details details{{std::string(kinds.at(static_cast<std::size_t>(lane.kind))), item_name(run, lane, item)}};
  if (lane.is_of_phases() || lane.kind == Lane::Kind::own_code) {
    const bool is_left_out =
        lane.kind == Lane::Kind::regions && !is_measured(run.analysis.outline[item.source].phase);
    details.push_back({"Time", length + (is_left_out ? ", left out of every budget" : "")});
    if (const auto parent = lane.is_of_phases() ? run.analysis.outline[item.source].parent : std::nullopt)
      details.push_back({"Within", region_name(run, run.analysis.outline[*parent])});
    if (lane.kind == Lane::Kind::own_code) add_own_code_details(details, run, lane, item);
    return details;
  }
  if (const SiteId site = site_of(run.analysis, lane, item); site != SiteId{})
    details.push_back({"Line", site_with_caller(run.analysis.sites, site)});
  details.push_back({"Counts as", length + (item.is_blocked ? " waiting for earlier work"
                                                            : " of " + segment_name(activity.category,
                                                                                    activity.inferred))});
  if (lane.kind == Lane::Kind::calls) {
    add_call_details(details, run, lane, item);
  } else {
    add_command_details(details, run, *command_of(run, lane, item));
  }
  return details;
}

std::string item_details(const Snapshot& run, const Lane& lane, const Item& item) {
  std::vector<std::string> lines;
  for (const auto& [caption, value] : details_of(run, lane, item)) {
    lines.push_back(lines.empty() ? value : caption + ": " + value);
    if (caption == "Counts as" && !item.is_blocked)
      lines.back() +=
          ", which is " + std::string(segment_meaning(item.activity.category, item.activity.inferred));
  }
  return join(lines, "\n");
}

}  // namespace cltare
