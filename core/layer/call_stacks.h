#pragma once

#include "core/layer/native_stacks.h"
#include "core/layer/python_stacks.h"

namespace cltare::layer {

/// Numbers one thread's call stacks, and writes the records of each that is new.
class CallStacks {
 public:
  /// Borrows both.
  CallStacks(pool::Writer& writer, SpareStack& spare)
      : writer_(writer), spare_(spare), memory_(spare), native_(writer, memory_, spare), python_(memory_) {}

  /// Each thread that takes over calls it first.
  void enter_thread() {
    spare_.run([&] { native_.find_own_stack(); });
  }
  /// 0 if memory has run out.
  std::uint32_t number_of_current(Nanos now);

 private:
  struct Recent {
    std::size_t hash = 0;  ///< Before folding.
    std::uint32_t number = 0;
  };

  [[gnu::noinline]] std::uint32_t number_of_folded(StackFrames<NativeFrame>& native,
                                                   StackFrames<PythonFrame>& python, Nanos now);

  pool::Writer& writer_;
  SpareStack& spare_;
  ForeignMemory memory_;
  NativeStacks native_;
  PythonStacks python_;
  std::unordered_map<std::size_t, std::uint32_t> numbers_;  ///< By the hashes of the folded stacks.
  std::array<Recent, 256> recent_;
  std::uint32_t count_ = 0;
};

}  // namespace cltare::layer
