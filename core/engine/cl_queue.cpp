#include "core/engine/cl_queue.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/engine/arrays.h"
#include "core/model/result_code.h"
#include "core/record/event_stamps.h"

namespace cltare {
namespace {

using Sides = Grid::Sides;
constexpr Sides origin{};

NotedCommand command_on(const Buffer& buffer, CommandKind kind, bool moves_bytes = true) {
  return {{.bytes = moves_bytes ? buffer.bytes : 0, .kind = kind}, buffer.name};
}

}  // namespace

CommandQueue::CommandQueue(const Caller& caller, const Context& context, Profiling profiling, QueueRole role)
    : caller_(caller),
      queue_(context.make_queue(profiling == Profiling::on ? CL_QUEUE_PROFILING_ENABLE : 0)),
      profiling_(profiling),
      role_(role) {
  pending_.reserve(64);
}

void CommandQueue::begin_plan(bool is_host_timed, bool is_chained) {
  is_chained_ = is_chained;
  stamp_check_.reset();
  if (!is_host_timed) stamp_check_.emplace(caller_.device().timer_resolution_ns);
}

Link CommandQueue::last() const {
  return {pending_.back().event.get(), pending_.back().command.record.id};
}

void CommandQueue::await(Link link) {
  awaited_events_.push_back(link.event);
  awaited_commands_.push_back(link.command);
}

template <class Function>
void CommandQueue::enqueue(const char* name, NotedCommand command, Function function) {
  cl_event event = nullptr;
  cl_event* place = profiling_ == Profiling::on || is_chained_ ? &event : nullptr;
  const auto count = static_cast<cl_uint>(awaited_events_.size());
  const cl_event* awaited = count > 0 ? awaited_events_.data() : nullptr;
  const Call call =
      caller_.track().call(name, [&] { return function(count, awaited, place); }, {role_, true});
  caller_.check(name, call.result);
  for (const CommandId earlier : awaited_commands_) {
    if (profiling_ == Profiling::on) caller_.track().add(Dependency{call.command, earlier});
  }
  awaited_events_.clear();
  awaited_commands_.clear();
  if (place == nullptr) return;
  command.record.id = call.command;
  command.record.queue = call.queue;
  pending_.push_back({command,
                      {event, {&caller_.track(), CLTARE_CL(clReleaseEvent)}},
                      {.enqueue = call.span(), .is_kernel = command.record.kind == CommandKind::kernel}});
  if (profiling_ == Profiling::on && !stamp_check_) finish();
}

void CommandQueue::write(const Buffer& buffer, const std::byte* from, cl_bool blocks) {
  enqueue("clEnqueueWriteBuffer", command_on(buffer, CommandKind::write), [&](auto... events) {
    return clEnqueueWriteBuffer(queue_.get(), buffer.handle.get(), blocks, 0, buffer.bytes, from, events...);
  });
}

void CommandQueue::read(const Buffer& buffer, std::byte* to, cl_bool blocks) {
  enqueue("clEnqueueReadBuffer", command_on(buffer, CommandKind::read), [&](auto... events) {
    return clEnqueueReadBuffer(queue_.get(), buffer.handle.get(), blocks, 0, buffer.bytes, to, events...);
  });
}

void CommandQueue::write_lines(const Buffer& buffer, const std::byte* from, std::size_t lines,
                               std::size_t pitch) {
  if (lines == 1) {
    write(buffer, from, CL_FALSE);
    return;
  }
  const Sides region{buffer.bytes / lines, lines, 1};
  enqueue("clEnqueueWriteBufferRect", command_on(buffer, CommandKind::write), [&](auto... events) {
    return clEnqueueWriteBufferRect(queue_.get(), buffer.handle.get(), CL_FALSE, origin.data(), origin.data(),
                                    region.data(), 0, 0, pitch, 0, from, events...);
  });
}

void CommandQueue::read_lines(const Buffer& buffer, std::byte* to, std::size_t lines, std::size_t pitch) {
  if (lines == 1) {
    read(buffer, to, CL_FALSE);
    return;
  }
  const Sides region{buffer.bytes / lines, lines, 1};
  enqueue("clEnqueueReadBufferRect", command_on(buffer, CommandKind::read), [&](auto... events) {
    return clEnqueueReadBufferRect(queue_.get(), buffer.handle.get(), CL_FALSE, origin.data(), origin.data(),
                                   region.data(), 0, 0, pitch, 0, to, events...);
  });
}

void CommandQueue::poison(const Buffer& buffer, CommandKind kind) {
  static constexpr std::array pattern{poison_byte, poison_byte, poison_byte, poison_byte};
  enqueue("clEnqueueFillBuffer", command_on(buffer, kind), [&](auto... events) {
    return clEnqueueFillBuffer(queue_.get(), buffer.handle.get(), pattern.data(), pattern.size(), 0,
                               buffer.bytes, events...);
  });
}

std::span<std::byte> CommandQueue::map(const Buffer& buffer, CommandKind kind, cl_map_flags flags,
                                       cl_bool blocks) {
  void* memory = nullptr;
  enqueue("clEnqueueMapBuffer", command_on(buffer, kind, flags != CL_MAP_WRITE_INVALIDATE_REGION),
          [&](auto... events) {
            cl_int result = CL_SUCCESS;
            memory = clEnqueueMapBuffer(queue_.get(), buffer.handle.get(), blocks, flags, 0, buffer.bytes,
                                        events..., &result);
            return result;
          });
  return {static_cast<std::byte*>(memory), buffer.bytes};
}

void CommandQueue::unmap(const Buffer& buffer, CommandKind kind, cl_map_flags flags, std::byte* memory) {
  enqueue("clEnqueueUnmapMemObject", command_on(buffer, kind, flags != CL_MAP_READ), [&](auto... events) {
    return clEnqueueUnmapMemObject(queue_.get(), buffer.handle.get(), memory, events...);
  });
}

void CommandQueue::launch(const LoadedKernel& kernel, const Grid& grid) {
  const auto sides = static_cast<cl_uint>(std::ranges::find(grid.global, 0) - grid.global.begin());
  enqueue("clEnqueueNDRangeKernel", {{.kind = CommandKind::kernel}, kernel.name.c_str(), grid},
          [&](auto... events) {
            return clEnqueueNDRangeKernel(queue_.get(), kernel.handle.get(), sides, nullptr,
                                          grid.global.data(),
                                          grid.local[0] == 0 ? nullptr : grid.local.data(), events...);
          });
}

void CommandQueue::flush() {
  caller_.check("clFlush",
                caller_.track().call("clFlush", [&] { return clFlush(queue_.get()); }, {role_}).result);
}

void CommandQueue::finish() {
  const auto wait = [&] { return clFinish(queue_.get()); };
  const Call call = caller_.track().call("clFinish", wait, {role_});
  caller_.check("clFinish", call.result);
  for (auto one = pending_.rbegin(); one != pending_.rend() && one->seen.done_by == 0; ++one)
    one->seen.done_by = call.end;
}

void CommandQueue::collect() {
  for (auto& [command, event, seen] : pending_) {
    if (profiling_ == Profiling::off) {
      clReleaseEvent(event.release());  // Unrecorded, like the call that made it.
      continue;
    }
    if (seen.done_by == 0) break;  // A failure came before its wait.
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
    if (stamp_check_) {
      command.record.stamps = seen.stamps = read_stamps(caller_.track(), event.get());
      caller_.check_stamps(*stamp_check_, seen);
    }
    caller_.track().add(command);
    caller_.release(event);
  }
  pending_.clear();
}

}  // namespace cltare
