#include <gmock/gmock.h>
#include <sys/mman.h>

#include <random>

#include "core/io/clock.h"
#include "core/io/pool_writer.h"
#include "core/tracing/body_reader.h"
#include "core/tracing/pool_reader.h"
#include "core/tracing/size_limit.h"
#include "tests/support/program.h"
#include "tests/unit/any.h"

namespace cltare {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using BodyWords = std::vector<std::uint64_t>;
using Record =
    std::tuple<Nanos, std::int32_t, BodyWords>;  ///< Its end after `start`, its result and its body.

/// A pool with both ends of one slot.
struct Pools : testing::Test {
  ~Pools() override { munmap(&shared, sizeof shared); }

  void write(Nanos end, const BodyWords& body = {}, std::int32_t result = 0) {
    writer.write({.result = result, .begin = start, .end = start + end}, body);
  }

  std::vector<Record> drain(Nanos until = second) {
    std::vector<Record> records;
    reader.drain(cursor, start + until, [&](const pool::Head& head, std::span<const std::uint64_t> body) {
      records.emplace_back(head.end - start, head.result, BodyWords(body.begin(), body.end()));
    });
    return records;
  }

  const TestFolder folder;
  PoolReader reader{folder.path()};
  const Descriptor file{open(reader.path().c_str(), O_RDWR)};
  pool::Pool& shared = *static_cast<pool::Pool*>(
      mmap(nullptr, sizeof(pool::Pool), PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), 0));
  pool::Writer writer{shared, *pool::Writer::take_slot(shared, 1, 77)};
  PoolReader::Cursor cursor = reader.take_new_slots().at(0);
  Nanos start = host_time();
};

TEST_F(Pools, RecordsComeBackWholeAndTheirChunksAreUsedAgain) {
  std::mt19937_64 random(1);
  for (Nanos time = 1; time < 20'000;) {
    std::vector<Record> written(random() % 50);
    for (auto& [end, result, body] : written) {
      end = time++;
      result = -static_cast<std::int32_t>(random() % 1002);
      body.assign(random() % (pool::Body::most_words + 1), random());
      write(end, body, result);
    }
    ASSERT_EQ(drain(), written);
  }
  EXPECT_EQ(shared.control.lost, 0);
  EXPECT_LT(shared.take_chunk(), 3);
}

TEST_F(Pools, ARecordThatEndsLaterStaysForTheNextTime) {
  for (const Nanos end : {10, 20, 21}) write(end, {7});
  EXPECT_THAT(drain(20), ElementsAre(Record{10, 0, {7}}, Record{20, 0, {7}}));
  EXPECT_THAT(drain(21), ElementsAre(Record{21, 0, {7}}));
}

TEST_F(Pools, DamageCountsAsLostAndLaterRecordsAreStillRead) {
  pool::Chunk& chunk = shared.chunks[1];
  const std::vector<std::function<void()>> damages{
      [&] { write(-1); }, [&] { write(latest_time); }, [&] { writer.write({.begin = -1}); },
      [&] { write(1), chunk.words[chunk.used - pool::head_words] |= 0xFFFF0000; }};
  std::uint64_t lost = 0;
  for (const auto& damage : damages) {
    damage();
    EXPECT_THAT(drain(), IsEmpty());
    EXPECT_EQ(shared.control.lost, ++lost);
    write(5, {3});
    EXPECT_THAT(drain(), ElementsAre(Record{5, 0, {3}}));
  }
  for (const std::uint32_t next : {pool::most_chunks, 1U}) {
    chunk.next = next;
    EXPECT_THAT(drain(), IsEmpty());
  }
}

TEST_F(Pools, AFullPoolLosesRecordsUntilItIsRead) {
  const BodyWords body(pool::Body::most_words);
  std::size_t written = 0;
  for (; shared.control.lost == 0; ++written) write(1, body);
  EXPECT_EQ(shared.control.first_loss, start);
  EXPECT_EQ(drain().size(), written - 1);
  write(2, body);
  EXPECT_EQ(drain().size(), 1);
}

TEST_F(Pools, FoldedQueriesKeepTheirCountAndTheirTime) {
  std::mt19937_64 random(2);
  pool::Polling asked;
  Nanos now = start;
  for (std::uint32_t run = 0; run < 40; ++run) {
    for (std::uint64_t turn = random() % 5000; turn > 0; --turn, now += 9 * microsecond) {
      writer.write_query({.begin = now, .end = now + 30}, run % 3);
      asked = {asked.count + 1, asked.time + 30};
    }
  }
  pool::Polling seen;
  std::size_t records = 0;
  const auto add = [&](const pool::Head& head, std::span<const std::uint64_t> body) {
    const auto [count, time] = head.type == pool::Type::polling ? BodyReader(body).take<pool::Polling>()
                                                                : pool::Polling{1, head.end - head.begin};
    seen = {seen.count + count, seen.time + time};
    ++records;
  };
  reader.drain(cursor, now, add);
  reader.drain_polling(cursor, add);
  EXPECT_EQ(std::pair(seen.count, seen.time), std::pair(asked.count, asked.time));
  EXPECT_LT(records, 40 * 40);
}

TEST_F(Pools, ADozenPollsOfAShortKernelFoldToo) {
  for (Nanos launch = start; launch < start + 100; ++launch) {
    for (int poll = 0; poll < 12; ++poll)
      writer.write_query({.function = ApiFunction::clGetEventInfo, .begin = launch, .end = launch}, 1);
    writer.write({.function = ApiFunction::clFlush, .begin = launch, .end = launch});
  }
  EXPECT_EQ(drain().size(), 1 + 100 * 4);
}

TEST_F(Pools, ASlotIsFreeAgainOnceItsProcessHasLetGo) {
  struct flock lock = pool::lock_of(1);
  fcntl(file.number(), F_OFD_SETLK, &lock);
  EXPECT_EQ(reader.is_attached(1), true);
  EXPECT_EQ(reader.is_attached(2), false);
  reader.free_slot(cursor);
  pool::Writer::take_slot(shared, 2, 77);
  const PoolReader::Cursor next = reader.take_new_slots().at(0);
  EXPECT_EQ(std::tuple(next.slot, next.process, next.own_id), std::tuple(cursor.slot, 2, 77));
}

TEST(SizeLimit, EndsARecordingWhileItStillOpensAndMemoryIsLeft) {
  constexpr std::uint64_t plenty = std::uint64_t{1} << 40;
  EXPECT_EQ(limit_reached(most_events / 10 * 9, plenty), std::nullopt);
  EXPECT_EQ(limit_reached(most_events - pool::most_chunks * pool::Chunk::capacity / pool::head_words, plenty),
            Gap::Cause::size_limit);
  EXPECT_EQ(limit_reached(10'000'000, 1 << 30), Gap::Cause::memory_limit);
}

RC_GTEST_PROP(RecordBody, GivesBackItsTextAndZerosPastItsEnd, ()) {
  const auto text = *rc::gen::arbitrary<std::string>();
  pool::Body body;
  BodyReader whole(body.add_text(text).add(std::uint64_t{42}).words());
  RC_ASSERT(whole.take_text() == text);
  RC_ASSERT(whole.take() == 42U);
  RC_ASSERT(whole.take() == 0U);

  const std::size_t kept = any_between<std::size_t>(1, body.words().size());
  BodyReader cut_short(body.words().first(kept));
  RC_ASSERT(cut_short.take_text() == text.substr(0, 8 * (kept - 1)));
  RC_ASSERT(cut_short.take<pool::Enqueue>().bytes == 0U);
}

}  // namespace
}  // namespace cltare
