#include "core/analysis/activities.h"

#include <algorithm>
#include <utility>

namespace cltare {
namespace {

Category category_by_name(std::string_view name) {
  using enum Category;
  constexpr auto by_prefix = std::to_array<std::pair<std::string_view, Category>>({
      {"cblas_", compute},
      {"host_", compute},
      {"clSetKernelArg", launch},
      {"clCreateProgram", compile},
      {"clBuildProgram", compile},
      {"clCreateKernel", compile},
      {"clCreateBuffer", allocate},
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

/// Walks a log's calls in order, keeping track of what is in the queue.
class CallClassifier {
 public:
  CallClassifier(const Trace& trace, const DeviceLog& log) : trace_(trace), log_(log) {}

  std::vector<CallPart> classify() && {
    auto command = log_.commands.begin();
    for (; call_ < log_.calls.size(); ++call_) {
      const Call& call = log_.calls[call_];
      rest_ = call.span();
      const Category category = category_by_name(trace_.name(call.name));
      const bool is_placed = command != log_.commands.end() && command->record.id == call.command;
      if (is_wait(trace_, call)) {
        add_wait();
      } else if (call.command == CommandId{} || category == Category::compute) {
        add_until(rest_.end, category);
      } else if (is_placed) {
        add_enqueue(*command);
      } else {
        // Some drivers run a command inside this call, and without stamps there is no telling.
        add_until(rest_.end, call.result == 0 ? Category::wait : Category::launch);
        has_unplaced_ = true;
      }
      if (is_placed) ++command;
    }
    return std::move(parts_);
  }

 private:
  enum class Part : std::uint8_t { plain, blocked, inferred };

  void add_until(Nanos end, Category category, Part part = Part::plain) {
    const Interval span{rest_.begin, std::min(end, rest_.end)};
    if (span.empty()) return;
    parts_.push_back({{span, category, part == Part::inferred}, call_, part == Part::blocked});
    rest_.begin = span.end;
  }

  void add_wait() {
    if (std::exchange(has_unplaced_, false)) {
      add_until(rest_.end, Category::wait);
      return;
    }
    add_until(queue_end_, Category::unexplained, Part::blocked);
    add_until(rest_.end, Category::sync);
  }

  void add_enqueue(const PlacedCommand& command) {
    queue_end_ = std::max(queue_end_, command.at.end);
    if (command.record.kind != CommandKind::kernel) {
      // The driver's staging is part of a transfer, but waiting for the kernel before it is not.
      if (kernel_end_ <= rest_.end) {
        add_until(kernel_end_, Category::launch, Part::blocked);
        // With cores fought over, a call outlasts its command because its thread waits for one.
        add_until(log_.competes_for_cores ? command.at.end : rest_.end, category_of(command.record.kind));
        add_until(rest_.end, Category::sync);
      }
    } else {
      kernel_end_ = command.at.end;
      const Nanos until = command.at.end <= rest_.end ? command.at.start : rest_.end;
      add_until(until, command.compiled_in_call ? Category::compile : Category::launch,
                command.compiled_in_call ? Part::inferred : Part::plain);
      add_until(command.at.end, Category::launch, Part::blocked);
    }
    add_until(rest_.end, Category::launch);
  }

  const Trace& trace_;
  const DeviceLog& log_;
  std::vector<CallPart> parts_;
  std::uint32_t call_ = 0;
  Interval rest_;  ///< Of the current call, not yet in a part.
  Nanos queue_end_ = 0;
  Nanos kernel_end_ = 0;
  bool has_unplaced_ = false;
};

}  // namespace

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
    activities.push_back({command.running(), category_of(command.record.kind)});
  }
  return resolve(activities);
}

}  // namespace cltare
