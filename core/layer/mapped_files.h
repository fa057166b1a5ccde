#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace cltare::layer {

constexpr std::size_t longest_mapping = 8192;

/// The file that is mapped at `address`. Empty for memory without a file, and none for no memory. The result
/// lies in `room`, which holds `longest_mapping`. A signal handler may ask.
std::optional<std::string_view> path_mapped_at(std::uintptr_t address, std::span<char> room);

}  // namespace cltare::layer
