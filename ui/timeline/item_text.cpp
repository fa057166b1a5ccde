#include "ui/timeline/item_text.h"

#include "core/model/result_code.h"
#include "core/model/text.h"
#include "ui/model/selection.h"

namespace cltare {
namespace {

using Lines = std::vector<std::string>;

std::string sides_text(const std::vector<std::uint64_t>& sides) {
  Lines parts;
  for (const std::uint64_t side : sides) parts.push_back(std::to_string(side));
  return parts.empty() ? "the driver's choice" : join(parts, "×");
}

void add_command_lines(Lines& lines, const Snapshot& run, const PlacedCommand& command) {
  const Nanos ran = command.running().length();
  lines.push_back("Waited " + format_duration(command.at.start - command.at.queued) +
                  " in the queue, and ran " + format_duration(ran));
  if (const WorkSize* size = run.recording.work_size(command.record->work_size)) {
    lines.push_back("Global size " + sides_text(size->global) + ", local size " + sides_text(size->local));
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
    case Lane::Kind::waiting: return "queue: waiting";
    case Lane::Kind::running: return "queue: running";
    case Lane::Kind::calls: break;
  }
  if (lane.device == no_device) return "calls";
  return run.recording.devices[lane.device].type == DeviceType::host ? "thread" : "host thread";
}

std::string item_name(const Snapshot& run, const Lane& lane, const Item& item) {
  if (lane.kind == Lane::Kind::regions) {
    const Region& step = run.analysis.regions[item.source];
    return std::string(word(step.phase)) + (step.iteration > 0 ? " " + std::to_string(step.iteration) : "");
  }
  if (lane.kind == Lane::Kind::calls) return printable(run.recording.name(call_of(run, lane, item)->name));
  return printable(command_name(run.recording, *command_of(run, lane, item)->record));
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
  lines.push_back(item.is_blocked ? length + " waiting for earlier work"
                                  : length + " of " + segment_name(activity.category, activity.inferred) +
                                        ": " + std::string(meaning(activity.category)));
  if (lane.kind == Lane::Kind::calls) {
    const Call& call = *call_of(run, lane, item);
    if (call.span() != activity.span)
      lines.push_back("The whole call took " + format_duration(call.span().length()));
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
