#include "core/tracing/drain.h"

#include <unistd.h>

#include "core/io/clock.h"
#include "core/io/free_memory.h"
#include "core/sampling/other_process.h"
#include "core/tracing/size_limit.h"

namespace cltare {

Drain::Drain(const std::filesystem::path& folder, const Program& program)
    : pool_(folder), thread_([this](const std::stop_token& stop) {
        // Seldom while little happens, since waking takes a core from the program.
        for (std::size_t records = 0; !stop.stop_requested();) {
          std::this_thread::sleep_for(std::chrono::milliseconds(records > 1000 ? 2 : 10));
          const std::scoped_lock lock(mutex_);
          try {
            records = failure_ || is_abandoned_ ? 0 : drain(host_time());
          } catch (const std::exception&) {
            failure_ = std::current_exception();
          }
        }
      }) {
  pool::Control& control = pool_.control();
  control.is_calls_only = program.is_calls_only;
  control.wants_stacks = program.stacks == Program::Stacks::on;
  control.tracer = getpid();
  control.started = host_time();
  const std::scoped_lock lock(mutex_);
  if (program.sampling == Program::Sampling::on) spans_.emplace();
}

void Drain::record(Interval part) {
  const std::scoped_lock lock(mutex_);
  translator_.part = part;
  pool_.control().from = part.begin;
  pool_.control().until = part.end;
}

void Drain::cut_short(const Gap& reason) {
  if (reason.since >= translator_.part.end) return;
  pool_.control().until = translator_.part.end = reason.since;
  settled_.gaps = {reason};
}

void Drain::abandon(const std::exception& failure, Nanos last_whole_batch) {
  const std::scoped_lock lock(mutex_);
  is_abandoned_ = true;
  translator_.give_up();
  sources_.clear();
  spans_.reset();
  const Error error = error_of(failure);
  cut_short(error.code == ErrorCode::out_of_memory
                ? Gap{Gap::Cause::memory_limit, last_whole_batch}
                : Gap{Gap::Cause::own_failure, last_whole_batch, error.message});
}

Interval Drain::part() {
  const std::scoped_lock lock(mutex_);
  return translator_.part;
}

/// Processes in different namespaces can have the same id. A later one gets an id that Linux never gives.
std::uint32_t Drain::id_of_process(const PoolReader::Cursor& cursor) {
  const auto [entry, is_new] = ids_.emplace(cursor.process, cursor.own_id);
  if (!is_new) return entry->second;
  entry->second += process_id_range * uses_of_id_[cursor.own_id]++;
  if (std::optional<ProcessInfo> info = describe_process(cursor.own_id, pool_path().native())) {
    info->id = entry->second;
    translator_.add_process(*info);
  }
  return entry->second;
}

PoolReader::Take Drain::taker_for(Source& source) {
  return [this, &source](const pool::Head& head, std::span<const std::uint64_t> body) {
    if (head.type == pool::Type::thread_start)
      source.system_id = static_cast<std::uint32_t>(BodyReader(body).take());
    if (spans_) note_span(source, head);
    translator_.add(source.thread, source.cursor.process, head, body);
    ++records_;
  };
}

/// A sample in a shorter call is known by its stack, and no thread can be started in one.
void Drain::note_span(const Source& source, const pool::Head& head) {
  constexpr Nanos shortest = 2 * microsecond;
  using enum pool::Type;
  const bool is_layers = head.type == digest || head.type == detour;
  if (((head.type < text && head.type != polling) || is_layers) && head.end - head.begin >= shortest)
    spans_->push_back({{source.cursor.own_id, source.system_id}, {head.begin, head.end}, is_layers});
}

/// Stopping at one time in all slots means that no use of an object is read before its making.
std::size_t Drain::drain(Nanos until) {
  for (const PoolReader::Cursor& cursor : pool_.take_new_slots()) {
    // A thread that begins after the part has only its calls counted, and its completions of earlier
    // commands.
    const bool is_late = drained_until_ >= translator_.part.end;
    sources_.push_back({cursor, is_late ? ThreadId{} : translator_.add_thread(id_of_process(cursor))});
  }
  drained_until_ = until;
  records_ = 0;
  for (Source& source : sources_) pool_.drain(source.cursor, until, taker_for(source));
  translator_.resolve();
  if (const std::size_t events = events_taken_ + translator_.events();
      events >= events_checked_ + events_between_checks) {
    events_checked_ = events;
    if (const auto limit = limit_reached(events, free_memory_bytes())) cut_short({*limit, until});
  }
  return records_;
}

/// A later crash replaces an earlier one, since the last is the likeliest to have ended the program.
void Drain::take_crash_note() {
  pool::CrashNote& note = pool_.control().crash;
  const std::int32_t signal = note.signal.exchange(0);
  if (signal == 0 || (note.time >= translator_.part.end && note.layer_work == LayerWork::none)) return;
  const auto id = ids_.find(note.process);
  settled_.crash = {signal, id != ids_.end() ? id->second : 0,
                    std::string(note.module.begin(), std::ranges::find(note.module, '\0')),
                    note.was_sent != 0, note.lacked_memory != 0};
  settled_.layer_work = note.layer_work;
  const auto source =
      std::ranges::find(sources_, note.slot - 1, [](const Source& one) { return one.cursor.slot; });
  settled_.crashed_thread = source != sources_.end() ? source->thread : ThreadId{};
}

void Drain::add_slot_state(Heartbeat& heartbeat, const Source& source) {
  const pool::Slot& slot = pool_.slot(source.cursor);
  heartbeat.own_time = bounded_sum(heartbeat.own_time, std::clamp<Nanos>(slot.own_time, 0, latest_time));
  const Nanos begin = slot.open_begin;
  if (begin <= 0 || begin > heartbeat.time) return;
  heartbeat.open_calls.push_back(translator_.open_call(source.thread, source.cursor.process,
                                                       slot.open_function, slot.open_queue, slot.open_stack,
                                                       {begin, heartbeat.time}));
}

/// Frees their slots, since a script that starts thousands of programs would otherwise run out of them.
void Drain::drop_ended_processes() {
  std::set<std::uint32_t> ended;
  for (const Source& source : sources_) ended.insert(source.cursor.process);
  std::erase_if(ended, [&](std::uint32_t process) { return pool_.is_attached(process).value_or(true); });
  if (!ended.empty()) drain(host_time());
  take_crash_note();
  if (!ended.empty() && !settled_.crash) settled_.layer_work = LayerWork::none;
  std::erase_if(sources_, [&](Source& source) {
    if (!ended.contains(source.cursor.process)) return false;
    pool_.drain_polling(source.cursor, taker_for(source));
    add_slot_state(settled_, source);
    if (!settled_.crash)
      settled_.layer_work = std::max(settled_.layer_work, pool_.slot(source.cursor).layer_work.load());
    pool_.free_slot(source.cursor);
    return true;
  });
  for (const std::uint32_t process : ended) {
    translator_.forget(process);
    ids_.erase(process);
  }
}

Heartbeat Drain::heartbeat_at(Nanos time) {
  Heartbeat heartbeat = settled_;
  heartbeat.time = time;
  for (const Source& source : sources_) add_slot_state(heartbeat, source);
  translator_.stacks().add_limits_to(heartbeat);
  heartbeat.lost_records = pool_.control().lost;
  for (const auto& [cause, first] :
       {std::pair(Gap::Cause::thread_limit, pool_.control().first_without_slot.load()),
        {Gap::Cause::lost_records, pool_.control().first_loss}}) {
    if (first != 0 && (settled_.gaps.empty() || first < time))
      heartbeat.gaps.push_back({cause, std::clamp<Nanos>(first, 0, time)});
  }
  if (!settled_.gaps.empty()) heartbeat.lost_records += translator_.calls_after_part();
  heartbeat.gaps.insert(heartbeat.gaps.end(), translator_.gaps().begin(), translator_.gaps().end());
  return heartbeat;
}

Batch Drain::take_batch(Nanos until, bool is_last) {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  settled_.time = std::min(until, translator_.part.end);
  if (!is_abandoned_) {
    drain(until);
    drop_ended_processes();
  }
  if (is_last) {
    for (Source& source : sources_) pool_.drain_polling(source.cursor, taker_for(source));
  }
  Heartbeat heartbeat = heartbeat_at(std::min(until, translator_.part.end));
  Batch batch = translator_.take_batch();
  events_taken_ += batch.events();
  batch.heartbeat = std::move(heartbeat);
  return batch;
}

bool Drain::has_seen_calls() {
  const std::scoped_lock lock(mutex_);
  return translator_.has_seen_calls();
}

std::vector<CallSpan> Drain::take_call_spans(Nanos until, bool is_last) {
  const std::scoped_lock lock(mutex_);
  if (!spans_ || failure_) return {};
  drain(until);
  for (const Source& source : sources_) {
    const pool::Slot& slot = pool_.slot(source.cursor);
    if (const Nanos begin = slot.open_begin; begin > 0 && begin <= until)
      spans_->push_back({{source.cursor.own_id, static_cast<std::uint32_t>(slot.thread)}, {begin, until}});
  }
  std::vector<CallSpan> spans = std::exchange(*spans_, {});
  if (is_last) spans_.reset();
  return spans;
}

StackId Drain::add_stack(std::span<const Location> locations) {
  const std::scoped_lock lock(mutex_);
  return translator_.add_stack(locations);
}

std::vector<SystemThread> Drain::threads_in_own_code() {
  constexpr std::size_t most = 16;
  const std::scoped_lock lock(mutex_);
  std::vector<SystemThread> threads;
  for (const Source& source : sources_) {
    const pool::Slot& slot = pool_.slot(source.cursor);
    if (slot.open_begin == 0 && slot.layer_work == LayerWork::none && threads.size() < most)
      threads.push_back({source.cursor.own_id, static_cast<std::uint32_t>(slot.thread)});
  }
  return threads;
}

std::set<std::uint32_t> Drain::process_ids() {
  const std::scoped_lock lock(mutex_);
  std::set<std::uint32_t> ids;
  for (const auto& [id, uses] : uses_of_id_) ids.insert(id);
  return ids;
}

}  // namespace cltare
