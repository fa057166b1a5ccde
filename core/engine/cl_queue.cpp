#include "core/engine/cl_queue.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/result_code.h"
#include "core/workload/arrays.h"

namespace cltare {
namespace {

using Sides = Grid::Sides;
constexpr Sides origin{};

NotedCommand command_on(const Buffer& buffer, CommandKind kind, cl_bool blocks = CL_FALSE,
                        bool moves_bytes = true) {
  const bool is_copy = kind == CommandKind::write || kind == CommandKind::read;
  return {{.bytes = moves_bytes ? buffer.bytes : 0,
           .kind = kind,
           .is_blocking = blocks != CL_FALSE,
           .is_pageable = is_copy && !buffer.has_pinned_host_memory},
          buffer.name};
}

}  // namespace

CommandQueue::CommandQueue(const Caller& caller, const Context& context, Profiling profiling,
                           bool is_host_timed, QueueRole role)
    : caller_(caller),
      queue_(
          context.make_queue(profiling == Profiling::on && !is_host_timed ? CL_QUEUE_PROFILING_ENABLE : 0)),
      profiling_(profiling),
      role_(role) {
  pending_.reserve(64);
}

void CommandQueue::begin_plan(bool is_host_timed, bool is_chained) {
  is_chained_ = is_chained;
  timestamp_check_.reset();
  tally_ = {};
  if (!is_host_timed) timestamp_check_.emplace(caller_.device().timer_resolution_ns);
}

CommandEvent CommandQueue::last() const {
  return {pending_.back().event.get(), pending_.back().command.record.id};
}

void CommandQueue::await(CommandEvent earlier) {
  awaited_events_.push_back(earlier.event);
  awaited_commands_.push_back(earlier.command);
}

template <class Function, class... Arguments>
void CommandQueue::enqueue(NotedCommand command, const char* name, Function function,
                           Arguments... arguments) {
  cl_event event = nullptr;
  cl_event* wanted_event = profiling_ == Profiling::on || is_chained_ ? &event : nullptr;
  const auto count = static_cast<cl_uint>(awaited_events_.size());
  const cl_event* awaited = count > 0 ? awaited_events_.data() : nullptr;
  const Call call = caller_.track().call(
      name, [&] { return function(queue_.get(), arguments..., count, awaited, wanted_event); },
      {role_, true});
  caller_.check(name, call.result);
  for (const CommandId earlier : awaited_commands_) {
    if (profiling_ == Profiling::on) caller_.track().add(Dependency{call.command, earlier});
  }
  awaited_events_.clear();
  awaited_commands_.clear();
  if (wanted_event == nullptr) return;
  command.record.id = call.command;
  command.record.queue = call.queue;
  pending_.push_back({command,
                      {event, {&caller_.track(), CLTARE_CL(clReleaseEvent)}},
                      {.enqueue = call.span(), .kind = command.record.kind, .in_order_queue = call.queue}});
  if (profiling_ == Profiling::on && !timestamp_check_) finish();
}

void CommandQueue::write(const Buffer& buffer, const std::byte* from, cl_bool blocks) {
  if (buffer.image) {
    enqueue(command_on(buffer, CommandKind::write, blocks), CLTARE_CL(clEnqueueWriteImage),
            buffer.handle.get(), blocks, origin.data(), buffer.image->region.data(), 0U, 0U, from);
    return;
  }
  enqueue(command_on(buffer, CommandKind::write, blocks), CLTARE_CL(clEnqueueWriteBuffer),
          buffer.handle.get(), blocks, 0U, buffer.bytes, from);
}

void CommandQueue::read(const Buffer& buffer, std::byte* to, cl_bool blocks) {
  if (buffer.image) {
    enqueue(command_on(buffer, CommandKind::read, blocks), CLTARE_CL(clEnqueueReadImage), buffer.handle.get(),
            blocks, origin.data(), buffer.image->region.data(), 0U, 0U, to);
    return;
  }
  enqueue(command_on(buffer, CommandKind::read, blocks), CLTARE_CL(clEnqueueReadBuffer), buffer.handle.get(),
          blocks, 0U, buffer.bytes, to);
}

void CommandQueue::read_part(const Buffer& buffer, std::size_t offset, std::span<std::byte> to) {
  if (to.size() == buffer.bytes) {
    read(buffer, to.data(), CL_TRUE);
    return;
  }
  NotedCommand command = command_on(buffer, CommandKind::read, CL_TRUE);
  command.record.bytes = to.size();
  enqueue(command, CLTARE_CL(clEnqueueReadBuffer), buffer.handle.get(), CL_TRUE, offset, to.size(),
          to.data());
}

void CommandQueue::write_lines(const Buffer& buffer, const std::byte* from, std::size_t lines,
                               std::size_t pitch) {
  if (lines == 1) {
    write(buffer, from, CL_FALSE);
    return;
  }
  const Sides region{buffer.bytes / lines, lines, 1};
  enqueue(command_on(buffer, CommandKind::write), CLTARE_CL(clEnqueueWriteBufferRect), buffer.handle.get(),
          CL_FALSE, origin.data(), origin.data(), region.data(), 0U, 0U, pitch, 0U, from);
}

void CommandQueue::read_lines(const Buffer& buffer, std::byte* to, std::size_t lines, std::size_t pitch) {
  if (lines == 1) {
    read(buffer, to, CL_FALSE);
    return;
  }
  const Sides region{buffer.bytes / lines, lines, 1};
  enqueue(command_on(buffer, CommandKind::read), CLTARE_CL(clEnqueueReadBufferRect), buffer.handle.get(),
          CL_FALSE, origin.data(), origin.data(), region.data(), 0U, 0U, pitch, 0U, to);
}

void CommandQueue::poison(const Buffer& buffer, CommandKind kind) {
  static constexpr std::array pattern{poison_byte, poison_byte, poison_byte, poison_byte};
  enqueue(command_on(buffer, kind), CLTARE_CL(clEnqueueFillBuffer), buffer.handle.get(), pattern.data(),
          buffer.bytes % pattern.size() == 0 ? pattern.size() : 1, 0U, buffer.bytes);
}

std::span<std::byte> CommandQueue::map(const Buffer& buffer, CommandKind kind, cl_map_flags flags,
                                       cl_bool blocks) {
  void* memory = nullptr;
  const auto map_buffer = [&](auto... arguments) {
    cl_int result = CL_SUCCESS;
    memory = clEnqueueMapBuffer(arguments..., &result);
    return result;
  };
  enqueue(command_on(buffer, kind, blocks, flags != CL_MAP_WRITE_INVALIDATE_REGION), "clEnqueueMapBuffer",
          map_buffer, buffer.handle.get(), blocks, flags, 0U, buffer.bytes);
  return {static_cast<std::byte*>(memory), buffer.bytes};
}

void CommandQueue::unmap(const Buffer& buffer, CommandKind kind, cl_map_flags flags, std::byte* memory) {
  enqueue(command_on(buffer, kind, CL_FALSE, flags != CL_MAP_READ), CLTARE_CL(clEnqueueUnmapMemObject),
          buffer.handle.get(), memory);
}

void CommandQueue::launch(const LoadedKernel& kernel, const Grid& grid, const Sides& offset) {
  const auto sides = static_cast<cl_uint>(grid.dimensions());
  enqueue({{.kind = CommandKind::kernel}, kernel.name.c_str(), grid}, CLTARE_CL(clEnqueueNDRangeKernel),
          kernel.handle.get(), sides, offset == origin ? nullptr : offset.data(), grid.global.data(),
          grid.local[0] == 0 ? nullptr : grid.local.data());
}

void CommandQueue::flush() {
  caller_.check("clFlush",
                caller_.track().call("clFlush", [&] { return clFlush(queue_.get()); }, {role_}).result);
}

void CommandQueue::finish() {
  const auto wait = [&] { return clFinish(queue_.get()); };
  const Call call = caller_.track().call("clFinish", wait, {role_});
  caller_.check("clFinish", call.result);
  for (auto one = pending_.rbegin(); one != pending_.rend() && one->seen.ended_by == 0; ++one)
    one->seen.ended_by = call.end;
}

void CommandQueue::collect() {
  for (auto& [command, event, seen] : pending_) {
    if (profiling_ == Profiling::off) {
      clReleaseEvent(event.release());  // Unrecorded, like the call that made it.
      continue;
    }
    if (seen.ended_by == 0) break;  // A failure came before its wait.
    // clFinish can succeed though a command failed.
    cl_int status = CL_COMPLETE;
    caller_.call(CLTARE_CL(clGetEventInfo), event.get(), cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS},
                 sizeof status, &status, nullptr);
    if (status < 0) {
      throw Failure({ErrorCode::driver_error,
                     fmt::format("The {} '{}' failed on {} with {}.", word(command.record.kind), command.name,
                                 label(caller_.device()), describe_result(status)),
                     caller_.device().id, "clFinish"});
    }
    if (timestamp_check_) {
      command.record.timestamps = seen.timestamps = caller_.read_timestamps(event.get());
      timestamp_check_->take(seen, tally_);
    }
    command.record.ended_by = seen.ended_by;
    caller_.track().add(command);
    caller_.release(event);
  }
  pending_.clear();
  caller_.judge_timer(tally_);
}

}  // namespace cltare
