#include "core/analysis/graph/host_threads.h"

#include <map>

namespace cltare {
namespace {

using State = Sample::State;

/// Finds the thread of the recording that a sample is of.
class SampleOwners {
 public:
  explicit SampleOwners(const Recording& recording) {
    for (const ThreadStart& start : recording.thread_starts) {
      if (const Thread* thread = recording.thread(start.thread))
        starts_[{system_id_of(thread->process), start.system_id}][start.time] = start.thread;
    }
  }

  /// None for a helper's. After an exec, one thread of the system is a further one of the recording.
  [[nodiscard]] ThreadId of(const Sample& sample) const {
    const auto starts = starts_.find({sample.process, sample.thread});
    if (starts == starts_.end()) return {};
    const auto next = starts->second.upper_bound(sample.time);
    const bool is_before =
        next == starts->second.begin() || (sample.state == State::loading && next != starts->second.end());
    return (is_before ? next : std::prev(next))->second;
  }

 private:
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::map<Nanos, ThreadId>> starts_;
};

class Helpers {
 public:
  explicit Helpers(std::span<const Sample* const> samples) : samples_(samples), room_(16 * samples.size()) {}

  /// Gives how much of the wait they explain.
  Nanos explain(Interval wait, std::vector<SampledTime>& times) {
    const auto after = [&](Nanos time) {
      return std::ranges::upper_bound(samples_, time, {}, &Sample::time);
    };
    const std::span within(after(wait.begin), after(std::max(wait.begin, wait.end)));
    // Each of many waiting threads would get a copy of them all.
    if (within.empty() || within.size() > room_) return 0;
    room_ -= within.size();
    Nanos all = 0;
    for (const Sample* one : within) all = bounded_sum(all, one->length);
    const Nanos active = overlap(wait, {within.front()->span().begin, within.back()->time}).length();
    const double scale = std::min(1.0, fraction(active, all));
    for (const Sample* one : within) {
      const auto length = static_cast<Nanos>(scale * static_cast<double>(one->length));
      times.push_back({{one->time - length, one->time}, one, true});
    }
    return std::min(all, active);
  }

 private:
  std::span<const Sample* const> samples_;
  std::size_t room_;
};

void add_calls(HostThreads& threads, const Recording& recording, const CallIndex& calls) {
  std::map<std::uint32_t, std::uint32_t> positions;
  for (const Call& call : calls.all()) {
    HostThread& thread = threads.by_slot[recording.thread_slot(call.thread)];
    if (std::exchange(thread.last_call, &call) == nullptr) {
      const auto [entry, is_new] = positions.emplace(recording.process_of(call), positions.size());
      if (is_new) threads.processes.push_back(entry->first);
      thread.process = entry->second;
      thread.life.begin = call.begin;
    }
    if (thread.life.end > 0 || has_call_site(recording.function(call).id))
      thread.life.end = std::max(thread.life.end, call.end);
  }
  // A program that only asks about devices has own code too.
  if (calls.all().empty() ||
      std::ranges::any_of(threads.by_slot, [](const HostThread& one) { return one.life.end > 0; }))
    return;
  HostThread& first = threads.by_slot[recording.thread_slot(calls.all().front().thread)];
  first.life.end = first.last_call->end;
}

void add_samples(HostThreads& threads, const Recording& recording) {
  const SampleOwners owners(recording);
  for (const Sample& sample : recording.samples) {
    const ThreadId id = owners.of(sample);
    HostThread& thread = threads.by_slot[recording.thread_slot(id)];
    const bool is_helpers = id == ThreadId{} || thread.life.end == 0;
    if (!is_helpers) thread.life = hull(thread.life, sample.span());
    if (!sample.is_own_code()) {
      threads.interludes.push_back({{sample.span(), Category::startup, sample.state == State::ending}, id});
    } else if (!is_helpers) {
      thread.times.push_back({sample.span(), &sample});
    } else if (sample.is_on_core()) {
      threads.of_helpers.push_back(&sample);
    }
  }
  std::ranges::stable_sort(threads.of_helpers, {}, &Sample::time);
}

Nanos end_of(const SampledTime& time) {
  return time.span.end;
}

/// `known` is its life as far as it has records.
void add_helpers(HostThread& thread, Interval known, Helpers& helpers) {
  std::vector<SampledTime> times;
  helpers.explain({thread.life.begin, known.begin}, times);
  for (SampledTime own : thread.times) {
    const State state = own.sample->state;
    if (state == State::blocked || state == State::lock || state == State::input)
      own.span.begin += helpers.explain(own.span, times);
    times.push_back(own);
  }
  helpers.explain({known.end, thread.life.end}, times);
  std::ranges::stable_sort(times, {}, end_of);
  thread.times = std::move(times);
}

}  // namespace

std::span<const SampledTime> HostThread::times_within(Interval pause) const {
  const auto after = [&](Nanos time) { return std::ranges::upper_bound(times, time, {}, end_of); };
  return {after(pause.begin), after(std::max(pause.begin, pause.end))};
}

HostThreads find_host_threads(const Recording& recording, const CallIndex& calls) {
  HostThreads threads{std::vector<HostThread>(recording.threads.size() + 1)};
  if (recording.program() == nullptr) return threads;
  add_calls(threads, recording, calls);
  add_samples(threads, recording);
  Helpers helpers(threads.of_helpers);
  for (const Detour& one : all_detours(recording))
    threads.interludes.push_back({{{one.begin, one.end}, Category::host, true}, one.thread});
  std::ranges::sort(threads.interludes, {}, [](const Interlude& one) { return one.activity.span.begin; });
  for (const Interlude& one : threads.interludes)
    threads.by_slot[recording.thread_slot(one.thread)].interludes.push_back(one);
  const auto first = std::ranges::min_element(threads.by_slot, {}, [](const HostThread& one) {
    return one.life.end > 0 ? one.life.begin : latest_time;
  });
  const auto last =
      std::ranges::max_element(threads.by_slot, {}, [](const HostThread& one) { return one.life.end; });
  for (HostThread& thread : threads.by_slot) {
    const Interval known = thread.life;
    if (known.end == 0) continue;
    thread.life = {&thread == &*first ? 0 : known.begin, &thread == &*last ? latest_time : known.end};
    add_helpers(thread, known, helpers);
  }
  return threads;
}

std::vector<Detour> all_detours(const Recording& recording) {
  std::vector<Detour> all = recording.detours;
  for (const Digest& digest : recording.digests) {
    if (digest.begin < digest.end) all.push_back({digest.begin, digest.end, digest.thread});
  }
  std::ranges::sort(all, {}, &Detour::end);
  return all;
}

}  // namespace cltare
