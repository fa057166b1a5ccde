// Tells how much of a thread's time it was off the processor: asleep, blocked, or waiting for a core.
//
// Reading the thread's CPU time is a system call, so it is read only after a long pause or a long call, and
// at most about twice in 100 µs. All that is shorter counts as running. Calls that were long enough to have
// slept, and got no reading, are taken to have slept. So no pause is blamed for them.
#pragma once

#include <utility>

#include "core/io/clock.h"
#include "core/model/records.h"

namespace cltare::layer {

class SleepMeter {
 public:
  [[nodiscard]] bool is_due_before(Nanos call_begin) const { return call_begin - last_end_ >= long_pause; }
  [[nodiscard]] bool has_begun() const { return read_at_ != 0; }

  /// For the pause that ends now, in microseconds.
  std::uint32_t end_pause(Nanos now) {
    const bool is_known = has_begun();
    const Nanos asleep =
        std::min(std::exchange(asleep_before_work_, 0) + time_off_processor(now), now - last_end_);
    return is_known ? in_microseconds(asleep) : unknown_sleep;
  }

  // The layer's own work can wait too, as for a buffer that it reads. That is no sleep of the program's.
  // Only work that comes at a pause's end needs the first of these.
  void begin_work(Nanos now) {
    if (has_begun()) asleep_before_work_ += time_off_processor(now);
  }
  void end_work(Interval work) {
    if (has_begun() && work.length() >= long_pause)
      asleep_before_work_ += Interval{work.length(), time_off_processor(work.end)}.length();
  }

  /// The percentage of a long call in which the thread ran, or 0.
  std::uint8_t end_call(Interval call) {
    last_end_ = call.end;
    asleep_before_work_ = 0;
    if (call.length() < long_call && call.end - read_at_ < 2 * long_pause) return 0;
    paid_until_ = std::max(paid_until_, call.end - most_saved_readings * long_pause);
    if (paid_until_ > call.end) {
      unread_calls_ += call.length();
      return 0;
    }
    paid_until_ += long_pause;
    const Nanos running = Interval{time_off_processor(call.end), call.length()}.length();
    return call.length() >= long_pause ? static_cast<std::uint8_t>(100 * running / call.length()) : 0;
  }

  static std::uint32_t in_microseconds(Nanos time) {
    return static_cast<std::uint32_t>(std::clamp<Nanos>(time / microsecond, 0, unknown_sleep - 1));
  }

 private:
  static constexpr Nanos long_pause = 100 * microsecond;
  static constexpr Nanos long_call = 10 * microsecond;
  static constexpr Nanos most_saved_readings = 16;

  /// Since the last reading.
  [[gnu::noinline]] Nanos time_off_processor(Nanos now) {
    const Nanos passed = now - read_at_;
    // Some sandboxes count CPU time in ticks of 10 ms. What a tick has too much is kept for later readings.
    const Nanos ran = std::clamp<Nanos>(thread_cpu_time() - cpu_time_, 0, passed);
    const Nanos off = Interval{ran + unread_calls_, passed}.length();
    cpu_time_ += ran;
    read_at_ = now;
    unread_calls_ = 0;
    return off;
  }

  Nanos last_end_ = 0;
  Nanos read_at_ = 0;
  Nanos cpu_time_ = 0;
  Nanos unread_calls_ = 0;
  Nanos asleep_before_work_ = 0;
  Nanos paid_until_ = 0;  ///< Each reading after a call is paid for with `long_pause` of the thread's time.
};

}  // namespace cltare::layer
