#include "ui/timeline/item_text.h"

#include <QLocale>
#include <numeric>

#include "core/model/result_code.h"
#include "core/model/text.h"
#include "core/report/site_words.h"
#include "ui/model/selection.h"

namespace cltare {
namespace {

using Lines = std::vector<std::string>;

std::string grouped(std::int64_t count) {
  return QLocale(QLocale::English).toString(static_cast<qlonglong>(count)).toStdString();
}

bool is_plain_cpu(const Snapshot& run, const Lane& lane) {
  return lane.device != no_device && run.recording.devices[lane.device].type == DeviceType::host;
}

std::string loop_name(const Snapshot& run, const Item& item) {
  if (item.source == run.analysis.loops.size()) return "before the loop";
  const Loop& loop = run.analysis.loops[item.source];
  return "loop × " + grouped(loop.count()) + ", from " + site_name(run.analysis.sites, loop.site);
}

/// Whether the thread ran, which its next call tells.
void add_own_code_lines(Lines& lines, const Snapshot& run, Interval pause) {
  const auto next = std::ranges::equal_range(run.analysis.timing.calls.all(), pause.end, {}, &Call::begin);
  if (!next.empty() && next.front().asleep_us != unknown_sleep) {
    const Nanos asleep = std::min(next.front().asleep_us * microsecond, pause.length());
    lines.push_back("Running for " + format_percent(1 - fraction(asleep, pause.length())) + " of it, until " +
                    printable(run.recording.name(next.front().name)));
  }
  if (!knows_idle_time(run.analysis.timing)) return;
  Budget meanwhile;
  meanwhile.add(run.analysis.activities.together(), pause, Category::host);
  Nanos idle = 0;
  for (const Segment& segment : meanwhile.segments())
    idle += segment.category > Category::copy ? segment.time : 0;
  lines.push_back("The device was idle for " + format_percent(fraction(idle, pause.length())) + " of it");
}

void add_command_lines(Lines& lines, const Snapshot& run, const PlacedCommand& command) {
  const Nanos ran = command.running().length();
  lines.push_back("Waited " + format_duration(command.at.start - command.at.queued) +
                  " in the queue, and ran " + format_duration(ran));
  if (const WorkSize* size = run.recording.work_size(command.record->work_size)) {
    lines.push_back("Global size " + format_sides(size->global) + ", local size " +
                    format_sides(size->local));
  }
  if (const auto bytes = static_cast<double>(command.record->bytes); bytes > 0)
    lines.push_back(format_bytes(bytes) +
                    (ran > 0 ? " at " + format_number(bytes / static_cast<double>(ran)) + " GB/s" : ""));
  const HostTimes& at = command.at;
  lines.push_back("QUEUED at " + format_duration(at.queued - origin_of(run.analysis)) + ", SUBMIT +" +
                  format_duration(at.submit - at.queued) + ", START +" +
                  format_duration(at.start - at.queued) + ", END +" + format_duration(at.end - at.queued));
}

}  // namespace

std::string lane_name(const Snapshot& run, const Lane& lane) {
  switch (lane.kind) {
    case Lane::Kind::regions: return "steps";
    case Lane::Kind::loops: return "phases";
    case Lane::Kind::own_code: return "your code";
    case Lane::Kind::waiting: return "queued";
    case Lane::Kind::running: return "device";
    case Lane::Kind::calls: break;
  }
  return is_plain_cpu(run, lane) ? "cores" : "calls";
}

std::string describe_lane(const Snapshot& run, const Lane& lane) {
  constexpr auto meanings =
      word_list("The run's steps. Those on grey are left out of every budget.",
                "The loops that were found. Zoom in to see a dashed line where each iteration begins.",
                "Each thread's time outside OpenCL, where it lasts 20 µs or more.",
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
                               ? std::string(word(run.analysis.regions[most.example.source].phase))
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
  if (lane.kind == Lane::Kind::regions) {
    const Region& step = run.analysis.regions[item.source];
    return std::string(word(step.phase)) + (step.iteration > 0 ? " " + std::to_string(step.iteration) : "");
  }
  if (lane.kind == Lane::Kind::loops) return loop_name(run, item);
  if (lane.kind == Lane::Kind::own_code) {
    const SiteId site = site_of(run.analysis, lane, item);
    return "own code" + (site != SiteId{} ? " after " + site_name(run.analysis.sites, site) : "");
  }
  if (lane.kind == Lane::Kind::calls) return printable(run.recording.name(call_of(run, lane, item)->name));
  return printable(command_name(run.recording, *command_of(run, lane, item).value().record));
}

std::string item_details(const Snapshot& run, const Lane& lane, const Item& item) {
  const Activity& activity = item.activity;
  const std::string length = format_duration(activity.span.length());
  Lines lines{item_name(run, lane, item)};
  if (lane.kind == Lane::Kind::regions) {
    lines.push_back(
        length + (is_measured(run.analysis.regions[item.source].phase) ? "" : ", left out of every budget"));
    return join(lines, "\n");
  }
  if (lane.kind == Lane::Kind::loops || lane.kind == Lane::Kind::own_code) {
    lines.push_back(length);
    if (lane.kind == Lane::Kind::own_code) add_own_code_lines(lines, run, activity.span);
    return join(lines, "\n");
  }
  if (const SiteId site = site_of(run.analysis, lane, item); site != SiteId{})
    lines.push_back("At " + site_with_caller(run.analysis.sites, site));
  lines.push_back(item.is_blocked
                      ? length + " waiting for earlier work"
                      : length + " of " + segment_name(activity.category, activity.inferred) + ": " +
                            std::string(segment_meaning(activity.category, activity.inferred)));
  if (lane.kind == Lane::Kind::calls) {
    const Call& call = *call_of(run, lane, item);
    if (call.span() != activity.span)
      lines.push_back("The whole call took " + format_duration(call.span().length()));
    if (const Polling* polling = run.recording.polling(call)) {
      lines.push_back("It stands for " + grouped(polling->calls) + " calls, spread over " +
                      format_duration(polling->end - call.begin));
    }
    if (call.result != 0) lines.push_back("It failed with " + describe_result(call.result));
    if (lane.device == no_device) {
      lines.push_back("Thread " + std::to_string(static_cast<std::size_t>(call.thread)) + ", in process " +
                      std::to_string(run.recording.process_of(call)));
    }
  } else {
    add_command_lines(lines, run, *command_of(run, lane, item));
  }
  return join(lines, "\n");
}

}  // namespace cltare
