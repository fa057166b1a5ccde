// Commands on the host's clock, in a list that takes 28 bytes for most of them instead of 88.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/analysis/timing/clock_fit.h"
#include "core/model/category.h"
#include "core/model/records.h"

namespace cltare {

struct PlacedCommand {
  const Command* record = nullptr;  ///< In the recording.
  const Call* call = nullptr;       ///< That enqueued it.
  HostTimes at;
  Interval enqueue;  ///< That call's span.
  // The graph fills in the rest.
  Nanos free_from = 0;  ///< From here on, neither other commands nor a missing flush held it back.
  /// From here to its start, it had been submitted or flushed and nothing before it was left to run.
  Nanos ready = 0;
  /// Inferred for a launch: the driver did hidden work in the enqueue call, or while the device stood free.
  bool stalled_in_call = false;
  bool stalled_in_queue = false;
  Category stall_cause = Category::compile;  ///< Or upload, or allocate.
  bool is_start_inferred = false;

  [[nodiscard]] bool has_stalled() const { return stalled_in_call || stalled_in_queue; }
  [[nodiscard]] bool compiled_at_launch() const { return has_stalled() && stall_cause == Category::compile; }
  /// Empty unless it stalled.
  [[nodiscard]] Interval stall() const {
    const Interval in_call{enqueue.begin, at.end <= enqueue.end ? at.start : enqueue.end};
    return hull(stalled_in_call ? in_call : Interval{}, stalled_in_queue ? held_up() : Interval{});
  }
  /// From when it was both asked for and first in line, to its start.
  [[nodiscard]] Interval held_up() const { return {std::max(enqueue.begin, free_from), at.start}; }
  [[nodiscard]] Interval running() const { return {at.start, at.end}; }
  bool operator==(const PlacedCommand&) const = default;
};

/// Keeps times as 32-bit distances from the enqueue call, and a command whole if one is too far for
/// that. It gives out copies.
class PlacedCommands {
 public:
  struct Iterator {
    const PlacedCommands* list;
    std::size_t index;

    PlacedCommand operator*() const { return (*list)[index]; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };

  PlacedCommands() = default;
  /// For commands whose records and calls are among these.
  PlacedCommands(std::span<const Command> records, std::span<const Call> calls)
      : records_(records.data()), calls_(calls.data()) {}

  void reserve(std::size_t count);
  void push_back(const PlacedCommand& command);
  void set(std::size_t index, const PlacedCommand& command);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] Iterator begin() const { return {this, 0}; }
  [[nodiscard]] Iterator end() const { return {this, size()}; }

  PlacedCommand operator[](std::size_t index) const {
    const Entry& entry = entries_[index];
    if (entry.is_whole) return whole_[entry.index];
    const Call& call = calls_[entry.call];
    const auto time = [&](std::size_t which) { return call.begin + entry.times[which]; };
    return {records_ + entry.index,
            &call,
            {time(0), time(1), time(2), time(3)},
            call.span(),
            time(4),
            entry.ready < entry.times.size() ? time(entry.ready) : call.begin,
            entry.stalled_in_call,
            entry.stalled_in_queue,
            stall_causes[entry.stall_cause],
            entry.is_start_inferred};
  }

  /// Visits each position, in the order in which the commands started.
  void in_order_of_starts(const auto& visit) const {
    const std::vector<std::uint32_t> order = order_if_unsorted();
    for (std::uint32_t index = 0; index < size(); ++index) visit(order.empty() ? index : order[index]);
  }

 private:
  [[nodiscard]] std::vector<std::uint32_t> order_if_unsorted() const;

  static constexpr int index_bits = 26;
  static constexpr std::array stall_causes{Category::compile, Category::upload, Category::allocate};
  static_assert(most_events < 1U << index_bits);

  struct Entry {
    std::array<std::int32_t, 5> times;  ///< In the order of PlacedCommand's, up to `free_from`.
    std::uint32_t call : index_bits;
    /// It is nearly always ready at one of those times, and this says which. Past them, it is the call's
    /// begin.
    std::uint32_t ready : 3;
    std::uint32_t index : index_bits;  ///< Into `records_`, or into `whole_`.
    bool is_whole : 1;
    bool stalled_in_call : 1;
    bool stalled_in_queue : 1;
    bool is_start_inferred : 1;
    std::uint32_t stall_cause : 2;
  };

  const Command* records_ = nullptr;
  const Call* calls_ = nullptr;
  std::vector<Entry> entries_;
  std::vector<PlacedCommand> whole_;
};

}  // namespace cltare
