#include "core/layer/collector.h"

#include <pthread.h>

#include <cstdlib>
#include <thread>

#include "core/io/clock.h"
#include "core/layer/hook.h"

namespace cltare::layer {
namespace {

using Entry = PendingEvents::Entry;

thread_local bool is_watcher = false;
std::atomic<bool> has_watcher = false;
std::atomic<bool> is_watcher_in_driver = false;
std::atomic<bool> is_exiting = false;
std::atomic<bool> awaits_callbacks = false;
std::atomic<Journal*> next_to_visit = nullptr;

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
    journal->write_parts(
        {.type = pool::Type::completion, .result = status, .begin = ended_by, .end = ended_by}, completion);
  } else {
    control().count_as_lost(ended_by, 1, true);
  }
  stop_sharing(entry.sharers);
  below.clReleaseEvent(entry.event);
  return true;
}

constexpr std::size_t queues_at_once = 4;

bool has_ended(const Entry& entry) {
  return try_to_collect(entry, 0);
}

/// Threads take turns, since a program can have thousands.
void collect_from_some_threads(cl_command_queue queue) {
  constexpr int threads_at_once = 16;
  Journal* const start = next_to_visit.load() != nullptr ? next_to_visit.load() : Journal::first();
  Journal* journal = start;
  for (int count = 0; count < threads_at_once; ++count) {
    if (!journal->pending().is_empty()) journal->pending().offer_some(queue, queues_at_once, true, has_ended);
    journal = journal->next() != nullptr ? journal->next() : Journal::first();
    if (journal == start) return;
  }
  next_to_visit = journal;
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
  is_watcher = true;
  constexpr std::chrono::milliseconds period(50);
  Nanos next_full_look = 0;
  for (int quiet_turns = 0; !is_exiting;) {
    std::this_thread::sleep_for(period);
    const Nanos now = host_time();
    // Some drivers flush a queue when one of its events is asked about, which would hide a late flush.
    const auto is_old_and_ended = [&](const Entry& entry) {
      return now - entry.enqueued > 200 * millisecond && has_ended(entry);
    };
    // Now and then all of them, or commands that are held back would hide those that have passed them.
    const bool looks_at_all = now >= next_full_look;
    is_watcher_in_driver = true;
    for (Journal* journal = Journal::first(); journal != nullptr && !is_exiting; journal = journal->next()) {
      looks_at_all ? journal->pending().offer_all(is_old_and_ended)
                   : journal->pending().offer_some(nullptr, SIZE_MAX, false, is_old_and_ended);
    }
    is_watcher_in_driver = false;
    if (looks_at_all) next_full_look = now + std::max(180 * millisecond, 50 * (host_time() - now));
    quiet_turns = is_anything_pending() ? 0 : quiet_turns + 1;
    if (quiet_turns < 20) continue;
    has_watcher = false;
    // An event may have come from a thread that still saw this one.
    if (!is_anything_pending() || has_watcher.exchange(true)) break;
  }
  return nullptr;
}

/// On the spare stack, so that the new thread leaves the program's signals to the program's own.
void start_watcher() {
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, watch, nullptr) == 0) pthread_detach(thread);
}

}  // namespace

bool is_watcher_thread() {
  return is_watcher;
}

void never_ask_about_running_commands() {
  awaits_callbacks = true;
}

void hold_event(Journal& journal, Entry entry) {
  if (awaits_callbacks) entry.sharers = share_with_callback(entry.event);
  try {
    journal.pending().add(entry);
  } catch (const std::bad_alloc&) {
    stop_sharing(entry.sharers);
    below.clReleaseEvent(entry.event);
    throw;
  }
  if (!has_watcher && !has_watcher.exchange(true)) journal.spare_stack().run([] { start_watcher(); });
  constexpr std::uint64_t collects_each = 512;
  if (entry.token % collects_each == 0)
    journal.pending().offer_some(entry.queue, queues_at_once, false, has_ended);
}

void collect_after_wait(Journal& journal, cl_command_queue queue, Nanos finished,
                        std::span<const cl_event> events) {
  if (journal.pending().is_empty()) {
    collect_from_some_threads(queue);  // It waited for another thread's commands.
  } else {
    journal.pending().offer_some(queue, finished != 0 ? 0 : queues_at_once, true,
                                 [&](const Entry& entry) { return try_to_collect(entry, finished); });
  }
  journal.digests().note_wait(finished != 0 ? queue : nullptr, events);
}

void collect_before_release(cl_command_queue queue) {
  Journal* journal = Journal::of_this_thread();
  if (journal == nullptr) return;
  const Journal::Work work(*journal, LayerWork::commands, journal->now());
  journal->pending().offer_some(queue, queues_at_once, true, has_ended);
  collect_from_some_threads(queue);
}

void collect_at_exit() {
  static std::atomic<bool> is_registered = false;
  if (is_registered.exchange(true)) return;
  pthread_atfork(nullptr, nullptr, [] {
    has_watcher = is_watcher_in_driver = false;
    next_to_visit = nullptr;
  });
  std::atexit([] {
    is_exiting = true;
    Journal* own = is_anything_pending() ? Journal::of_this_thread() : nullptr;
    std::optional<Journal::Work> work;
    if (own != nullptr) work.emplace(*own, LayerWork::commands, own->now());
    const Nanos give_up = host_time() + 500 * millisecond;
    while (is_watcher_in_driver && host_time() < give_up) std::this_thread::yield();
    for (Journal* journal = Journal::first(); journal != nullptr; journal = journal->next())
      journal->pending().offer_all(has_ended);
  });
}

}  // namespace cltare::layer
