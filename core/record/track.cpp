#include "core/record/track.h"

#include <atomic>

namespace cltare {
namespace {

std::atomic<std::uint32_t> commands_so_far = 0;
thread_local ThreadId this_thread{};

}  // namespace

void Track::assign(ThreadId thread, QueueId queue, DeviceIndex device) {
  thread_ = thread;
  queue_ = queue;
  step_.device = device;
  take();  // Makes room.
}

void Track::open(const char* name, QueueUse use) {
  const Call call{.thread = thread_,
                  .queue = use.queue ? QueueId{static_cast<std::uint32_t>(queue_) +
                                               static_cast<std::uint32_t>(*use.queue)}
                                     : QueueId{},
                  .command = use.enqueues ? CommandId{++commands_so_far} : CommandId{}};
  const std::scoped_lock lock(mutex_);
  records_.open_call = {call, name};
  records_.open_call->record.begin = is_muted_ ? step_.time : host_time();
}

Call Track::close(Nanos end, std::int32_t result) {
  const std::scoped_lock lock(mutex_);
  Named<Call> call = records_.open_call.value_or(Named<Call>{});
  records_.open_call.reset();
  call.record.result = result;
  if (is_muted_ && result == 0) return call.record;
  call.record.end = is_muted_ ? host_time() : end;
  records_.calls.push_back(call);
  return call.record;
}

void Track::add(const NotedCommand& command) {
  const std::scoped_lock lock(mutex_);
  records_.commands.push_back(command);
}

void Track::add(Timings timings) {
  const std::scoped_lock lock(mutex_);
  records_.timings.push_back(std::move(timings));
}

void Track::add(Dependency dependency) {
  const std::scoped_lock lock(mutex_);
  records_.dependencies.push_back(dependency);
}

void Track::add(SplitChoice choice) {
  const std::scoped_lock lock(mutex_);
  records_.split_choice = std::move(choice);
}

void Track::begin_step(std::uint32_t step, Phase phase) {
  this_thread = thread_;
  is_muted_ = phase == Phase::unprofiled;
  step_ = {.thread_cpu_time = thread_cpu_time(), .step = step, .device = step_.device, .phase = phase};
  const std::scoped_lock lock(mutex_);
  records_.marks.push_back(step_);
  records_.marks.back().time = step_.time = host_time();
}

Interval Track::end_step() {
  Mark end = step_;
  end.time = host_time();
  end.thread_cpu_time = thread_cpu_time();
  end.is_end = true;
  is_muted_ = false;
  const std::scoped_lock lock(mutex_);
  records_.marks.push_back(end);
  return {step_.time, end.time};
}

Track::Records Track::take() {
  // The taker allocates and touches the next buffer, so that the timed thread seldom has to.
  constexpr std::size_t room = 2048;
  Records taken;
  taken.calls.resize(room);
  taken.calls.clear();
  taken.marks.reserve(room / 8);
  const std::scoped_lock lock(mutex_);
  std::swap(taken, records_);
  records_.open_call = taken.open_call;
  return taken;
}

ThreadId Track::current_thread() {
  return this_thread;
}

}  // namespace cltare
