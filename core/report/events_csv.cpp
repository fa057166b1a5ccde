#include <algorithm>

#include "core/report/event_export.h"

namespace cltare {

void write_events_csv(const AnalysedRun& run, char separator, const TextSink& sink) {
  const Trace& trace = run.trace;
  const std::vector<Share>& shares = trace.plan().shares;
  CsvWriter csv(
      sink, separator,
      std::ranges::any_of(trace.names, has_unicode) ||
          std::ranges::any_of(shares, [](const Share& share) { return has_unicode(share.device.id); }));
  for (const char* name : {"type", "name", "category", "step", "device", "begin_ns", "end_ns", "duration_ns",
                           "thread", "queue", "command", "result", "bytes", "queued_ns", "submit_ns"})
    csv.text(name);
  csv.end_row();

  const Nanos origin = origin_of(run.analysis);
  const auto id_of = [&](DeviceIndex device) {
    return device < shares.size() ? shares[device].device.id : "";
  };
  const auto begin_row = [&](const char* type, std::string_view name, std::string_view category,
                             DeviceIndex device, Interval span) {
    const Step* step = step_at(run.analysis.steps, span.begin);
    csv.text(type).text(name).text(category).text(step != nullptr ? word(step->phase) : "");
    csv.text(id_of(device));
    csv.integer(span.begin - origin).integer(span.end - origin).integer(span.length());
  };
  const auto add_id = [&](auto id) {
    id == decltype(id){} ? csv.text("") : csv.integer(static_cast<std::int64_t>(id));
  };
  const auto end_row = [&](int blanks) {
    for (; blanks > 0; --blanks) csv.text("");
    csv.end_row();
  };
  for (const Step& step : run.analysis.steps) {
    begin_row("step", word(step.phase), "", no_device, step.span);
    end_row(7);
  }
  trace.for_each_call([&](const Call& call) {
    begin_row("call", trace.name(call.name), "", trace.device_of(call), call.span());
    add_id(call.thread);
    add_id(call.queue);
    add_id(call.command);
    csv.integer(call.result);
    end_row(3);
  });
  std::vector<bool> is_timed(trace.commands.size());
  for (DeviceIndex device = 0; device < run.analysis.devices.size(); ++device) {
    for (const PlacedCommand& command : run.analysis.devices[device].log.commands) {
      const Command& record = *command.record;
      begin_row("command", command_name(trace, record), word(category_of(record.kind)), device,
                command.running());
      csv.text("");
      add_id(record.queue);
      add_id(record.id);
      is_timed[&record - trace.commands.data()] = true;
      csv.integer(record.status).integer(static_cast<std::int64_t>(record.bytes));
      csv.integer(command.at.queued - origin).integer(command.at.submit - origin).end_row();
    }
  }
  for (const Command& record : trace.commands) {
    if (is_timed[&record - trace.commands.data()]) continue;
    csv.text("command").text(command_name(trace, record)).text(word(category_of(record.kind))).text("");
    csv.text(id_of(trace.device_of(record.queue))).text("").text("").text("").text("");
    add_id(record.queue);
    add_id(record.id);
    (record.seen > 0 ? csv.integer(record.status) : csv.text(""))
        .integer(static_cast<std::int64_t>(record.bytes));
    end_row(2);
  }
}

}  // namespace cltare
