// Which memory a command uses.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

namespace cltare {

/// A buffer or an image with all its sub-buffers, or a process's address space. The zero value stands for
/// any.
enum class MemoryId : std::uint32_t {};
/// The position of a list's first entry, counted from 1. Commands that use the same memory share a list.
enum class AccessId : std::uint32_t {};

/// In one list. A longer one is replaced by "any memory".
constexpr std::ptrdiff_t most_accesses = 512;

/// From `begin` up to, but without, `end`.
struct ByteRange {
  std::uint64_t begin = 0;
  std::uint64_t end = UINT64_MAX;

  [[nodiscard]] std::uint64_t length() const { return end - begin; }
  [[nodiscard]] bool overlaps(const ByteRange& other) const { return begin < other.end && other.begin < end; }
  auto operator<=>(const ByteRange&) const = default;
};

/// A transfer's list begins with its end on the device, and then has its end on the host.
struct Access {
  enum class Use : std::uint8_t {
    reads,
    overwrites,  ///< Every byte of the range.
    may_write,   ///< And may read.
  };
  enum class Side : std::uint8_t {
    device,
    host,
    /// The host's memory too, as a mapping, CL_MEM_USE_HOST_PTR or shared virtual memory makes it.
    shared,
  };

  ByteRange range;
  MemoryId memory{};
  std::uint16_t argument = 0;  ///< Of a launch.
  Use use = Use::may_write;
  Side side = Side::device;
  bool is_last = false;  ///< In its list.

  [[nodiscard]] bool writes() const { return use != Use::reads; }
  [[nodiscard]] bool is_hosts() const { return side != Side::device; }
  [[nodiscard]] bool overlaps(const Access& other) const {
    return is_hosts() == other.is_hosts() && range.overlaps(other.range) &&
           (memory == other.memory || memory == MemoryId{} || other.memory == MemoryId{});
  }
  /// Whether the order of the two can matter.
  [[nodiscard]] bool conflicts_with(const Access& other) const {
    return (writes() || other.writes()) && overlaps(other);
  }
  auto operator<=>(const Access&) const = default;
};

}  // namespace cltare
