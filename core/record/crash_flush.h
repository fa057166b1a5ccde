// A dying engine gives the streaming thread time for one last batch, which says where it died.
#pragma once

#include "core/model/records.h"

namespace cltare::crash_flush {

/// Handles fatal signals and exit(), for the whole process.
void install();

/// Without a streaming thread, a death waits for nothing.
void set_streaming(bool is_on);

// For the streaming thread.

/// Sleeps for that long, or until `wake` or a death. True if the next batch is the last.
bool wait(int milliseconds);
void wake();
void mark_sent();
/// None unless a recorded thread is dying.
ThreadId dying_thread();

}  // namespace cltare::crash_flush
