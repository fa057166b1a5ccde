#pragma once

#include <CL/cl.h>

#include <optional>
#include <vector>

namespace cltare::layer {

// The queues that have profiling only because the layer asked for it. Any thread may call these.

/// The list that the program gave, with its closing zero. Empty if it gave none.
using PropertyList = std::vector<cl_queue_properties>;

/// For each new queue, since its handle may be an old one's. `asked` is none if it is as the program asked.
void note_queue(cl_command_queue queue, std::optional<PropertyList> asked);
void note_reference(cl_command_queue queue, int change);

/// Takes no lock.
bool are_any_queues_altered();
std::optional<PropertyList> properties_asked_for(cl_command_queue queue);

}  // namespace cltare::layer
