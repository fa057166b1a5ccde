// Reads the Python frames of the calling thread, in CPython 3.10 and later.
//
// PyOpenCL releases the interpreter's lock for waits and transfers, and taking it again could deadlock, so
// the functions that give frames can't be used. But a thread's own frames don't change while it is inside a
// call, and they keep their code alive. So they are read in place, by each version's layout. A build with
// another layout gives pointers that lead nowhere, so each is checked first. The few functions that are
// called only read.
#pragma once

#include <string>

#include "core/io/pool_writer.h"
#include "core/layer/foreign_memory.h"
#include "core/layer/stack_frames.h"

namespace cltare::layer {

/// Call it once, before the others.
void find_python();

/// An address in the interpreter's code, or 0 if the process has none.
std::uintptr_t python_code_address();

struct PythonFrame {
  const char* function;  ///< Its code object.
  int offset;
  std::size_t key;
};

/// One thread's.
class PythonStacks {
 public:
  /// Borrows `memory`.
  explicit PythonStacks(ForeignMemory& memory) : memory_(memory) {}

  /// Empty if the thread runs no Python that can be read. The result is valid until the next call.
  [[gnu::noinline]] StackFrames<PythonFrame>& walk();
  /// Writes a record for each frame of that result. Or it says that the version is unknown.
  [[gnu::noinline]] void write_frames(pool::Writer& writer, Nanos now);

 private:
  bool can_read(const char* object, std::size_t bytes) {
    return object != nullptr && memory_.is_readable(reinterpret_cast<std::uintptr_t>(object), bytes);
  }
  bool is_text(const char* object);
  std::size_t hash_of_text(const char* text);
  std::string utf8_of(const char* text);

  ForeignMemory& memory_;
  StackFrames<PythonFrame> stack_;
};

}  // namespace cltare::layer
