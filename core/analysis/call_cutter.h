#pragma once

#include "core/analysis/device_log.h"
#include "core/analysis/packed_items.h"

namespace cltare {

/// A call is cut into parts where its meaning changes, as when clFinish outlasts the last command.
/// Its source is the call, and it is blocked while the thread only waits for the device.
using CallPart = Item;

/// Cuts calls into parts, each from where the one before it ended. What lies outside the call is dropped.
class CallCutter {
 public:
  /// For each call, in the order of their indexes.
  void begin_call(const Call& call) {
    rest_ = call.span();
    ++calls_;
  }
  [[nodiscard]] Nanos end() const { return rest_.end; }

  void add_until(Nanos end, Category category) { add(end, category, false, false); }
  void add_rest(Category category) { add_until(rest_.end, category); }
  void add_blocked(Nanos end, Category category) { add(end, category, false, true); }

  /// `work_end` is when what it waits for ended, if that is known.
  void add_wait(std::optional<Nanos> work_end);
  /// Some drivers compile the kernel inside this call, or run it there.
  void add_launch(const PlacedCommand& kernel);

  std::vector<CallPart> parts() && { return std::move(parts_); }
  /// Hands over the parts so far, and forgets them.
  void drain(const auto& take) {
    for (const CallPart& part : parts_) take(part);
    parts_.clear();
  }

 private:
  void add(Nanos end, Category category, bool inferred, bool is_blocked);

  std::vector<CallPart> parts_;
  std::uint32_t calls_ = 0;
  Interval rest_;
};

}  // namespace cltare
