#pragma once

#include <cstdint>

namespace cltare {

/// What the system could give without swapping, and at most this process's or its container's whole limit.
std::uint64_t free_memory_bytes();

}  // namespace cltare
