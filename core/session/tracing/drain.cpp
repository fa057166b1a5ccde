#include "core/session/tracing/drain.h"

#include <cerrno>
#include <csignal>
#include <set>

#include "core/io/clock.h"

namespace cltare {

Drain::Drain(const std::filesystem::path& folder, bool is_calls_only)
    : folder_(folder, is_calls_only), thread_([this](const std::stop_token& stop) {
        // Seldom while little happens, since waking takes a core from the program.
        for (std::size_t records = 0; !stop.stop_requested();) {
          std::this_thread::sleep_for(std::chrono::milliseconds(records > 1000 ? 2 : 10));
          const std::scoped_lock lock(mutex_);
          records = drain(host_time());
        }
      }) {}

/// Stopping at one time in all rings means that no use of an object is read before its making.
std::size_t Drain::drain(Nanos until) {
  for (RingReader& ring : folder_.take_new_rings()) {
    const ThreadId thread = translator_.add_thread(ring.process());
    sources_.push_back({std::move(ring), thread});
  }
  std::size_t records = 0;
  for (Source& source : sources_) {
    const auto take = [&](const ring::Head& head, std::span<const std::uint64_t> body) {
      translator_.add(source.thread, source.ring.process(), head, body);
      ++records;
    };
    if (!source.ring.drain(until, take)) ++dropped_.lost_records;
  }
  translator_.resolve();
  return records;
}

void Drain::add_to(Heartbeat& heartbeat, const Source& source) {
  const ring::Ring& shared = source.ring.shared();
  heartbeat.lost_records += shared.lost;
  heartbeat.own_time = bounded_sum(heartbeat.own_time, std::clamp<Nanos>(shared.own_time, 0, latest_time));
  const Nanos begin = shared.open_begin;
  if (begin <= 0 || begin > heartbeat.time) return;
  heartbeat.open_calls.push_back(translator_.open_call(source.thread, source.ring.process(),
                                                       shared.open_function, shared.open_queue,
                                                       {begin, heartbeat.time}));
}

/// Or a script that starts thousands of programs would fill the memory with their rings.
void Drain::drop_ended_processes() {
  std::set<std::uint32_t> ended;
  for (const Source& source : sources_) {
    if (kill(static_cast<pid_t>(source.ring.process()), 0) != 0 && errno == ESRCH)
      ended.insert(source.ring.process());
  }
  if (ended.empty()) return;
  drain(host_time());
  std::erase_if(sources_, [&](const Source& source) {
    if (!ended.contains(source.ring.process())) return false;
    add_to(dropped_, source);
    return true;
  });
  for (const std::uint32_t process : ended) translator_.forget(process);
}

Batch Drain::take_batch(Nanos until, pid_t first_process) {
  const std::scoped_lock lock(mutex_);
  dropped_.time = until;
  drain(until);
  drop_ended_processes();
  Heartbeat heartbeat = dropped_;
  heartbeat.lost_records += folder_.control().lost;
  std::set<std::uint32_t> live;
  for (const Source& source : sources_) {
    add_to(heartbeat, source);
    live.insert(source.ring.process());
  }
  live.erase(first_process);
  heartbeat.live_processes = static_cast<std::uint32_t>(live.size());
  Batch batch = translator_.take_batch();
  batch.heartbeat = std::move(heartbeat);
  return batch;
}

bool Drain::has_seen_calls() {
  const std::scoped_lock lock(mutex_);
  return translator_.has_seen_calls();
}

}  // namespace cltare
