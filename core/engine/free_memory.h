#pragma once

#include <cstdint>

namespace cltare {

/// What this process could take without swapping or passing its container's limit. Specific to Linux.
std::uint64_t free_memory_bytes();

}  // namespace cltare
