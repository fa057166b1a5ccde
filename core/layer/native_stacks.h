// Walks a thread's native call stack, without frame pointers.
//
// The rule that leads from a return address to its caller is looked up once, which takes some microseconds.
// After that a frame costs a few loads. Nothing is remembered about where a stack lies, so a coroutine's can
// come and go. A walk ends where it has no rule or can't read, and keeps the frames up to there.
//
// Unwinding in cltare's process would need a copy of the whole stack for each call until its answer came,
// since the program never waits for cltare.
#pragma once

#include <unordered_map>

#include "core/layer/frame_rules.h"
#include "core/layer/loaded_modules.h"
#include "core/layer/stack_frames.h"

namespace cltare::layer {

struct NativeFrame {
  std::uintptr_t function;
  std::uint64_t key;  ///< A pool::NativeFrame.
};

/// One thread's.
class NativeStacks {
 public:
  /// Borrows all three.
  NativeStacks(pool::Writer& writer, ForeignMemory& memory, SpareStack& spare)
      : memory_(memory), spare_(spare), modules_(writer, memory), rules_(memory) {}

  /// Each thread that takes over calls it first.
  void find_own_stack();
  /// Without the layer's frames and the loader's. With `ends_at_python`, only as far as the interpreter's
  /// first frame. The result is valid until the next call.
  [[gnu::noinline]] StackFrames<NativeFrame>& walk(Nanos now, bool ends_at_python);

 private:
  struct CallSite {
    std::uintptr_t address = 0;
    /// They save a look-up. A recursion has two in each stack.
    CallSite* latest_caller = nullptr;
    CallSite* earlier_caller = nullptr;
    Module* module = nullptr;
    FrameRule rule;
    bool has_usual_rule = false;
    bool needs_frame_pointer = false;
    bool is_python = false;
    NativeFrame frame{};  ///< Its key is 0 in the layer and the loader, and where no code can lie.
  };
  struct Registers {
    std::uintptr_t stack_pointer = 0;
    std::uintptr_t frame_pointer = 0;  ///< 0 where it is not known.
  };

  CallSite& caller_of(CallSite& callee, std::uintptr_t address, Nanos now);
  [[gnu::noinline]] CallSite& site_at(std::uintptr_t address, Nanos now);
  void learn(CallSite& site, std::uintptr_t address, Nanos now);
  // Each gives 0 for what is not known, or can't be read.
  std::uintptr_t load(std::uintptr_t address);
  [[gnu::noinline]] std::uintptr_t load_checked(std::uintptr_t address);
  /// Makes the registers the caller's, and gives the address that the frame returns to.
  [[gnu::noinline]] std::uintptr_t step_by_any_rule(const FrameRule& rule, Registers& registers);

  ForeignMemory& memory_;
  SpareStack& spare_;
  LoadedModules modules_;
  FrameRuleReader rules_;
  std::unordered_map<std::uintptr_t, CallSite> sites_;
  CallSite innermost_;
  // The stack that the thread was given.
  std::uintptr_t own_begin_ = 0;
  std::size_t own_size_ = 0;
  std::uintptr_t own_page_ = UINTPTR_MAX;  ///< The one of it that was last found readable.
  StackFrames<NativeFrame> stack_;
};

}  // namespace cltare::layer
