// Reads the timestamps of commands that have ended, and lets their events go. It never waits for a command.
// It asks whether they have ended. Event callbacks would be simpler, but drivers run them late, out of order,
// or on the program's time.
//
// In one of the program's calls it asks about a bounded number of commands that have not ended. Whatever that
// misses is left to a thread of its own.
#pragma once

#include "core/layer/journal.h"

namespace cltare::layer {

/// Takes over a reference to the entry's event. `journal` is this thread's.
void hold_event(Journal& journal, PendingEvents::Entry entry);

/// For a driver in which asking about a running command blocks until it ends. From now on, the layer asks
/// only about commands that it knows to have ended, from a callback or a clFinish.
void never_ask_about_running_commands();

/// After this thread has waited for `queue`, which may be null, or for `events`. `finished` is 0, or a time
/// at which that queue was empty.
void collect_after_wait(Journal& journal, cl_command_queue queue, Nanos finished = 0,
                        std::span<const cl_event> events = {});

/// Of this thread and some others, so that the layer keeps nothing alive that the program lets go. `queue`
/// may be null.
void collect_before_release(cl_command_queue queue);

/// Whether this is the collector's own thread. A signal handler may ask.
bool is_watcher_thread();

/// Call it after the driver has set itself up, so that the last collection runs before the driver's clean-up.
void collect_at_exit();

}  // namespace cltare::layer
