#include "core/session/tracing/ring_reader.h"

#include <gmock/gmock.h>

#include <random>

#include "tests/unit/any.h"

namespace cltare {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Words = std::vector<std::uint64_t>;
using Record = std::tuple<Nanos, std::int32_t, Words>;  ///< Its end, its result and its body.

/// A ring in ordinary memory, with both of its ends.
struct Rings : testing::Test {
  void write(const ring::Head& head, const Words& body = {}) const {
    std::uint64_t position = shared->head;
    for (const std::uint64_t word : ring::pack(head, body.size()))
      shared->words[position++ % ring::capacity] = word;
    for (const std::uint64_t word : body) shared->words[position++ % ring::capacity] = word;
    shared->head = position;
  }

  std::vector<Record> drain(Nanos until = latest_time) {
    std::vector<Record> records;
    is_sound = reader.drain(until, [&](const ring::Head& head, std::span<const std::uint64_t> body) {
      records.emplace_back(head.end, head.result, Words(body.begin(), body.end()));
    });
    return records;
  }

  ring::Ring* shared = new ring::Ring();
  RingReader reader{{shared, [](ring::Ring* ring) { delete ring; }}};
  bool is_sound = true;
};

TEST_F(Rings, RecordsComeBackWholeAcrossTheEndOfTheRing) {
  std::mt19937_64 random(1);
  for (Nanos time = 1; shared->head < 3 * ring::capacity;) {
    std::vector<Record> written(random() % 50);
    for (auto& [end, result, body] : written) {
      end = time++;
      result = -static_cast<std::int32_t>(random() % 1002);
      body.assign(random() % (ring::Body::most_words + 1), random());
      write({.result = result, .end = end}, body);
    }
    ASSERT_EQ(drain(), written);
    ASSERT_TRUE(is_sound);
    ASSERT_EQ(shared->tail, shared->head);
  }
}

TEST_F(Rings, ARecordThatEndsLaterStaysForTheNextTime) {
  for (const Nanos end : {10, 20, 21}) write({.end = end}, {7});
  EXPECT_THAT(drain(20), ElementsAre(Record{10, 0, {7}}, Record{20, 0, {7}}));
  EXPECT_EQ(shared->tail, 8);
  EXPECT_THAT(drain(21), ElementsAre(Record{21, 0, {7}}));
}

TEST_F(Rings, DamageIsReportedAndLaterRecordsAreStillRead) {
  const std::vector<std::function<void()>> damages{
      [&] { write({.begin = 9, .end = 8}); },     [&] { write({.begin = -1}); },
      [&] { write({.end = latest_time + 1}); },   [&] { write({}, Words(ring::Body::most_words + 1)); },
      [&] { write({}, {1, 2}), --shared->head; }, [&] { shared->head += ring::capacity + 1; },
  };
  for (const auto& damage : damages) {
    damage();
    EXPECT_THAT(drain(), IsEmpty());
    EXPECT_FALSE(is_sound);
    write({.end = 5}, {3});
    EXPECT_THAT(drain(), ElementsAre(Record{5, 0, {3}}));
    EXPECT_TRUE(is_sound);
  }
}

RC_GTEST_PROP(RingBody, GivesBackItsTextAndZerosPastItsEnd, ()) {
  const auto text = *rc::gen::arbitrary<std::string>();
  ring::Body body;
  BodyReader whole(body.add_text(text).add(std::uint64_t{42}).words());
  RC_ASSERT(whole.take_text() == text);
  RC_ASSERT(whole.take() == 42U);
  RC_ASSERT(whole.take() == 0U);

  const std::size_t kept = any_between<std::size_t>(1, body.words().size());
  BodyReader cut_short(body.words().first(kept));
  RC_ASSERT(cut_short.take_text() == text.substr(0, 8 * (kept - 1)));
  RC_ASSERT(cut_short.take<ring::Enqueue>().bytes == 0U);
}

}  // namespace
}  // namespace cltare
