#include "core/layer/collector.h"

#include <pthread.h>

#include <climits>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "core/io/clock.h"
#include "core/layer/hook.h"

namespace cltare::layer {
namespace {

using Entry = PendingEvents::Entry;

std::atomic<bool> has_watcher = false;
std::atomic<bool> is_watcher_in_driver = false;
std::atomic<bool> is_exiting = false;
std::atomic<bool> awaits_callbacks = false;

void stop_sharing(std::atomic<int>* sharers) {
  if (sharers != nullptr && --*sharers == 0) delete sharers;
}

/// Null if the driver won't call back.
std::atomic<int>* share_with_callback(cl_event event) {
  auto* sharers = new (std::nothrow) std::atomic<int>(2);
  const auto on_end = [](cl_event, cl_int, void* data) {
    stop_sharing(static_cast<std::atomic<int>*>(data));
  };
  if (sharers != nullptr && below.clSetEventCallback(event, CL_COMPLETE, on_end, sharers) == CL_SUCCESS)
    return sharers;
  delete sharers;
  return nullptr;
}

bool read_timestamps(cl_event event, pool::Completion& completion) {
  cl_profiling_info which = CL_PROFILING_COMMAND_QUEUED;
  for (std::uint64_t& stamp : completion.timestamps) {
    if (below.clGetEventProfilingInfo(event, which++, sizeof stamp, &stamp, nullptr) == CL_SUCCESS) continue;
    completion.timestamps = {};
    return false;
  }
  return true;
}

/// False if it has not ended. `ended_by` is 0 unless that is known already.
bool try_to_collect(const Entry& entry, Nanos ended_by) {
  if (ended_by == 0 && entry.sharers != nullptr && *entry.sharers == 2) return false;
  pool::Completion completion{entry.token};
  cl_int status = CL_COMPLETE;
  if (ended_by == 0 || !read_timestamps(entry.event, completion)) {
    below.clGetEventInfo(entry.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    if (status > CL_COMPLETE) return false;
    ended_by = std::max(host_time(), entry.enqueued);
    read_timestamps(entry.event, completion);
  }
  if (Journal* journal = Journal::of_this_thread()) {
    // Its end orders it after the enqueue, which the reader must see first.
    journal->write({.type = pool::Type::completion, .result = status, .begin = ended_by, .end = ended_by},
                   pool::Body().add(completion).words());
  } else {
    control().count_as_lost(ended_by);
  }
  stop_sharing(entry.sharers);
  below.clReleaseEvent(entry.event);
  return true;
}

/// Commands mostly end in order, so it stops asking after `most_misses` that have not.
void poll(PendingEvents& pending, int most_misses, Nanos enqueued_before = latest_time) {
  pending.offer([&](const Entry& entry) {
    if (most_misses == 0 || entry.enqueued >= enqueued_before) return false;
    const bool has_ended = try_to_collect(entry, 0);
    if (!has_ended) --most_misses;
    return has_ended;
  });
}

bool is_anything_pending() {
  for (Journal* journal = Journal::first(); journal != nullptr; journal = journal->next()) {
    if (!journal->pending().is_empty()) return true;
  }
  return false;
}

/// Collects for threads that are blocked or never wait, so that the timeline is live and a crash loses
/// little. It ends when nothing is left, so it keeps no process alive.
void* watch(void* /*unused*/) {
  constexpr std::chrono::milliseconds period(50);
  // Some drivers flush a queue when one of its events is asked about, which would hide a late flush.
  constexpr Nanos least_age = 200 * millisecond;
  for (int quiet_turns = 0, turn = 0; !is_exiting; turn = (turn + 1) % 4) {
    std::this_thread::sleep_for(period);
    is_watcher_in_driver = true;
    for (Journal* journal = Journal::first(); journal != nullptr && !is_exiting; journal = journal->next()) {
      // Now and then all of them, or commands that are held back would hide those that have passed them.
      poll(journal->pending(), turn == 0 ? INT_MAX : 256, host_time() - least_age);
    }
    is_watcher_in_driver = false;
    quiet_turns = is_anything_pending() ? 0 : quiet_turns + 1;
    if (quiet_turns < 20) continue;
    has_watcher = false;
    // An event may have come from a thread that still saw this one.
    if (!is_anything_pending() || has_watcher.exchange(true)) break;
  }
  return nullptr;
}

void start_watcher() {
  // The program's signals must go to its own threads.
  sigset_t all;
  sigset_t earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &earlier);
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, watch, nullptr) == 0) pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
}

}  // namespace

void never_ask_about_running_commands() {
  awaits_callbacks = true;
}

void hold_event(Journal& journal, Entry entry) {
  if (awaits_callbacks) entry.sharers = share_with_callback(entry.event);
  journal.pending().add(entry);
  if (!has_watcher && !has_watcher.exchange(true)) start_watcher();
  constexpr std::size_t collects_each = 512;
  if (journal.pending().fresh() < collects_each) return;
  poll(journal.pending(), 4);
  journal.charge(entry.enqueued);
}

void collect_after_wait(Journal& journal, cl_command_queue finished, Nanos time,
                        std::span<const cl_event> events) {
  if (journal.pending().is_empty()) {
    collect_all(4);  // It waited for another thread's commands.
  } else if (finished != nullptr) {
    journal.pending().offer(
        [&](const Entry& entry) { return entry.queue == finished && try_to_collect(entry, time); });
  } else {
    poll(journal.pending(), 4);
  }
  journal.charge(time);
  journal.digests().note_wait(finished, events);
}

void collect_all(int most_misses) {
  for (Journal* journal = Journal::first(); journal != nullptr; journal = journal->next()) {
    if (!journal->pending().is_empty()) poll(journal->pending(), most_misses);
  }
}

void collect_at_exit() {
  static std::atomic<bool> is_registered = false;
  if (is_registered.exchange(true)) return;
  pthread_atfork(nullptr, nullptr, [] { has_watcher = is_watcher_in_driver = false; });
  std::atexit([] {
    is_exiting = true;
    const Nanos give_up = host_time() + 500 * millisecond;
    while (is_watcher_in_driver && host_time() < give_up) std::this_thread::yield();
    collect_all(INT_MAX);
  });
}

}  // namespace cltare::layer
