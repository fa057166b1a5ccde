// Bytes that travel although the device has had them already. The user changes a line, so one is blamed only
// if that holds for all of its transfers.
#include <map>
#include <set>

#include "core/analysis/findings/buffer_reuse.h"
#include "core/analysis/findings/remedies.h"
#include "core/analysis/findings/rules.h"

namespace cltare::rules {
namespace {

constexpr std::int64_t least_needless = 4;

/// A write, or the making of a buffer with a copy.
struct Upload {
  const Call* call = nullptr;
  Payload payload;
  std::pair<MemoryId, ByteRange> target;
  std::uint64_t source = 0;  ///< Its address, or 0.
};

/// The uploads of one size from one line.
struct Stream {
  std::vector<Upload> uploads;
  bool is_round_trip = false;
  std::vector<const Upload*> needless;
};
using StreamKey = std::tuple<SiteId, ThreadId, std::uint64_t>;

/// Only for the lines of which any upload has known bytes.
std::map<StreamKey, Stream> find_streams(const ProfiledRun& run) {
  const auto& [recording, analysis] = run;
  const CallIndex& calls = analysis.timing.calls;
  std::map<StreamKey, Stream> streams;
  const auto upload_of = [&](const Call& call) -> std::optional<std::pair<StreamKey, Upload>> {
    const Command* command = calls.enqueued_by(call);
    const auto key = [&](std::uint64_t bytes) {
      return StreamKey(analysis.sites.of(call), call.thread, bytes);
    };
    if (const Allocation* made = recording.allocation(call); made != nullptr && made->copies_data)
      return {{key(made->bytes), {&call, {}, {made->memory, {0, made->bytes}}}}};
    if (command == nullptr || command->kind != CommandKind::write) return std::nullopt;
    const std::span<const Access> ends = recording.accesses_of(*command);
    if (ends.size() < 2) return std::nullopt;
    return {{key(command->bytes), {&call, {}, {ends[0].memory, ends[0].range}, ends[1].range.begin}}};
  };
  for (const Payload& payload : analysis.data.payloads) {
    if (const auto upload = upload_of(calls.all()[payload.call]); upload && payload.content != 0)
      streams[upload->first];
  }
  if (streams.empty()) return {};
  for (const Call& call : calls.all()) {
    const auto upload = upload_of(call);
    if (const auto stream = upload ? streams.find(upload->first) : streams.end(); stream != streams.end())
      stream->second.uploads.emplace_back(upload->second).payload =
          analysis.data.payload_of(calls.position_of(call));
  }
  return streams;
}

/// The first may have been too large to compare.
std::vector<const Upload*> round_trips_in(const ProfiledRun& run, const std::vector<Upload>& uploads) {
  std::vector<const Upload*> sent_back;
  for (const Upload& upload : uploads) {
    if (run.analysis.data.is_round_trip(upload.payload)) {
      sent_back.push_back(&upload);
    } else if (&upload != uploads.data()) {
      return {};
    }
  }
  return sent_back;
}

/// Those that bring what an earlier one did. None if the bytes from any address change, or stop being known.
std::vector<const Upload*> repeats_in(const std::vector<Upload>& uploads) {
  std::map<std::uint64_t, std::uint64_t> by_source;
  std::set<std::uint64_t> contents;
  std::vector<const Upload*> repeats;
  for (const Upload& upload : uploads) {
    const std::uint64_t content = upload.payload.content;
    const auto [known, is_first] = by_source.try_emplace(upload.source, content);
    if (!is_first && (content == 0 || (known->second != 0 && known->second != content))) return {};
    known->second = content;
    if (content != 0 && !contents.insert(content).second) repeats.push_back(&upload);
  }
  return repeats;
}

/// Without waiting for earlier work.
Nanos time_of_transfer(const ProfiledRun& run, const Call& call) {
  const auto command = run.analysis.timing.placed_command_of(run.recording, call);
  if (!command) return call.span().length();
  return Interval{command->held_up().begin,
                  std::max(command->at.end, command->record->is_blocking ? call.end : 0)}
      .length();
}

Calls calls_of(const std::vector<const Upload*>& uploads) {
  Calls calls(uploads.size());
  std::ranges::transform(uploads, calls.begin(), &Upload::call);
  return calls;
}

/// A download that the host can't have seen goes for sure. One that it can have goes only if all of them can.
std::vector<Proposal> round_trip_remedies(const ProfiledRun& run, const Stream& stream) {
  const bool is_ever_unseen = std::ranges::any_of(stream.needless, [&](const Upload* one) {
    return run.analysis.data.payload_of(one->payload.download).is_out_of_reach;
  });
  Calls downloads;
  for (const Upload* upload : stream.needless) {
    if (!is_ever_unseen || run.analysis.data.payload_of(upload->payload.download).is_out_of_reach)
      downloads.push_back(&run.analysis.timing.calls.all()[upload->payload.download]);
  }
  const Calls uploads = calls_of(stream.needless);
  return {{Remedy::leave_on_device, dropping(run, uploads) + dropping(run, downloads)},
          {Remedy::copy_on_device, copying(run, uploads, Fate::forwarded) + dropping(run, downloads)},
          {Remedy::restore_on_device, copying(run, uploads) + Rewrite{copying(run, downloads).timing} +
                                          with_fate(run, downloads, Fate::dropped, nullptr)}};
}

/// The calls that made the stream's targets in place of released buffers. Those can all be one buffer.
Calls replacements_in(const ProfiledRun& run, const Stream& stream) {
  std::set<MemoryId> targets;
  for (const Upload* upload : stream.needless) targets.insert(upload->target.first);
  if (targets.size() < stream.needless.size()) return {};
  Calls made = replacing_allocations(run);
  std::erase_if(made,
                [&](const Call* call) { return !targets.contains(run.recording.allocation(*call)->memory); });
  if (2 * made.size() < targets.size()) return {};
  made.clear();
  for (const Call& call : run.analysis.timing.calls.all()) {
    const Allocation* one = run.recording.allocation(call);
    if (one != nullptr && targets.contains(one->memory)) made.push_back(&call);
  }
  return made;
}

std::vector<Proposal> repeat_remedies(const ProfiledRun& run, const Stream& stream) {
  Calls dropped = calls_of(stream.needless);
  const Proposal restore{Remedy::restore_on_device, copying(run, dropped)};
  if (const Calls made = replacements_in(run, stream); !made.empty()) {
    Rewrite once = dropping(run, made, Fate::shared) + Rewrite{reuse_of(run, made).edit};
    if (made != dropped) once = once + dropping(run, dropped);
    return {{Remedy::upload_once, once}, restore};
  }
  // A few places may each get it once.
  std::set<std::pair<MemoryId, ByteRange>> filled;
  Calls again;
  for (const Upload& upload : stream.uploads) {
    if (upload.payload.content != 0 && !filled.insert(upload.target).second) again.push_back(upload.call);
  }
  if (run.recording.allocation(*dropped[0]) != nullptr) return {restore};
  return {{Remedy::upload_once, dropping(run, 2 * again.size() >= dropped.size() ? again : dropped)},
          restore};
}

Finding finding_for(const ProfiledRun& run, const StreamKey& key, const Stream& stream) {
  evidence::RepeatedTransfer seen{stream.is_round_trip,
                                  run.recording.allocation(*stream.uploads[0].call) != nullptr,
                                  std::ssize(stream.uploads)};
  seen.bytes = std::get<std::uint64_t>(key);
  std::set<std::pair<MemoryId, ByteRange>> places;
  for (const Upload& upload : stream.uploads) {
    places.insert(upload.target);
    seen.compared += upload.payload.content != 0 ? 1 : 0;
  }
  seen.places = std::ssize(places);
  Finding finding{.evidence = seen, .sites = site_list(std::get<SiteId>(key))};
  for (const Upload* upload : stream.needless) {
    finding.cost = bounded_sum(finding.cost, time_of_transfer(run, *upload->call));
    finding.place = hull(finding.place, upload->call->span());
    if (!stream.is_round_trip) continue;
    const Call& download = run.analysis.timing.calls.all()[upload->payload.download];
    finding.cost = bounded_sum(finding.cost, time_of_transfer(run, download));
    if (finding.sites.size() == 1) finding.sites.push_back(run.analysis.sites.of(download));
  }
  return finding;
}

void repeated_transfer(const Whole<UsersCalls>& run, Findings& findings) {
  std::map<StreamKey, Stream> streams = find_streams(run);
  std::vector<Finding> lines;
  std::vector<const Stream*> guilty;
  for (auto& [key, stream] : streams) {
    stream.needless = round_trips_in(run, stream.uploads);
    stream.is_round_trip = !stream.needless.empty();
    if (!stream.is_round_trip) stream.needless = repeats_in(stream.uploads);
    if (std::ssize(stream.needless) < least_needless || 2 * stream.needless.size() < stream.uploads.size())
      continue;
    lines.push_back(finding_for(run, key, stream));
    guilty.push_back(&stream);
  }
  add_costliest_lines(std::move(lines), findings, [&](std::size_t line) {
    return guilty[line]->is_round_trip ? round_trip_remedies(run, *guilty[line])
                                       : repeat_remedies(run, *guilty[line]);
  });
}

}  // namespace

void check_repeated_data(const ProfiledRun& run, Findings& findings) {
  apply_rules(run, findings, repeated_transfer);
}

}  // namespace cltare::rules
