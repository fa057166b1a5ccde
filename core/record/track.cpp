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
  region_.device = device;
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
  records_.open_call->record.begin = is_muted_ ? region_.time : host_time();
}

Call Track::close(Nanos end, std::int32_t result) {
  const std::scoped_lock lock(mutex_);
  Named<Call> call = records_.open_call.value_or(Named<Call>{});
  records_.open_call.reset();
  call.record.result = result;
  if (is_muted_ && result == 0) return call.record;
  call.record.end = is_muted_ ? host_time() : end;
  records_.named_calls.push_back(call);
  return call.record;
}

void Track::add(const NotedCommand& command) {
  const std::scoped_lock lock(mutex_);
  records_.noted_commands.push_back(command);
}

void Track::add(Timings timings) {
  const std::scoped_lock lock(mutex_);
  timings.device = region_.device;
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

void Track::begin_region(std::uint32_t region, Phase phase) {
  this_thread = thread_;
  is_muted_ = phase == Phase::unprofiled || phase == Phase::probe;
  region_ = {
      .thread_cpu_time = thread_cpu_time(), .region = region, .device = region_.device, .phase = phase};
  const std::scoped_lock lock(mutex_);
  records_.marks.push_back(region_);
  records_.marks.back().time = region_.time = host_time();
}

Interval Track::end_region() {
  Mark end = region_;
  end.time = host_time();
  end.thread_cpu_time = thread_cpu_time();
  end.is_end = true;
  is_muted_ = false;
  const std::scoped_lock lock(mutex_);
  records_.marks.push_back(end);
  return {region_.time, end.time};
}

Track::Records Track::take() {
  // The taker allocates and touches the next buffer, so that the timed thread seldom has to.
  constexpr std::size_t room = 2048;
  Records taken;
  taken.named_calls.resize(room);
  taken.named_calls.clear();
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
