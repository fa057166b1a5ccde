#pragma once

#include <map>

#include "core/engine/cl_queue.h"

namespace cltare {

/// One device's buffers for one plan, and the plan's way of moving data to and from them. Its functions are
/// used in this order. All but the transfers go to the queue that it was made with.
class DeviceArrays {
 public:
  /// Makes any host memory of its own.
  DeviceArrays(const Caller& caller, const Context& context, CommandQueue& queue, Transfer transfer,
               const std::vector<HostArray>& arrays);

  /// Fills that memory.
  void stage_inputs();
  /// Of a built-in workload.
  [[nodiscard]] Operands staged() const {
    return {slots_[0].staged_input, slots_[1].staged_input, slots_[2].staged_output};
  }

  // A Pipeline takes the place of these four.

  void make_buffers();
  [[nodiscard]] const Buffer& buffer(Array array) const {
    return slots_.at(static_cast<std::size_t>(array)).buffer;
  }
  void upload(CommandQueue& queue);
  /// The result is on the host once the queue has finished.
  void download(CommandQueue& queue);

  /// Its buffer, sub-buffer, image or sampler, or null for any other argument.
  [[nodiscard]] const void* handle_for(const KernelArgument& argument);
  /// Where the data stays on the device, uploads what a kernel has changed in place.
  void restore_inputs();

  /// Leaves the result in the arrays' outputs, and poisons every other copy of it.
  void hand_over_result();
  void release();

 private:
  struct Slot {
    HostArray host;
    Buffer buffer;  ///< What kernels use. It has no handle if the workload has no such array.
    Buffer pinned;
    std::span<std::byte> pinned_memory;
    HostMemory wrapped;  ///< The memory of a mapped buffer.
    // Within one of those two, or empty. Pinned memory keeps an input apart from its output.
    std::span<std::byte> staged_input;
    std::span<std::byte> staged_output;
    std::byte* mapped_result = nullptr;

    [[nodiscard]] bool is_mapped() const { return !wrapped.bytes().empty(); }
    [[nodiscard]] bool is_changed_in_place() const { return !host.input.empty() && !host.output.empty(); }
  };

  [[nodiscard]] bool leaves_data_in_place() const {
    return transfer_ == Transfer::resident && has_first_result_;
  }
  void upload(CommandQueue& queue, const Slot& slot) const;
  static void unmap_result(CommandQueue& queue, Slot& slot);
  void hand_over(Slot& slot);
  [[nodiscard]] std::optional<std::uint64_t> find_stray_write(const Slot& slot) const;

  const Caller& caller_;
  const Context& context_;
  CommandQueue& queue_;
  Transfer transfer_;
  cl_bool blocks_;
  std::vector<Slot> slots_;
  std::map<const KernelArgument*, Owned<cl_mem>> sub_buffers_;
  std::map<const KernelArgument*, Owned<cl_sampler>> samplers_;
  bool has_first_result_ = false;
  bool owes_download_ = false;
};

}  // namespace cltare
