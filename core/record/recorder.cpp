#include "core/record/recorder.h"

#include <unistd.h>

#include "core/io/codec.h"
#include "core/record/last_words.h"

namespace cltare {
namespace {

constexpr int batch_period_ms = 50;

std::vector<std::uint64_t> present_sides(const Grid::Sides& sides) {
  return {sides.begin(), std::ranges::find(sides, 0)};
}

}  // namespace

Recorder::Recorder(const Descriptor& stream, Track& own_track, const std::vector<Track*>& tracks)
    : stream_(stream) {
  const auto add = [&](Track& track, DeviceIndex device) {
    const ThreadId thread{static_cast<std::uint32_t>(batch_.threads.size() + 1)};
    batch_.threads.push_back({thread, static_cast<std::uint32_t>(getpid()), device});
    const auto next_queue = [&] { return QueueId{static_cast<std::uint32_t>(batch_.queues.size() + 1)}; };
    track.assign(thread, next_queue(), device);
    for (std::uint32_t role = 0; device != no_device && role < queue_roles; ++role)
      batch_.queues.push_back({next_queue(), device});
    tracks_.push_back(&track);
  };
  add(own_track, no_device);
  for (DeviceIndex device = 0; device < tracks.size(); ++device) {
    if (tracks[device] != nullptr) add(*tracks[device], device);
  }
  last_words::set_streaming(true);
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
  last_words::wake();
  streamer_.join();
  last_words::set_streaming(false);
}

void Recorder::stream_until_finished() {
  for (bool is_last = false; !finished_ && !is_last;) {
    is_last = last_words::wait(batch_period_ms);
    send_batch(std::nullopt);
    if (is_last) last_words::mark_sent();
  }
}

void Recorder::send_batch(const std::optional<Outcome>& outcome) {
  Pulse pulse{.crashed_thread = last_words::dying_thread()};
  const auto with_name = [&](auto named) {
    named.record.name = id_of(named.name);
    return named.record;
  };
  // Read first, so that no open call is said to last past the moment at which it was seen open.
  pulse.time = host_time();
  for (Track* track : tracks_) {
    const Track::Records records = track->take();
    for (const auto& call : records.calls) batch_.calls.push_back(with_name(call));
    for (const auto& command : records.commands) {
      batch_.commands.push_back(with_name(command));
      batch_.commands.back().work_size = id_of(command.grid);
    }
    batch_.marks.insert(batch_.marks.end(), records.marks.begin(), records.marks.end());
    batch_.timings.insert(batch_.timings.end(), records.timings.begin(), records.timings.end());
    batch_.dependencies.insert(batch_.dependencies.end(), records.dependencies.begin(),
                               records.dependencies.end());
    if (records.split_choice) batch_.split_choice = records.split_choice;
    if (records.open_call) {
      Call& call = pulse.open_calls.emplace_back(with_name(*records.open_call));
      call.end = std::max(call.begin, pulse.time);
    }
  }
  batch_.pulse = std::move(pulse);
  batch_.outcome = outcome;
  // With nobody reading there is nobody to tell, and the engine is about to see its input close.
  std::ignore = stream_.write_all(encode(batch_));
  batch_ = {};
}

NameId Recorder::id_of(const char* name) {
  if (const auto known = names_.find(std::string_view(name)); known != names_.end()) return known->second;
  batch_.names.emplace_back(name);
  return names_.emplace(name, NameId{static_cast<std::uint32_t>(names_.size() + 1)}).first->second;
}

WorkSizeId Recorder::id_of(const Grid& grid) {
  if (grid == Grid{}) return {};
  const auto [entry, is_new] =
      work_sizes_.emplace(grid, WorkSizeId{static_cast<std::uint32_t>(work_sizes_.size() + 1)});
  if (is_new) batch_.work_sizes.push_back({present_sides(grid.global), present_sides(grid.local)});
  return entry->second;
}

}  // namespace cltare
