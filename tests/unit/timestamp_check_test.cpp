#include "core/model/timestamp_check.h"

#include <gtest/gtest.h>

namespace cltare {
namespace {

/// Of rounds of commands that are under way together. The clock steps in the middle of the tenth.
std::optional<std::string> verdict_on_step_across(Nanos commands) {
  TimestampCheck check(1);
  TimerTally tally;
  for (Nanos round = 1; round < 20; ++round) {
    const Nanos begin = round * 50 * millisecond;
    const auto stamp = [](Nanos time) {
      return static_cast<std::uint64_t>(
          time + (time > 500 * millisecond + 500 * microsecond ? 50 * millisecond : 0));
    };
    for (Nanos index = 0; index < commands; ++index) {
      const Nanos queued = begin + index * 10 * microsecond;
      const Nanos start = begin + (1 + index) * millisecond;
      const Timestamps stamps{
          .queued = stamp(queued), .start = stamp(start), .end = stamp(start + millisecond)};
      check.take({stamps, {queued, queued + microsecond}, begin + 20 * millisecond, CommandKind::kernel},
                 tally);
    }
  }
  return tally.verdict();
}

TEST(TimestampCheck, TheFewCommandsThatOneStepSpoilsAreOneFault) {
  EXPECT_EQ(verdict_on_step_across(4), std::nullopt);
  EXPECT_NE(verdict_on_step_across(16), std::nullopt);
}

}  // namespace
}  // namespace cltare
