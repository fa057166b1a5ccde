#pragma once

#include <CL/cl.h>

#include <optional>
#include <vector>

namespace cltare::layer {

// The queues that have profiling only because the layer asked for it. Any thread may call these.

/// The list that the program gave, with its closing zero. Empty if it gave none.
using PropertyList = std::vector<cl_queue_properties>;

/// For each new queue, since its handle may be an old one's. `asked` is none if it is as the program asked.
void note_queue(cl_command_queue queue, const std::optional<PropertyList>& asked);
void note_reference(cl_command_queue queue, int change);
/// From now on a queue may be made unseen, at the address of one that was released.
void expect_unknown_queues();

/// Takes no lock.
bool are_any_queues_altered();
bool is_altered(cl_command_queue queue);
/// Of an altered queue. Copies them if they fit, and gives their size in bytes.
std::size_t copy_properties_asked_for(cl_command_queue queue, void* to, std::size_t room);

}  // namespace cltare::layer
