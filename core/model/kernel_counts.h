// What each line of a kernel did in one launch. Counts are scaled up from the work-groups that were counted.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/words.h"

namespace cltare {

/// The unit in which a GPU fetches global memory.
constexpr std::int64_t sector_bytes = 32;
/// The neighbouring work-items that a GPU runs in step.
constexpr std::size_t warp_items = 32;

/// One expression that reads or writes memory. A request is one warp's turn at it.
struct CountedAccess {
  enum class Space : std::uint8_t { global, constant, local, image };
  enum class Kind : std::uint8_t { read, write, read_write, atomic };

  std::string text;
  Space space = Space::global;
  Kind kind = Kind::read;
  double count = 0;
  std::uint32_t bytes = 0;
  double distinct_bytes = 0;
  double extent = 0;  ///< From its lowest byte to its highest.

  // Each stride is none where most steps differ, or there are none.
  std::optional<std::int64_t> stride;       ///< Between neighbouring work-items.
  std::optional<std::int64_t> loop_stride;  ///< Between one work-item's turns.
  double turns = 0;                         ///< Of a work-item that gets there.
  /// Its loop has a barrier, so even a CPU runs the neighbours between its turns.
  bool waits_in_loop = false;
  /// What the first eight neighbours of a request touch, as offsets from the lowest.
  std::vector<std::int64_t> neighbours;

  double requests = 0;
  // Each of these is the mean for a request.
  double sectors = 0;
  double least_sectors = 0;  ///< If its bytes lay in a row.
  double cache_lines = 0;    ///< Of 128 bytes.
  double addresses = 0;
  double bank_turns = 0;  ///< The slowdown from bank conflicts, for 32 banks of 4 bytes.

  // Of the bytes in the sectors that it touches, the share that any access uses.
  double used_by_item = 0;
  double used_by_group = 0;
  /// How many of its work-item's cache lines lie at the same place in a page, and so compete in a CPU's
  /// cache.
  double crowding = 0;

  [[nodiscard]] double requested_bytes() const { return count * bytes * (kind >= Kind::read_write ? 2 : 1); }
};
constexpr auto words_of(CountedAccess::Space /*tag*/) {
  return word_list("global", "constant", "local", "image");
}
constexpr auto words_of(CountedAccess::Kind /*tag*/) {
  return word_list("read", "write", "read-write", "atomic");
}

/// An operation that takes many instructions.
struct CostlyOperation {
  /// `private_index` picks an element of a private array, which may then not fit in registers.
  enum class Kind : std::uint8_t { private_index, division, integer_division, native, function, power };

  std::string text;
  Kind kind = Kind::function;
  double count = 0;  ///< A vector's lanes count apart.
  bool is_double = false;
};

struct CountedLine {
  std::string file;  ///< Empty for a source that came from no known file.
  std::uint32_t line = 0;
  std::string source;
  std::optional<double> executions;  ///< None if it has no statement.
  double flops = 0;                  ///< A built-in function counts as one, and a multiply-add as two.
  double double_flops = 0;           ///< Among them.
  std::vector<CostlyOperation> costly;
  std::vector<CountedAccess> accesses;
  /// Its condition is what keeps the idle work-items from writing.
  bool is_guard = false;
  double warp_executions = 0;  ///< A warp runs it as often as its busiest work-item does.
};

struct KernelCounts {
  std::vector<CountedLine> lines;  ///< The kernel's, and then each helper's.
  std::int64_t groups = 0;
  std::int64_t counted_groups = 0;
  std::int64_t group_items = 0;
  double distinct_bytes = 0;  ///< Those read and those written, outside local memory.
  /// The work-items that touch no global memory. With local memory, only whole groups count.
  double idle_items = 0;
  double idle_work = 0;  ///< Their share of all statements and accesses.
  bool declares_doubles = false;
  std::vector<std::string> uncounted_calls;

  [[nodiscard]] double total(double CountedLine::* figure) const {
    double sum = 0;
    for (const CountedLine& one : lines) sum += one.*figure;
    return sum;
  }
};

/// What a device was measured to do. Each is 0 where it is not known.
struct DeviceLimits {
  double gbps = 0;
  double gflops = 0;
  double double_gflops = 0;
};

}  // namespace cltare
