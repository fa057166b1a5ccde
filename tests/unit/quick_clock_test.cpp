#include "core/io/quick_clock.h"

#include <gtest/gtest.h>

namespace cltare {
namespace {

TEST(QuickClock, StaysWithTheTrueClockAndNeverGoesBack) {
  QuickClock clock;
  Nanos previous = 0;
  Nanos worst = 0;
  for (const Nanos end = host_time() + 100 * millisecond; previous < end;) {
    const Nanos before = host_time();
    const Nanos time = clock.now();
    worst = std::max({worst, before - time, time - host_time()});
    ASSERT_GE(time, previous);
    previous = time;
  }
  EXPECT_LE(worst, 5 * microsecond);
}

}  // namespace
}  // namespace cltare
