#pragma once

#include <CL/cl.h>

#include <array>
#include <optional>

namespace cltare::layer {

// The queues that have profiling only because the layer asked for it. Any thread may call these.

/// The list that the program gave, with its closing zero. Empty if it gave none.
struct PropertyList {
  std::array<cl_queue_properties, 32> words{};
  std::size_t size = 0;
};

/// For each new queue, since its handle may be an old one's. `asked` is none if it is as the program asked.
void note_queue(cl_command_queue queue, const std::optional<PropertyList>& asked);
void note_reference(cl_command_queue queue, int change);
/// From now on a queue may be made unseen, at the address of one that was released.
void expect_unknown_queues();

/// Takes no lock.
bool are_any_queues_altered();
std::optional<PropertyList> properties_asked_for(cl_command_queue queue);

}  // namespace cltare::layer
