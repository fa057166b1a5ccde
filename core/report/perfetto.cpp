#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/model/text.h"
#include "core/report/event_export.h"
#include "core/report/event_labels.h"
#include "core/report/json_parts.h"
#include "core/report/sample_words.h"

namespace cltare {
namespace {

/// The viewer's processes, which group its tracks. Each device has one after these, and then each process, if
/// there are several.
constexpr std::uint32_t host_group = 1;

struct Track {
  std::uint32_t group = 0;
  std::uint32_t id = 0;
};

std::string json_string(std::string_view text) {
  return Json(printable(text)).dump(-1, ' ', true, Json::error_handler_t::replace);
}

/// In whole nanoseconds, which a double would round.
std::string microseconds(Nanos time) {
  return fmt::format("{}.{:03}", time / microsecond, time % microsecond);
}

class Writer {
 public:
  Writer(const AnalysedRun& run, const TextSink& sink)
      : run_(run), sink_(sink), labels_(run), origin_(origin_of(run.analysis)) {
    if (const std::span calls = run.analysis.timing.calls.all(); !calls.empty())
      origin_ = std::min(origin_, calls.front().begin);
  }

  void write() {
    sink_(fmt::format(
        R"({{"displayTimeUnit":"ns","traceEvents":[{}{{"ph":"M","name":"process_name","pid":{},"args":{{"name":"Host"}}}})",
        '\n', host_group));
    for (const Region& region : run_.analysis.regions)
      add_slice(track_for(host_group, "steps", region.span), json_string(word(region.phase)), "step",
                region.span, "");
    add_calls();
    add_samples();
    for (DeviceIndex device = 0; device < run_.recording.devices.size(); ++device) add_commands(device);
    sink_("\n]}\n");
  }

 private:
  void add(const std::string& fields) { sink_(",\n{" + fields + "}"); }

  void name_group(std::uint32_t group, std::string_view name) {
    add(fmt::format(R"("ph":"M","name":"process_name","pid":{},"args":{{"name":{}}})", group,
                    json_string(name)));
  }

  [[nodiscard]] std::string place(const Track& track, Nanos time) const {
    return fmt::format(R"("pid":{},"tid":{},"ts":{})", track.group, track.id,
                       microseconds(std::max<Nanos>(time - origin_, 0)));
  }

  /// Perfetto drops slices that overlap, so what runs side by side gets further tracks of that name.
  Track track_for(std::uint32_t group, const std::string& name, Interval span) {
    std::multimap<Nanos, Track>& by_end = tracks_[{group, name}];
    Track track{group};
    if (auto free = by_end.upper_bound(span.begin); free != by_end.begin()) {
      track = by_end.extract(std::prev(free)).mapped();
    } else {
      track.id = ++last_track_;
      add(fmt::format(R"("ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":{}}})", group,
                      track.id,
                      json_string(name + (by_end.empty() ? "" : fmt::format(" ({})", by_end.size() + 1)))));
    }
    by_end.emplace(std::max(span.begin, span.end), track);
    return track;
  }

  void add_slice(const Track& track, const std::string& quoted_name, std::string_view category, Interval span,
                 const std::string& details) {
    add(fmt::format(R"("ph":"X","name":{},"cat":"{}",{},"dur":{},"args":{{{}}})", quoted_name, category,
                    place(track, span.begin), microseconds(span.length()), details));
  }

  [[nodiscard]] std::vector<std::string> labels_of(const Call* call, const Command* command) const {
    const auto& [global, local] = labels_.sides_of(command);
    std::vector<std::string> details;
    for (const auto& [name, text] :
         {std::pair("site", &labels_.site_of(call)), {"global", &global}, {"local", &local}}) {
      if (!text->empty()) details.push_back(fmt::format(R"("{}":{})", name, json_string(*text)));
    }
    return details;
  }

  std::uint32_t group_of(std::uint32_t process) {
    if (run_.analysis.processes.size() < 2) return host_group;
    const auto& ids = run_.analysis.host.processes;
    if (!groups_.contains(process) && std::ranges::count(ids, process) == 0) return host_group;
    const auto next =
        static_cast<std::uint32_t>(host_group + 1 + run_.recording.devices.size() + groups_.size());
    const auto [entry, is_new] = groups_.try_emplace(process, next);
    if (is_new) name_group(next, process_name(run_, process));
    return entry->second;
  }

  /// A frame that is in one sample after another becomes one slice.
  struct OpenSlices {
    Track track;
    Nanos end = 0;
    std::vector<std::pair<std::string, Nanos>> slices;  ///< Their names and begins, the outermost first.
  };

  [[nodiscard]] std::vector<std::string> path_of(const Sample& sample) const {
    const SiteTable& sites = run_.analysis.sites;
    if (!sample.is_own_code())
      return {sample.state == Sample::State::loading ? "loading the drivers" : "cleaning up (inferred)"};
    std::vector<std::string> path;
    if (!sample.is_on_core()) path.push_back(fmt::format("({})", describe_state(sample.state)));
    for (SiteId site = sites.innermost(sample); site != SiteId{}; site = sites[site].caller)
      path.push_back(function_label(sites, site));
    std::ranges::reverse(path);
    return path;
  }

  void close_slices(OpenSlices& open, std::size_t kept) {
    for (std::size_t index = kept; index < open.slices.size(); ++index)
      add_slice(open.track, json_string(open.slices[index].first), "sample",
                {open.slices[index].second, open.end}, "");
    open.slices.resize(kept);
  }

  void add_samples() {
    std::map<std::pair<std::uint32_t, std::uint32_t>, OpenSlices> threads;
    for (const Sample& sample : run_.recording.samples) {
      if (sample.length == 0) continue;
      const auto [entry, is_new] = threads.try_emplace({sample.process, sample.thread});
      OpenSlices& open = entry->second;
      if (is_new)
        open.track = track_for(group_of(sample.process), fmt::format("own code of {}", sample.thread),
                               {0, latest_time});
      if (sample.time <= open.end) continue;
      const std::vector<std::string> path = path_of(sample);
      const bool follows = sample.span().begin - open.end < sampling_period / 2;
      std::size_t shared = 0;
      while (follows && shared < std::min(path.size(), open.slices.size()) &&
             path[shared] == open.slices[shared].first)
        ++shared;
      close_slices(open, shared);
      for (const std::string& name : std::span(path).subspan(shared))
        open.slices.emplace_back(name, std::max({sample.span().begin, open.end, origin_}));
      open.end = sample.time;
    }
    for (auto& [thread, open] : threads) close_slices(open, 0);
  }

  void add_calls() {
    std::map<ThreadId, std::string> threads;
    std::vector<std::string> names{json_string("")};
    for (const std::string& name : run_.recording.names) names.push_back(json_string(name));
    for (const Call& call : run_.analysis.timing.calls.all()) {
      const DeviceIndex device = run_.recording.device_of(call.thread);
      std::string& thread = threads[call.thread];
      if (thread.empty())
        thread = device != no_device ? "thread of " + label(run_.recording.devices[device])
                                     : thread_name(run_, call.thread);
      const Track track = track_for(group_of(run_.recording.process_of(call)), thread, call.span());
      const auto name = static_cast<std::size_t>(call.name);
      std::vector<std::string> details = labels_of(&call, run_.analysis.timing.calls.command_of(call));
      if (call.result != 0) details.push_back(fmt::format(R"("result":{})", call.result));
      if (const std::int64_t count = run_.recording.count_of(call); count > 1)
        details.push_back(fmt::format(R"("calls":{})", count));
      add_slice(track, names[name < names.size() ? name : 0], "call", call.span(), join(details, ","));
      if (call.command != CommandId{}) enqueued_on_.emplace(call.command, track);
    }
  }

  void add_commands(DeviceIndex device) {
    const std::uint32_t group = host_group + 1 + device;
    name_group(group, label(run_.recording.devices[device]));
    const PlacedCommands& commands = run_.analysis.timing.devices[device].commands;
    commands.in_order_of_starts([&](std::uint32_t index) { add_command(group, commands[index]); });
  }

  void add_command(std::uint32_t group, const PlacedCommand& command) {
    const Command& record = *command.record;
    const auto id = static_cast<std::uint32_t>(record.id);
    const std::string queue = fmt::format("queue {}", static_cast<std::uint32_t>(record.queue));
    const Track track = track_for(group, queue, command.running());
    const std::string name = json_string(command_name(run_.recording, record));
    std::vector<std::string> details = labels_of(command.call, &record);
    details.push_back(fmt::format(R"("bytes":{})", record.bytes));
    add_slice(track, name, word(category_of(record.kind)), command.running(), join(details, ","));
    // Waits overlap by nature, which only asynchronous events may.
    if (command.at.queued < command.at.start) {
      for (const auto& [phase, time] : {std::pair('b', command.at.queued), {'e', command.at.start}}) {
        add(fmt::format(R"("ph":"{}","name":"waiting in {}","cat":"wait","id":{},{})", phase, queue, id,
                        place(track, time)));
      }
    }
    const auto caller = enqueued_on_.find(record.id);
    if (caller == enqueued_on_.end()) return;
    add(fmt::format(R"("ph":"s","name":"enqueue","cat":"flow","id":{},{})", id,
                    place(caller->second, command.enqueue.begin)));
    add(fmt::format(R"("ph":"f","bp":"e","name":"enqueue","cat":"flow","id":{},{})", id,
                    place(track, command.at.start)));
  }

  const AnalysedRun& run_;
  const TextSink& sink_;
  EventLabels labels_;
  Nanos origin_;
  std::map<std::pair<std::uint32_t, std::string>, std::multimap<Nanos, Track>> tracks_;
  /// Past every group, since a track with its group's id is drawn as the main one.
  std::uint32_t last_track_ = 1000;
  std::map<std::uint32_t, std::uint32_t> groups_;  ///< By process.
  std::unordered_map<CommandId, Track> enqueued_on_;
};

}  // namespace

void write_perfetto(const AnalysedRun& run, const TextSink& sink) {
  Writer(run, sink).write();
}

}  // namespace cltare
