#pragma once

#include <algorithm>

#include "core/io/clock.h"

namespace cltare {

/// The host's clock for one thread, at a third of the cost in a run of quick calls. Within some microseconds
/// of a true reading it counts on from that by the processor's ticks. So a counter that jumps or drifts, as
/// between cores, can't put it off by more than that.
class QuickClock {
 public:
  Nanos now() {
    const std::uint64_t elapsed = ticks() - anchor_ticks_;
    const Nanos time =
        elapsed < reach_ ? anchor_ + static_cast<Nanos>(elapsed * rate_ >> rate_bits) : resynchronise();
    return latest_ = std::max(latest_, time);
  }

 private:
  static constexpr int rate_bits = 20;
  static constexpr Nanos longest_guess = 5 * microsecond;

  /// Always 0 where there is no such counter, and then every reading is a true one.
  static std::uint64_t ticks() {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
  }

  Nanos resynchronise() {
    // In this order, being held up between the two uses up the reach, instead of putting the guesses off.
    anchor_ticks_ = ticks();
    anchor_ = host_time();
    if (anchor_ - base_ < 10 * millisecond) return anchor_;
    // The rate is believed only when two stretches agree on it, since a thread can be held up between the two
    // readings.
    const auto rate =
        static_cast<std::uint64_t>(static_cast<double>(anchor_ - base_) /
                                   static_cast<double>(anchor_ticks_ - base_ticks_ + 1) * (1 << rate_bits));
    const bool agrees = rate > 0 && std::max(rate, rate_) - std::min(rate, rate_) < rate / 200;
    reach_ = agrees && anchor_ticks_ != 0 ? (longest_guess << rate_bits) / rate : 0;
    rate_ = rate;
    base_ = anchor_;
    base_ticks_ = anchor_ticks_;
    return anchor_;
  }

  Nanos anchor_ = host_time();
  std::uint64_t anchor_ticks_ = ticks();
  Nanos base_ = anchor_;
  std::uint64_t base_ticks_ = anchor_ticks_;
  std::uint64_t rate_ = 0;   ///< Nanoseconds a tick, in fixed point.
  std::uint64_t reach_ = 0;  ///< In ticks.
  Nanos latest_ = 0;
};

}  // namespace cltare
