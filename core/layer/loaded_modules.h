#pragma once

#include <deque>

#include "core/io/pool_writer.h"
#include "core/layer/foreign_memory.h"

namespace cltare::layer {

/// An executable or a shared library, while it is loaded.
struct Module {
  std::uint32_t number = 0;
  std::uintptr_t bias = 0;
  std::uintptr_t eh_frame_hdr = 0;  ///< 0 if it has none.
  bool passes_calls_on = false;     ///< It is the layer or a loader.
  bool is_python = false;
  Nanos checked = 0;  ///< When it was last seen to be loaded.
  // Another library can take its place, and these tell the two apart.
  const void* end = nullptr;
  std::size_t name_hash = 0;
  std::uintptr_t build_id_address = 0;
  std::uint64_t build_id_prefix = 0;
};

/// Those that one thread's stacks have passed through. It tells `writer` of each that is new.
class LoadedModules {
 public:
  /// Borrows both.
  LoadedModules(pool::Writer& writer, ForeignMemory& memory) : writer_(writer), memory_(memory) {}

  /// Null for generated code.
  Module* at(std::uintptr_t address, Nanos now);
  /// Whether `module`, which may be null, is still what lies there.
  bool is_at(Module* module, std::uintptr_t address, Nanos now) {
    // Unloading a library and loading another takes longer than this.
    constexpr Nanos quickest_reload = 20 * microsecond;
    return (module != nullptr && now - module->checked < quickest_reload) || check(module, address, now);
  }

 private:
  bool check(Module* module, std::uintptr_t address, Nanos now);
  void describe(Module& module, std::uintptr_t address, std::uintptr_t start, const char* name, Nanos now);

  pool::Writer& writer_;
  ForeignMemory& memory_;
  std::deque<Module> modules_;
};

}  // namespace cltare::layer
