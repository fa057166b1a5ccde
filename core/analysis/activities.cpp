#include "core/analysis/activities.h"

#include <algorithm>
#include <utility>

namespace cltare {
namespace {

/// Walks a log's calls in order, keeping track of what is in the queue.
class CallClassifier {
 public:
  CallClassifier(const Trace& trace, const DeviceLog& log) : trace_(trace), log_(log) {}

  std::vector<CallPart> classify() && {
    auto command = log_.commands.begin();
    for (const Call& call : log_.calls) {
      cutter_.begin_call(call);
      const Category category = category_by_name(trace_.name(call.name));
      const bool is_placed = command != log_.commands.end() && (*command).record->id == call.command;
      if (is_wait(trace_, call)) {
        add_wait();
      } else if (call.command == CommandId{} || category == Category::compute) {
        cutter_.add_rest(category);
      } else if (is_placed) {
        add_enqueue(*command);
      } else {
        // Some drivers run a command inside this call, and without stamps there is no telling.
        cutter_.add_rest(call.result == 0 ? Category::wait : Category::launch);
        has_unplaced_ = true;
      }
      if (is_placed) ++command;
    }
    return std::move(cutter_).parts();
  }

 private:
  void add_wait() {
    cutter_.add_wait(std::exchange(has_unplaced_, false) ? std::nullopt : std::optional(queue_end_));
  }

  void add_enqueue(const PlacedCommand& command) {
    queue_end_ = std::max(queue_end_, command.at.end);
    if (command.record->kind == CommandKind::kernel) {
      kernel_end_ = command.at.end;
      cutter_.add_launch(command);
      return;
    }
    // The driver's staging is part of a transfer, but waiting for the kernel before it is not.
    if (kernel_end_ <= cutter_.end()) {
      cutter_.add_blocked(kernel_end_, Category::launch);
      // With cores fought over, a call outlasts its command because its thread waits for one.
      cutter_.add_until(log_.competes_for_cores ? command.at.end : cutter_.end(),
                        category_of(command.record->kind));
      cutter_.add_rest(Category::sync);
    }
    cutter_.add_rest(Category::launch);
  }

  const Trace& trace_;
  const DeviceLog& log_;
  CallCutter cutter_;
  Nanos queue_end_ = 0;
  Nanos kernel_end_ = 0;
  bool has_unplaced_ = false;
};

}  // namespace

Category category_by_name(std::string_view name) {
  using enum Category;
  constexpr auto by_prefix = std::to_array<std::pair<std::string_view, Category>>({
      {"cblas_", compute},
      {"host_", compute},
      {"clSetKernelArg", launch},
      {"clSetKernelExecInfo", launch},
      {"clEnqueue", launch},
      {"clFlush", launch},
      {"clCreateProgram", compile},
      {"clBuildProgram", compile},
      {"clCompileProgram", compile},
      {"clLinkProgram", compile},
      {"clCreateKernel", compile},
      {"clCloneKernel", compile},
      {"clCreateBuffer", allocate},
      {"clCreateSubBuffer", allocate},
      {"clCreateImage", allocate},
      {"clCreatePipe", allocate},
      {"clCreateFrom", allocate},
      {"clSVM", allocate},
      {"clReleaseMemObject", allocate},
      {"clGetPlatformIDs", startup},
      {"clGetDeviceIDs", startup},
      {"clCreateSubDevices", startup},
      {"clCreateContext", startup},
      {"clReleaseContext", startup},
      {"clCreateCommandQueue", startup},
      {"clReleaseCommandQueue", startup},
      {"load OpenBLAS", startup},
      {"wait for drivers to load", startup},
  });
  const auto* const found =
      std::ranges::find_if(by_prefix, [&](const auto& row) { return name.starts_with(row.first); });
  return found != by_prefix.end() ? found->second : api;
}

std::vector<CallPart> classify_calls(const Trace& trace, const DeviceLog& log) {
  return CallClassifier(trace, log).classify();
}

Activity wait_on_free_device(const PlacedCommand& command) {
  if (command.compiled_in_queue) return {command.held_up(), Category::compile, true};
  return {{command.ready, command.at.start}, Category::launch};
}

Slices resolve_device(const DeviceLog& log, const std::vector<CallPart>& parts) {
  std::vector<Activity> activities;
  activities.reserve(parts.size() + 2 * log.commands.size());
  for (const CallPart& part : parts) activities.push_back(part.activity);
  for (const PlacedCommand& command : log.commands) {
    activities.push_back(wait_on_free_device(command));
    activities.push_back({command.running(), category_of(command.record->kind)});
  }
  return resolve(std::move(activities));
}

}  // namespace cltare
