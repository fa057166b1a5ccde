#include "core/analysis/sweep/call_cutter.h"

#include "core/analysis/graph/launch_stalls.h"

namespace cltare {
namespace {

/// Handing a command over takes less than this, so a longer enqueue call must have blocked.
constexpr Nanos shortest_blocking_call = millisecond;

}  // namespace

CallCutter::CallCutter(const Recording& recording, const Graph& graph)
    : recording_(recording), timing_(graph.timing), order_(graph.order) {
  const Plan* job = recording.job();
  for (std::size_t device = 0; device < recording.devices.size(); ++device)
    competes_for_cores_.push_back(job != nullptr && job->shares[device].uses_cores() &&
                                  overbooks_cores(*job));
}

std::span<const Item> CallCutter::cut(const Call& call, const Command* command, const PlacedCommand* placed) {
  const FunctionInfo& function = recording_.function(call);
  const DeviceIndex device = recording_.device_of(call.queue);
  const bool waits = command == nullptr && is_wait(function, call);
  awaited_ = order_.times_of(order_.awaited[calls_], recording_, timing_);
  parts_.clear();
  rest_ = call.span();
  ++calls_;

  if (device != no_device && recording_.devices[device].type == DeviceType::host) {
    add_rest(Category::compute);  // The host device's routine is the call itself.
  } else if (waits) {
    cut_wait();
  } else if (finishes_binaries(recording_, call)) {
    add(rest_.end, Category::compile, true);
  } else if (call.result != 0 || (command == nullptr && function.role != FunctionRole::enqueue)) {
    add_rest(function.category);
  } else if (command != nullptr && command->kind != CommandKind::kernel) {
    cut_transfer(*command, placed, device);
  } else if (placed != nullptr) {
    cut_launch(*placed);
  } else {
    // A cut-off job lacks its last commands' records, and then even a short call may have blocked.
    const bool is_unknown = command == nullptr && call.command != CommandId{};
    add_rest(is_unknown || rest_.length() >= shortest_blocking_call ? Category::wait : Category::launch);
  }
  return parts_;
}

void CallCutter::cut_wait() {
  const auto work_end = awaited().known_end();
  if (work_end) add_blocked(*work_end, Category::unexplained);
  add_rest(work_end ? Category::sync : Category::wait);
}

/// Some drivers compile the kernel inside this call, or run it there.
void CallCutter::cut_launch(const PlacedCommand& kernel) {
  // Matching the clocks can put its end a little past the call's.
  const bool ran_in_call = kernel.at.end - kernel.running().length() / 10 <= rest_.end;
  const Nanos until = ran_in_call ? kernel.at.start : rest_.end;
  add(until, kernel.stalled_in_call ? kernel.stall_cause : Category::launch, kernel.stalled_in_call);
  add_blocked(kernel.at.end, Category::launch);
  add_rest(Category::launch);
}

/// The driver's staging is part of a transfer, but waiting for the work before it is not.
void CallCutter::cut_transfer(const Command& command, const PlacedCommand* placed, DeviceIndex device) {
  const Category category = category_of(command.kind);
  const auto earlier_end = awaited().known_end();
  const bool has_timer = device != no_device && timing_.devices[device].timer != Timer::none;
  if (command.is_blocking && !(has_timer && earlier_end)) {
    add(placed != nullptr ? placed->at.start : rest_.end, Category::wait);
    add_rest(category);
  } else if (!command.is_blocking && placed == nullptr) {
    add_rest(rest_.length() >= shortest_blocking_call ? Category::wait : category);
  } else if (command.is_blocking || earlier_end.value_or(0) <= rest_.end) {
    add_blocked(earlier_end.value_or(0), command.is_blocking ? Category::unexplained : Category::launch);
    // Where cores are fought over, a call outlasts its command because its thread waits for one.
    add(placed != nullptr && competes_for_cores_[device] ? placed->at.end : rest_.end, category);
    add_rest(Category::sync);
  } else {
    add_rest(Category::launch);
  }
}

void CallCutter::add(Nanos end, Category category, bool inferred, bool is_blocked) {
  end = std::min(end, rest_.end);
  if (end <= rest_.begin) return;
  parts_.emplace_back() = {{{rest_.begin, end}, category, inferred}, calls_ - 1, is_blocked};
  rest_.begin = end;
}

}  // namespace cltare
