#pragma once

#include "core/analysis/graph/graph.h"
#include "core/analysis/rows/packed_items.h"

namespace cltare {

/// Cuts each call into parts where its meaning changes, as when clFinish outlasts the last command. A part's
/// source is its call's position, and it is blocked if the thread only waits for earlier work meanwhile.
class CallCutter {
 public:
  /// Borrows both.
  CallCutter(const Recording& recording, const Graph& graph);

  /// Takes every call in turn, with its command and that command's times, each null if there is none. The
  /// parts are in time order, none is empty, and they are valid until the next call.
  std::span<const Item> cut(const Call& call, const Command* command, const PlacedCommand* placed);
  /// Of the last call.
  [[nodiscard]] const Awaited& awaited() const { return awaited_; }

 private:
  void cut_wait();
  void cut_launch(const PlacedCommand& kernel);
  void cut_transfer(const Command& command, const PlacedCommand* placed, DeviceIndex device);
  /// Each adds a part from where the last one ended, and drops what lies outside the call.
  void add(Nanos end, Category category, bool inferred = false, bool is_blocked = false);
  void add_blocked(Nanos end, Category category) { add(end, category, false, true); }
  void add_rest(Category category) { add(rest_.end, category); }

  const Recording& recording_;
  const Timing& timing_;
  const Order& order_;
  Awaited awaited_;
  std::vector<bool> competes_for_cores_;  ///< For each device: whether another in the job is the same CPU.
  std::vector<Item> parts_;
  std::uint32_t calls_ = 0;
  Interval rest_;
};

}  // namespace cltare
