#include "tests/support/program_maker.h"

#include <algorithm>

namespace cltare {
namespace {

const char* function_for(CommandKind kind) {
  switch (kind) {
    case CommandKind::kernel: return "clEnqueueNDRangeKernel";
    case CommandKind::write: return "clEnqueueWriteBuffer";
    case CommandKind::read: return "clEnqueueReadBuffer";
    case CommandKind::map: return "clEnqueueMapBuffer";
    case CommandKind::unmap: return "clEnqueueUnmapMemObject";
    case CommandKind::marker: return "clEnqueueMarkerWithWaitList";
    case CommandKind::barrier: return "clEnqueueBarrierWithWaitList";
    default: return "clEnqueueCopyBuffer";
  }
}

/// Adds it to the table, unless that has it.
template <class Id, class Record>
Id id_in(std::vector<Record>& table, const Record& record) {
  const auto index = std::ranges::find(table, record) - table.begin();
  if (index == std::ssize(table)) table.push_back(record);
  return static_cast<Id>(index + 1);
}

}  // namespace

Access in_buffer(std::uint32_t buffer, Access::Use use, ByteRange range) {
  return {range, MemoryId{buffer}, 0, use};
}

Access on_host(std::uint64_t address, std::uint64_t bytes, Access::Use use) {
  return {{address, address + bytes}, MemoryId{99}, 0, use, Access::Side::host};
}

std::vector<Access> between(CommandKind kind, std::uint32_t buffer, ByteRange range, std::uint64_t address) {
  using enum Access::Use;
  const bool uploads = kind == CommandKind::write;
  return {in_buffer(buffer, uploads ? overwrites : reads, range),
          on_host(address, range.length(), uploads ? reads : overwrites)};
}

ProgramMaker::ProgramMaker(const std::vector<DeviceInfo>& devices) {
  batch_.run = {Program{.arguments = {"made-up"}, .stacks = Program::Stacks::off, .knows_memory = true},
                Start::cold, "test"};
  batch_.devices = devices;
  batch_.marks.push_back({.time = start, .phase = Phase::program});
  thread_ = add_thread();
  for (DeviceIndex device = 0; device < devices.size(); ++device) add_queue(device);
}

ThreadId ProgramMaker::add_thread(std::uint32_t process) {
  const auto id = static_cast<ThreadId>(batch_.threads.size() + 1);
  batch_.threads.push_back({id, process});
  batch_.thread_starts.push_back({start, id, static_cast<std::uint32_t>(id)});
  times_[id] = start;
  return id;
}

QueueId ProgramMaker::add_queue(DeviceIndex device, bool is_out_of_order) {
  const auto id = static_cast<QueueId>(batch_.queues.size() + 1);
  batch_.queues.push_back({id, device, is_out_of_order});
  return id;
}

void ProgramMaker::switch_to_earliest() {
  thread_ = std::ranges::min_element(times_, {}, [](const auto& entry) { return entry.second; })->first;
}

NameId ProgramMaker::name(const std::string& text) {
  return id_in<NameId>(batch_.names, text);
}

void ProgramMaker::call_from(const std::vector<Frame>& frames) {
  std::get<Program>(batch_.run->subject).stacks = Program::Stacks::on;
  stack_ = {};
  for (const Frame& frame : frames) {
    const auto location = id_in<LocationId>(batch_.locations, Location{.module = "app", .frames = {frame}});
    stack_ = id_in<StackId>(batch_.stacks, Stack{location, stack_});
  }
}

void ProgramMaker::call_from_lines(const std::vector<std::uint32_t>& lines) {
  std::vector<Frame> frames(lines.size());
  std::ranges::transform(lines, frames.begin(), [](std::uint32_t line) { return Frame{"f", "app.c", line}; });
  call_from(frames);
}

void ProgramMaker::sleep(Nanos length) {
  pause(length);
  asleep_ += length;
}

Call& ProgramMaker::call(const std::string& function, Nanos length, QueueId queue) {
  pause(length);
  Call& made = batch_.calls.emplace_back(Call{now() - length, now(), thread_, name(function), queue});
  made.stack = has_call_site(function_info(function).id) ? stack_ : StackId{};
  made.asleep_us = static_cast<std::uint32_t>(std::exchange(asleep_, 0) / microsecond);
  return made;
}

void ProgramMaker::allocate(std::uint64_t bytes, Nanos length) {
  batch_.allocations.push_back({bytes});
  call("clCreateBuffer", length).detail = static_cast<DetailId>(batch_.allocations.size());
}

void ProgramMaker::build(std::uint64_t digest, Nanos length) {
  batch_.builds.push_back({digest});
  call("clBuildProgram", length).detail = static_cast<DetailId>(batch_.builds.size());
}

Nanos ProgramMaker::await(CommandId waiter, const std::vector<CommandId>& events) {
  Nanos end = 0;
  for (const CommandId event : events) {
    batch_.dependencies.push_back({waiter, event});
    end = std::max(end, ran(event).end);
  }
  return end;
}

CommandId ProgramMaker::enqueue(const Work& work, QueueId queue) {
  const CommandId id{++ids_};
  QueueState& state = queues_[queue];
  const bool is_fence = work.kind == CommandKind::marker || work.kind == CommandKind::barrier;
  const bool follows_all =
      !batch_.queues[static_cast<std::size_t>(queue) - 1].is_out_of_order || (is_fence && work.after.empty());
  const Nanos queued = now();
  const Nanos submit = queued + (work.is_blocking ? 0 : work.call) + work.held_for;
  const Nanos begin =
      std::max({submit, await(id, work.after), follows_all ? state.all_end : state.barrier_end}) +
      work.latency;
  const Nanos end = begin + work.length;
  ran_[id] = {begin, end};
  state.all_end = std::max(state.all_end, end);
  if (work.kind == CommandKind::barrier) state.barrier_end = end;

  const Nanos returns = (work.is_blocking ? end : queued) + work.call;
  Call& made = call(function_for(work.kind), returns - queued, queue);
  made.command = id;
  if (work.variant) made.detail = id_in<DetailId>(batch_.variants, *work.variant);
  std::vector<Access> accesses = work.accesses;
  if (accesses.empty() && work.kind == CommandKind::write)
    accesses = between(work.kind, 2, {0, work.bytes}, 1L << 40);
  if (accesses.empty() && work.kind == CommandKind::read)
    accesses = between(work.kind, 1, {0, work.bytes}, 1L << 41);
  if (accesses.empty() && !is_fence) accesses = {in_buffer(1)};
  if (!accesses.empty()) accesses.back().is_last = true;
  const auto list = lists_.try_emplace(accesses, static_cast<AccessId>(batch_.accesses.size() + 1));
  if (list.second) batch_.accesses.insert(batch_.accesses.end(), accesses.begin(), accesses.end());
  batch_.commands.push_back(
      {.bytes = work.bytes,
       .id = id,
       .queue = queue,
       .name = work.kind == CommandKind::kernel ? name(work.name) : NameId{},
       .work_size = work.size.global.empty() ? WorkSizeId{} : id_in<WorkSizeId>(batch_.work_sizes, work.size),
       .kind = work.kind,
       .is_blocking = work.is_blocking,
       .gives_event = work.gives_event,
       .is_pageable = work.is_pageable,
       .has_new_values = work.has_new_values,
       .new_memory_mib = work.new_memory_mib,
       .accesses = accesses.empty() ? AccessId{} : list.first->second});
  // Near Unix time, as on NVIDIA, which is too large for a double. QUEUED at the call's begin, and an end
  // that is seen at once, pin the clock's offset exactly.
  const auto on_device = [&](Nanos time) {
    return static_cast<std::uint64_t>(time) + 1'800'000'000'000'000'001 +
           77 * second * static_cast<Nanos>(queue);
  };
  const Timestamps timestamps{on_device(queued), on_device(submit), on_device(begin), on_device(end)};
  batch_.completions.push_back({id, work.status, end, work.has_timestamps ? timestamps : Timestamps{}});
  return id;
}

void ProgramMaker::finish(Nanos lag, QueueId queue) {
  call("clFinish", std::max<Nanos>(queues_[queue].all_end - now(), 0) + lag, queue);
}

void ProgramMaker::wait_for(const std::vector<CommandId>& events, Nanos lag) {
  const CommandId id{++ids_};
  const auto first = std::ranges::find(batch_.commands, events.front(), &Command::id);
  const QueueId queue = first != batch_.commands.end() ? first->queue : QueueId{};
  call("clWaitForEvents", std::max<Nanos>(await(id, events) - now(), 0) + lag, queue).command = id;
}

CommandId ProgramMaker::user_event(Nanos time) {
  call("clCreateUserEvent");
  ran_[CommandId{++ids_}] = {time, time};
  return CommandId{ids_};
}

void ProgramMaker::signal(CommandId event) {
  pause(ran(event).end - now());
  call("clSetUserEventStatus").command = event;
}

void ProgramMaker::add_digest(std::uint64_t value, Digest::Source source) {
  const Command& last = batch_.commands.back();
  batch_.digests.push_back({value, last.bytes, now(), now(), thread_, stack_, 1, last.id, {}, source});
}

void ProgramMaker::block(Nanos length, Sample::State state) {
  const auto thread = static_cast<std::uint32_t>(thread_);
  batch_.samples.push_back({now() + length / 2, 0, batch_.threads[thread - 1].process, thread, {}, state});
  sleep(length);
}

void ProgramMaker::spend(Nanos length, Sample::State state, bool is_helpers) {
  std::get<Program>(batch_.run->subject).sampling = Program::Sampling::on;
  const auto thread = static_cast<std::uint32_t>(thread_);
  const Sample whole{now() + length, length, batch_.threads[thread - 1].process, thread, stack_, state};
  if (!whole.is_on_core() || is_helpers)
    batch_.samples.push_back({whole.time, length, whole.process, thread, is_helpers ? StackId{} : stack_,
                              is_helpers ? Sample::State::lock : state});
  // Ticks come at a steady rate, wherever the code begins.
  for (Nanos tick = (now() / sampling_period + 1) * sampling_period; whole.is_on_core() && tick <= whole.time;
       tick += sampling_period)
    batch_.samples.push_back(
        {tick, sampling_period, whole.process, is_helpers ? 999 : thread, stack_, state});
  whole.is_on_core() && !is_helpers ? pause(length) : sleep(length);
}

void ProgramMaker::begin_region(Phase phase) {
  const Mark open = batch_.marks.back();
  batch_.marks.push_back({now(), 0, open.region, no_device, open.phase, true});
  batch_.marks.push_back({now(), 0, open.region + 1, no_device, phase});
}

Batch ProgramMaker::whole() const {
  Batch all = batch_;
  Mark end = all.marks.back();
  end.is_end = true;
  for (const auto& [thread, time] : times_) end.time = std::max(end.time, time);
  for (const auto& [command, span] : ran_) end.time = std::max(end.time, span.end);
  all.marks.push_back(end);
  all.outcome = Outcome{.exit_status = 0};
  return all;
}

}  // namespace cltare
