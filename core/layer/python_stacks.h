// Reads the Python frames of the calling thread, in CPython 3.10 to 3.13.
//
// PyOpenCL releases the interpreter's lock for waits and transfers, and taking it again could deadlock, so
// the functions that give frames can't be used. But a thread's own frames don't change while it is inside a
// call, and they keep their code alive. So they are read in place, by each version's layout. The few
// functions that are called only read.
#pragma once

#include "core/io/pool_writer.h"

namespace cltare::layer {

/// Call it once, before the others.
void find_python();

/// An address in the interpreter's code, or 0 if the process has none.
std::uintptr_t python_code_address();

/// Differs for different stacks. 0 if the thread runs no Python that can be read.
std::size_t hash_of_python_stack();

/// Writes a record for each frame and gives their count. Or it says that the version is unknown.
std::size_t write_python_stack(pool::Writer& writer, Nanos now);

}  // namespace cltare::layer
