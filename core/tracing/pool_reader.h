// cltare's side of the pool.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/io/descriptor.h"
#include "core/io/pool.h"

namespace cltare {

class PoolReader {
 public:
  /// The reading end of one slot.
  struct Cursor {
    std::uint32_t slot = 0;
    std::uint32_t process = 0;  ///< Its number in the pool.
    std::uint32_t own_id = 0;   ///< The process's id, in its own namespace.
    std::uint32_t chunk = pool::no_chunk;
    std::uint32_t position = 0;
  };
  using Take = std::function<void(const pool::Head&, std::span<const std::uint64_t>)>;

  /// Makes the pool's file, which takes at most a quarter of the folder's free room. All of it is reserved
  /// now, since a write to a mapping on a full disk would kill the program. Throws Failure.
  explicit PoolReader(const std::filesystem::path& folder);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] pool::Control& control() const { return pool_->control; }
  [[nodiscard]] const pool::Slot& slot(const Cursor& cursor) const { return pool_->slots[cursor.slot]; }

  /// Those that have got an owner since the last call.
  std::vector<Cursor> take_new_slots();
  /// Passes on each record that ended by `until`. What makes no sense counts as lost.
  void drain(Cursor& cursor, Nanos until, const Take& take);
  /// Passes on the run of queries that the slot's thread was in. Call it once, when that can add no more.
  void drain_polling(const Cursor& cursor, const Take& take) const;
  /// For a drained slot whose process has ended.
  void free_slot(const Cursor& cursor);

  /// Whether that process still holds its lock on the pool, or with 0 whether any does. None where the file
  /// system can't tell.
  [[nodiscard]] std::optional<bool> is_attached(std::uint32_t process) const;

 private:
  [[nodiscard]] bool is_chunk(std::uint32_t index) const {
    return index != pool::no_chunk && index < chunks_;
  }
  [[nodiscard]] bool is_sound(const pool::Head& head, Nanos now) const;
  /// False if it stopped at `until`.
  bool drain_chunk(Cursor& cursor, Nanos until, const Take& take) const;
  void free_chunk(std::uint32_t index);

  Nanos made_;
  std::filesystem::path path_;
  std::uint32_t chunks_;
  Descriptor file_;
  std::unique_ptr<pool::Pool, void (*)(pool::Pool*)> pool_;
  std::vector<bool> is_followed_ = std::vector<bool>(most_threads);
};

}  // namespace cltare
