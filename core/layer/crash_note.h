#pragma once

namespace cltare::layer {

/// Makes a thread that crashes say in the pool where it was, before the process dies as it would have. Only
/// the thread itself can tell. Signals that the program handles or ignores are left alone. Call it after
/// all other hooks.
void note_crashes();

}  // namespace cltare::layer
