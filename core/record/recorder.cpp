#include "core/record/recorder.h"

#include <unistd.h>

#include "core/io/codec.h"
#include "core/record/crash_flush.h"

namespace cltare {
namespace {

constexpr int batch_period_ms = 50;

}  // namespace

Recorder::Recorder(const Descriptor& stream, Track& own_track, const std::vector<Track*>& tracks)
    : stream_(stream) {
  const auto add = [&](Track& track, DeviceIndex device) {
    const ThreadId thread{static_cast<std::uint32_t>(batch.threads.size() + 1)};
    batch.threads.push_back({thread, static_cast<std::uint32_t>(getpid()), device});
    const auto next_queue = [&] { return QueueId{static_cast<std::uint32_t>(batch.queues.size() + 1)}; };
    track.assign(thread, next_queue(), device);
    for (std::uint32_t role = 0; device != no_device && role < queue_roles; ++role)
      batch.queues.push_back({next_queue(), device});
    tracks_.push_back(&track);
  };
  add(own_track, no_device);
  for (DeviceIndex device = 0; device < tracks.size(); ++device) {
    if (tracks[device] != nullptr) add(*tracks[device], device);
  }
  crash_flush::set_streaming(true);
  streamer_ = std::thread([this] { stream_until_finished(); });
}

Recorder::~Recorder() {
  stop_streaming();
}

void Recorder::finish(const Outcome& outcome) {
  stop_streaming();
  send_batch(outcome);
}

void Recorder::stop_streaming() {
  if (finished_.exchange(true)) return;
  crash_flush::wake();
  streamer_.join();
  crash_flush::set_streaming(false);
}

void Recorder::stream_until_finished() {
  for (bool is_last = false; !finished_ && !is_last;) {
    is_last = crash_flush::wait(batch_period_ms);
    send_batch(std::nullopt);
    if (is_last) crash_flush::mark_sent();
  }
}

void Recorder::send_batch(const std::optional<Outcome>& outcome) {
  Heartbeat heartbeat{.crashed_thread = crash_flush::dying_thread()};
  const auto with_name = [&](auto named) {
    named.record.name = id_of(named.name);
    return named.record;
  };
  // Read first, so that no open call is said to last past the moment at which it was seen open.
  heartbeat.time = host_time();
  for (Track* track : tracks_) {
    const Track::Records records = track->take();
    for (const auto& call : records.named_calls) batch.calls.push_back(with_name(call));
    for (const auto& command : records.noted_commands) {
      batch.commands.push_back(with_name(command));
      batch.commands.back().work_size = id_of(command.grid);
    }
    for_each_table([&](auto table) { std::ranges::copy(records.*table, std::back_inserter(batch.*table)); });
    if (records.split_choice) batch.split_choice = records.split_choice;
    if (records.open_call) {
      Call& call = heartbeat.open_calls.emplace_back(with_name(*records.open_call));
      call.end = std::max(call.begin, heartbeat.time);
    }
  }
  batch.heartbeat = std::move(heartbeat);
  batch.outcome = outcome;
  // With nobody reading there is nobody to tell, and the engine is about to see its input close.
  std::ignore = stream_.write_all(encode(take_batch()));
}

}  // namespace cltare
