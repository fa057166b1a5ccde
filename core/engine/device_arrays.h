#pragma once

#include "core/engine/cl_queue.h"

namespace cltare {

/// One device's buffers for one plan, and the plan's way of moving data to and from them. Its functions are
/// used in this order. All but the transfers go to the queue that it was made with.
class DeviceArrays {
 public:
  /// Makes any host memory of its own.
  DeviceArrays(const Caller& caller, const Context& context, CommandQueue& queue, Transfer transfer,
               const Operands& operands);

  /// Fills that memory.
  void stage_inputs();
  [[nodiscard]] Operands staged() const { return {slots_[0].staged, slots_[1].staged, slots_[2].staged}; }

  // A Pipeline takes the place of these four.

  void make_buffers();
  [[nodiscard]] const Buffer& buffer(Array array) const {
    return slots_.at(static_cast<std::size_t>(array)).buffer;
  }

  void upload(CommandQueue& queue);
  /// The result is on the host once the queue has finished.
  void download(CommandQueue& queue);

  /// Leaves the result in the operands' C, and poisons every other copy of it.
  void hand_over_result();
  void release();

 private:
  struct Slot {
    Buffer buffer;  ///< What kernels use. It has no handle if the workload has no such array.
    Buffer pinned;
    HostMemory wrapped;           ///< The memory of a mapped buffer.
    std::span<std::byte> staged;  ///< One of those two, or empty.
  };

  [[nodiscard]] bool leaves_data_in_place() const {
    return transfer_ == Transfer::resident && has_first_result_;
  }
  void upload(CommandQueue& queue, const Slot& slot, std::span<const std::byte> input) const;
  void unmap_result(CommandQueue& queue);

  const Caller& caller_;
  const Context& context_;
  CommandQueue& queue_;
  Transfer transfer_;
  Operands operands_;
  cl_bool blocks_;
  std::array<Slot, 3> slots_;
  std::byte* mapped_result_ = nullptr;
  bool has_first_result_ = false;
  bool owes_download_ = false;
};

}  // namespace cltare
