#include <algorithm>

#include "core/report/event_export.h"
#include "core/report/event_labels.h"

namespace cltare {

void write_events_csv(const AnalysedRun& run, char separator, const TextSink& sink) {
  const Recording& recording = run.recording;
  const std::vector<DeviceInfo>& devices = recording.devices;
  const EventLabels labels(run);
  CsvWriter csv(sink, separator,
                std::ranges::any_of(recording.names, has_unicode) ||
                    std::ranges::any_of(devices, has_unicode, &DeviceInfo::id) ||
                    std::ranges::any_of(labels.sites(), has_unicode));
  for (const char* name :
       {"type", "name", "category", "step", "device", "begin_ns", "end_ns", "duration_ns", "thread", "queue",
        "command", "result", "bytes", "queued_ns", "submit_ns", "count", "site", "global", "local"})
    csv.text(name);
  csv.end_row();

  const Nanos origin = origin_of(run.analysis);
  const auto id_of = [&](DeviceIndex device) { return device < devices.size() ? devices[device].id : ""; };
  const auto begin_row = [&](const char* type, std::string_view name, std::string_view category,
                             DeviceIndex device, Interval span) {
    const Region* region = region_at(run.analysis.regions, span.begin);
    csv.text(type).text(name).text(category).text(region != nullptr ? word(region->phase) : "");
    csv.text(id_of(device));
    csv.integer(span.begin - origin).integer(span.end - origin).integer(span.length());
  };
  const auto add_id = [&](auto id) {
    id == decltype(id){} ? csv.text("") : csv.integer(static_cast<std::int64_t>(id));
  };
  const auto end_row = [&](const Call* call, const Command* command) {
    const auto& [global, local] = labels.sides_of(command);
    csv.text(labels.site_of(call)).text(global).text(local).end_row();
  };
  for (const Region& region : run.analysis.regions) {
    begin_row("step", word(region.phase), "", no_device, region.span);
    for (int blanks = 8; blanks > 0; --blanks) csv.text("");
    end_row(nullptr, nullptr);
  }
  const Timing& timing = run.analysis.timing;
  std::vector<const Call*> enqueuers(recording.commands.size());
  for (const Call& call : timing.calls.all()) {
    begin_row("call", recording.name(call.name), "", recording.device_of(call), call.span());
    add_id(call.thread);
    add_id(call.queue);
    add_id(call.command);
    csv.integer(call.result);
    csv.text("").text("").text("").integer(recording.count_of(call));
    const Command* command = timing.calls.command_of(call);
    if (command != nullptr) enqueuers[timing.calls.position_of(*command)] = &call;
    end_row(&call, command);
  }
  for (DeviceIndex device = 0; device < devices.size(); ++device) {
    for (const PlacedCommand& command : timing.devices[device].commands) {
      const Command& record = *command.record;
      begin_row("command", command_name(recording, record), word(category_of(record.kind)), device,
                command.running());
      csv.text("");
      add_id(record.queue);
      add_id(record.id);

      csv.integer(record.status).integer(static_cast<std::int64_t>(record.bytes));
      csv.integer(command.at.queued - origin).integer(command.at.submit - origin).integer(1);
      end_row(enqueuers[timing.calls.position_of(record)], &record);
    }
  }
  for (const Command& record : recording.commands) {
    if (timing.placed_index(record) != no_index) continue;
    csv.text("command").text(command_name(recording, record)).text(word(category_of(record.kind))).text("");
    csv.text(id_of(recording.device_of(record.queue))).text("").text("").text("").text("");
    add_id(record.queue);
    add_id(record.id);
    (record.ended_by > 0 ? csv.integer(record.status) : csv.text(""))
        .integer(static_cast<std::int64_t>(record.bytes));
    csv.text("").text("").integer(1);
    end_row(enqueuers[timing.calls.position_of(record)], &record);
  }
}

}  // namespace cltare
