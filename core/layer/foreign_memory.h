// The only way in which the layer reads memory that is not its own, apart from the arguments of the call that
// it is in. Where a load would fault, these give no value.
#pragma once

#include <sys/uio.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <unordered_set>

#include "core/layer/spare_stack.h"

namespace cltare::layer {

template <class Value>
Value* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<Value*>(address);  // NOLINT(performance-no-int-to-ptr): the program gives numbers.
}

/// The kernel copies the pieces one after the other, and refuses what can't be read. It takes about 1 µs.
bool copy_foreign(void* to, std::span<const iovec> pieces);

inline bool copy_foreign(void* to, std::uintptr_t from, std::size_t bytes) {
  const iovec piece{pointer_to<void>(from), bytes};
  return copy_foreign(to, {&piece, 1});
}

/// Spares one thread most of those system calls.
class ForeignMemory {
 public:
  /// Borrows `spare`.
  explicit ForeignMemory(SpareStack& spare) : spare_(spare) {}

  /// For memory that can go at any time. It reads from a copy of the latest page.
  template <class Value>
  std::optional<Value> read(std::uintptr_t address) {
    Value value;
    return copy(&value, address, sizeof value) ? std::optional(value) : std::nullopt;
  }
  /// Call it once the memory may have changed.
  void drop_copy() { copied_page_ = no_page; }

  /// For memory that can't go while this thread uses it, such as its own stack. Only the address can be
  /// wrong, so the kernel is asked once for each page. If this holds, the bytes may be read in place.
  [[gnu::always_inline]] bool is_readable(std::uintptr_t address, std::size_t bytes) {
    const std::uintptr_t page = address / page_size;
    return (recent_[page % recent_.size()] == page + 1 && address % page_size + bytes <= page_size) ||
           probe(address, bytes);
  }
  void forget_readable();

 private:
  static constexpr std::size_t page_size = 4096;  ///< No system has smaller ones.
  static constexpr std::uintptr_t no_page = UINTPTR_MAX;

  bool copy(void* to, std::uintptr_t from, std::size_t bytes);
  bool probe(std::uintptr_t address, std::size_t bytes);

  SpareStack& spare_;
  std::array<std::uintptr_t, 128> recent_{};  ///< Of the readable pages, each plus one.
  std::unordered_set<std::uintptr_t> readable_;
  std::uintptr_t copied_page_ = no_page;
  std::array<char, page_size> copy_;
};

}  // namespace cltare::layer
