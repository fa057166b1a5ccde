// Looks into a process that cltare has started, without stopping it. The system may refuse.
#pragma once

#include "core/sampling/host_events.h"

namespace cltare {

/// Gives how many bytes it could read, from the first on.
std::size_t read_memory(std::uint32_t process, std::uint64_t address, void* to, std::size_t bytes);

/// What the thread is blocked on, with its stack if that is wanted. None if it runs, or the system won't
/// tell.
std::optional<host_event::Blocked> sample_if_blocked(SystemThread thread, bool wants_stack);

/// None unless `mark` is in its environment, since in another namespace that id is some other process's.
std::optional<ProcessInfo> describe_process(std::uint32_t process, std::string_view mark);

}  // namespace cltare
