#include "core/layer/sleep_meter.h"

#include <gtest/gtest.h>

#include <thread>

namespace cltare {
namespace {

TEST(SleepMeter, TheLayersOwnWaitsAreNoSleepOfTheProgram) {
  const auto nap = [] {
    const Nanos begin = host_time();
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    return Interval{begin, host_time()};
  };
  layer::SleepMeter meter;
  meter.end_pause(host_time());
  const Interval call = nap();
  meter.end_call(call);
  const Interval after_call = nap();
  meter.end_work(after_call);
  nap();
  meter.begin_work(host_time());
  const Interval before_call = nap();
  meter.end_work(before_call);
  const Nanos end = host_time();
  const Nanos asleep = meter.end_pause(end) * microsecond;
  EXPECT_GT(asleep, 15 * millisecond);
  EXPECT_LE(asleep, end - call.end - after_call.length() - before_call.length());
}

}  // namespace
}  // namespace cltare
