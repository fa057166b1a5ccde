#include "core/sampling/event_feed.h"

#include "core/io/clock.h"
#include "core/sampling/other_process.h"

namespace cltare {
namespace {

constexpr Nanos between_reads = 15 * millisecond;
constexpr Nanos most_ticks_a_second = 4000;
// These bound the memory while the reader of the events is held up.
constexpr std::size_t most_waiting_ticks = 4096;
constexpr std::size_t most_waiting_events = 500'000;

/// Of a tick that is kept, or of a fault. Otherwise null.
Backtrace* trace_in(HostEvent& event) {
  if (auto* tick = std::get_if<host_event::Tick>(&event.what))
    return tick->periods > 0 ? &tick->trace : nullptr;
  auto* fault = std::get_if<host_event::Fault>(&event.what);
  return fault != nullptr ? &fault->trace : nullptr;
}

}  // namespace

EventFeed::EventFeed(PerfRings rings)
    : rings_(std::move(rings)), thread_([this](const std::stop_token& stop) {
        for (bool has_python = false; !stop.stop_requested();) {
          // Waking for each tick takes a core from the program more often, so only Python is worth it.
          has_python ? rings_.wait(between_reads)
                     : std::this_thread::sleep_for(std::chrono::nanoseconds(between_reads));
          const std::scoped_lock lock(mutex_);
          try {
            read_rings();
          } catch (const std::bad_alloc&) {
            ++dropped_;
          }
          has_python = !interpreters_.empty();
        }
      }) {}

void EventFeed::read_rings() {
  for (HostEvent& event :
       rings_.read([&](SystemThread thread, bool is_fault) { return periods_of(thread, is_fault); })) {
    follow(event);
    add(std::move(event));
  }
  const Nanos now = host_time();
  if (now - counted_from_ < 100 * millisecond) return;
  const Nanos rate = static_cast<Nanos>(ticks_) * second / (now - counted_from_);
  stride_ = std::max(least_stride_, static_cast<std::uint32_t>(1 + rate / most_ticks_a_second));
  choose_pace(now);
  ticks_ = 0;
  counted_from_ = now;
}

void EventFeed::choose_pace(Nanos now) {
  constexpr Nanos most_waits_a_second = 2000;
  Nanos waits = 0;
  for (auto& [thread, count] : counts_) waits = std::max<Nanos>(waits, std::exchange(count.waits, 0));
  const bool is_slow =
      waits * second / (now - counted_from_) > most_waits_a_second / (rings_.is_slow() ? 2 : 1);
  if (is_slow == rings_.is_slow()) return;
  rings_.set_slow(is_slow);
  add({host_time(), {}, host_event::Pace{is_slow ? slow_pace : 1}});
}

std::optional<std::uint32_t> EventFeed::periods_of(SystemThread thread, bool is_fault) {
  TickCount& count = counts_[thread];
  if (count.is_ignored || (is_fault && (stride_ > least_stride_ || waiting_ticks_ > most_waiting_ticks / 2)))
    return std::nullopt;
  if (is_fault) return 1;
  ++ticks_;
  if (++count.skipped < stride_) return 0;
  if (waiting_ticks_ < most_waiting_ticks) return std::exchange(count.skipped, 0);
  dropped_ += std::exchange(count.skipped, 0);
  return 0;
}

void EventFeed::follow(HostEvent& event) {
  using namespace host_event;
  const std::uint32_t process = event.of.process;
  if (Backtrace* trace = trace_in(event)) {
    ++waiting_ticks_;
    add_python(event.of, *trace);
  } else if (const auto* mapping = std::get_if<Mapping>(&event.what)) {
    if (interpreters_.contains(process)) return;
    if (auto reader = PythonReader::for_mapping(process, *mapping)) interpreters_.emplace(process, *reader);
  } else if (const auto* fork = std::get_if<Fork>(&event.what)) {
    if (const auto parent = interpreters_.find(fork->parent.process); parent != interpreters_.end())
      interpreters_.try_emplace(process, parent->second);
  } else if (const auto* change = std::get_if<Switch>(&event.what)) {
    if (TickCount& count = counts_[event.of]; change->state == Sample::State::blocked && !count.is_ignored)
      ++count.waits;
  } else if (std::holds_alternative<Exec>(event.what) || std::holds_alternative<Exit>(event.what)) {
    if (rings_.is_slow() && std::holds_alternative<Exec>(event.what)) rings_.set_slow(true);
    counts_.erase(event.of);
    if (event.of.thread == process) interpreters_.erase(process);
  }
}

void EventFeed::add_python(SystemThread thread, Backtrace& trace) {
  const auto reader = interpreters_.find(thread.process);
  if (reader == interpreters_.end()) return;
  std::optional<std::vector<PythonLine>> lines = reader->second.frames_of(thread);
  if (lines && lines->empty()) return;
  trace.python = std::move(lines).value_or(std::vector<PythonLine>{});
  trace.python_time = host_time();
}

void EventFeed::add(HostEvent event) {
  const bool is_frequent = std::holds_alternative<host_event::Switch>(event.what) ||
                           std::holds_alternative<host_event::Tick>(event.what);
  if (events_.size() >= most_waiting_events && is_frequent && trace_in(event) == nullptr) {
    ++dropped_;
    return;
  }
  // One core's ring can be read a moment before another's.
  auto place = events_.end();
  while (place != events_.begin() && std::prev(place)->time > event.time) --place;
  events_.insert(place, std::move(event));
}

void EventFeed::sample_blocked(SystemThread thread) {
  std::optional<host_event::Blocked> blocked = sample_if_blocked(thread, true);
  if (!blocked) return;
  const Nanos time = blocked->time;
  const std::scoped_lock lock(mutex_);
  add_python(thread, blocked->trace);
  read_rings();
  add({time, thread, std::move(*blocked)});
}

void EventFeed::ignore(SystemThread thread) {
  const std::scoped_lock lock(mutex_);
  counts_[thread].is_ignored = true;
}

void EventFeed::thin_out(std::uint32_t stride) {
  const std::scoped_lock lock(mutex_);
  least_stride_ = stride;
}

std::vector<HostEvent> EventFeed::take(Nanos until) {
  const std::scoped_lock lock(mutex_);
  read_rings();
  std::vector<HostEvent> taken;
  for (; !events_.empty() && events_.front().time <= until; events_.pop_front()) {
    HostEvent& event = taken.emplace_back(std::move(events_.front()));
    if (trace_in(event) != nullptr) --waiting_ticks_;
    if (std::holds_alternative<host_event::Exit>(event.what)) counts_.erase(event.of);
  }
  return taken;
}

std::uint64_t EventFeed::lost() {
  const std::scoped_lock lock(mutex_);
  return rings_.lost() + dropped_;
}

}  // namespace cltare
