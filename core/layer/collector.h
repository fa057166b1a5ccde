// Reads the timestamps of commands that have ended, and lets their events go. It never waits for a command.
// It asks whether they have ended. Event callbacks would be simpler, but drivers run them late, out of order,
// or on the program's time.
#pragma once

#include "core/layer/journal.h"

namespace cltare::layer {

/// Takes over a reference to the entry's event. `journal` is this thread's, and has room.
void hold_event(Journal& journal, PendingEvents::Entry entry);

/// For a driver in which asking about a running command blocks until it ends. From now on, the layer asks
/// only about commands that it knows to have ended, from a callback or a clFinish.
void never_ask_about_running_commands();

/// After this thread has waited. `finished` is a queue that was empty at `time`, or null, and `events` have
/// ended.
void collect_after_wait(Journal& journal, cl_command_queue finished, Nanos time,
                        std::span<const cl_event> events = {});

/// Of every thread, so that the layer keeps nothing alive that the program lets go.
/// It stops asking about a thread's commands after `most_misses` that have not ended.
void collect_all(int most_misses = 256);

/// Call it after the driver has set itself up, so that the last collection runs before the driver's clean-up.
void collect_at_exit();

}  // namespace cltare::layer
