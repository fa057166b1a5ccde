#include "core/layer/pending_events.h"

#include <gtest/gtest.h>

#include <set>

namespace cltare {
namespace {

/// Events that end when the test says so, on queues that are only addresses.
struct Pending : testing::Test {
  cl_command_queue queue_at(std::size_t index) {
    return reinterpret_cast<cl_command_queue>(&addresses.at(index));
  }
  std::uint64_t add(std::size_t queue) {
    events.add({.queue = queue_at(queue), .token = ++tokens});
    return tokens;
  }
  auto taker() {
    return [this](const layer::PendingEvents::Entry& entry) {
      ++questions;
      return ended.erase(entry.token) > 0;
    };
  }

  layer::PendingEvents events;
  std::array<char, 100> addresses{};
  std::set<std::uint64_t> ended;
  std::uint64_t tokens = 0;
  int questions = 0;
};

TEST_F(Pending, AWaitAsksAboutFewHoweverManyAreUnfinished) {
  for (int count = 0; count < 100'000; ++count) add(count % 100);
  for (int wait = 0; wait < 1000; ++wait) {
    ended.insert(add(7));
    events.offer_some(queue_at(7), 4, true, taker());
    ASSERT_TRUE(ended.empty());
  }
  EXPECT_LE(questions, 1000 * 11);
}

TEST_F(Pending, QueuesTakeTurnsAndAFullLookFindsTheRest) {
  for (std::size_t queue = 0; queue < 100; ++queue) ended.insert(add(queue));
  for (int wait = 0; wait < 25; ++wait) events.offer_some(nullptr, 4, false, taker());
  EXPECT_TRUE(events.is_empty());
  add(0);
  ended.insert(add(0));
  add(0);
  events.offer_some(queue_at(0), 4, true, taker());
  EXPECT_EQ(ended.size(), 1);
  events.offer_all(taker());
  EXPECT_TRUE(ended.empty());
  EXPECT_FALSE(events.is_empty());
}

}  // namespace
}  // namespace cltare
