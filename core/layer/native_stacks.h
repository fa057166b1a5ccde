// Finds a thread's native call stack, without frame pointers and mostly without unwinding.
//
// The compiler's own unwinder walks a new stack, at up to a microsecond a frame. That also tells where each
// return address lies. The next time, equal stack pointers and equal return addresses so far mean that the
// next one lies in the same place again. So known stacks form a tree in which each node says where to look
// next, and a known stack costs one load and one comparison a frame.
//
// libunwind would be slower, opens descriptors of its own in the program, and has symbols that can take over
// the program's exceptions. Where a return address doesn't lie just below its caller's frame, as on Arm and
// in a signal handler, the stack is unwound each time.
#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "core/io/pool_writer.h"

namespace cltare::layer {

/// An executable or a shared library, while it is loaded.
struct Module {
  std::uint32_t number = 0;
  std::uintptr_t bias = 0;
  std::uintptr_t inside = 0;  ///< Any address in it.
  // Another library can take its place, and these tell the two apart.
  const void* end = nullptr;
  std::size_t name_hash = 0;
  const void* id_place = nullptr;
  std::uint64_t id_start = 0;
};

struct NativeStack {
  std::vector<pool::NativeFrame> frames;  ///< Innermost first, from the layer's caller on.
  std::size_t inside_python = 0;          ///< How many of them come before the interpreter's first.
  std::size_t hash = 0;
  std::vector<const Module*> modules;
  Nanos checked = 0;  ///< When those were last seen to be loaded.
};

/// One thread's. It tells `writer` of each module that is new to it.
class NativeStacks {
 public:
  static constexpr std::size_t most_frames = 96;

  /// The result is valid until the next call.
  [[gnu::noinline]] const NativeStack& capture(pool::Writer& writer, Nanos now);
  /// For when another thread takes over.
  void forget_places();

 private:
  struct Node {
    const std::uintptr_t* next_place = nullptr;  ///< Null at a stack's end.
    NativeStack* stack = nullptr;
    // The child that was wanted last, which saves a look-up.
    std::uintptr_t latest_value = 0;
    Node* latest_child = nullptr;
  };
  struct EdgeHash {
    std::size_t operator()(const std::pair<Node*, std::uintptr_t>& edge) const {
      return reinterpret_cast<std::uintptr_t>(edge.first) * 31 + edge.second;
    }
  };

  NativeStack* look_up(std::uintptr_t frame);
  [[gnu::noinline]] NativeStack& unwind(std::uintptr_t frame, pool::Writer& writer, Nanos now);
  NativeStack& intern(std::span<const std::uintptr_t> addresses, pool::Writer& writer, Nanos now);
  /// Null for generated code.
  const Module* module_at(std::uintptr_t address, pool::Writer& writer, Nanos now);

  Node root_;
  std::unordered_map<std::pair<Node*, std::uintptr_t>, Node, EdgeHash> children_;
  std::unordered_map<std::size_t, NativeStack> stacks_;
  std::deque<Module> modules_;
};

constexpr std::size_t mixed(std::size_t hash, std::size_t more) {
  hash = (hash ^ more) * 0x9E3779B97F4A7C15U;
  return hash ^ hash >> 32;
}

}  // namespace cltare::layer
