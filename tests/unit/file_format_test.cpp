#include <gmock/gmock.h>

#include "core/io/codec.h"
#include "core/io/frames.h"
#include "core/io/trace_file.h"
#include "core/session/tracing/size_limit.h"
#include "tests/support/traces.h"
#include "tests/unit/any.h"

namespace cltare {
namespace {

using testing::HasSubstr;

Trace read_bytes(std::string_view bytes, std::size_t piece = 4096) {
  return std::get<Trace>(read_recording([&] {
    const std::string next(bytes.substr(0, piece));
    bytes.remove_prefix(next.size());
    return next;
  }));
}

template <class Value>
Value any() {
  return *rc::gen::arbitrary<Value>();
}

Trace any_batch() {
  Trace batch{.names = any<std::vector<std::string>>()};
  for (int count = any_between(0, 8); count > 0; --count) {
    batch.calls.push_back({any_between<Nanos>(0, latest_time), any_between<Nanos>(0, latest_time),
                           ThreadId{any<std::uint32_t>()}, NameId{any<std::uint32_t>()}, QueueId{1},
                           CommandId{any<std::uint32_t>()}, any<std::int32_t>()});
    batch.commands.push_back(
        {{any<std::uint64_t>(), any<std::uint64_t>(), 0, ~any<std::uint64_t>()}, any<std::uint64_t>()});
    batch.marks.push_back({any_between<Nanos>(0, latest_time), 0, any<std::uint32_t>(),
                           any<bool>() ? 0 : no_device, Phase::first, any<bool>()});
  }
  if (any<bool>()) batch.pulse = {any_between<Nanos>(0, latest_time), batch.calls};
  if (any<bool>()) batch.outcome = Outcome{};
  return batch;
}

Trace sample(int iterations) {
  return TraceMaker({fake_device(DeviceType::gpu, "G")})
      .iterations(iterations, {{.upload = millisecond}})
      .finished();
}

RC_GTEST_PROP(FileFormat, ACutOffFileOpensUpToItsLastWholeFrame, ()) {
  std::string bytes = stream_header();
  Trace so_far;
  std::map<std::size_t, Trace> by_length{{bytes.size(), so_far}};
  for (const Trace& batch : {sample(1), any_batch(), any_batch()}) {
    so_far.append(batch);
    bytes += encode(batch);
    by_length[bytes.size()] = so_far;
  }
  RC_ASSERT(read_bytes(bytes, 1 + any_between(0, 100)) == so_far);
  const std::size_t cut =
      stream_header().size() + any_between<std::size_t>(0, bytes.size() - stream_header().size());
  RC_ASSERT(read_bytes(bytes.substr(0, cut)) == std::prev(by_length.upper_bound(cut))->second);
}

RC_GTEST_PROP(FileFormat, AnyChangedByteIsReported, ()) {
  std::string bytes = stream_header() + encode(sample(2)) + encode(any_batch());
  bytes[any_between<std::size_t>(0, bytes.size())] ^= static_cast<char>(1 + any_between(0, 255));
  RC_ASSERT(failure_of([&] { read_bytes(bytes); }) != "no failure");
}

TEST(FileFormat, ALargeRunTakesSeveralFrames) {
  const Trace trace = sample(6000);
  EXPECT_TRUE(read_bytes(stream_header() + encode(trace)) == trace);
}

TEST(FileFormat, SkipsFieldsThatItDoesNotKnow) {
  const std::string later_fields = "\xF8\x07\x05\xFA\x07\x02hi";  // Field 127, as a number and as text.
  EXPECT_EQ(read_bytes(stream_header() + encode(sample(1)) + frame(later_fields)), sample(1));
}

TEST(FileFormat, SaysWhyItCannotRead) {
  const auto reason = [](const std::string& bytes) { return failure_of([&] { read_bytes(bytes); }); };
  std::string newer = stream_header();
  newer[8] = 2;
  EXPECT_THAT(reason(newer), HasSubstr("newer cltare"));
  EXPECT_THAT(reason("%PDF-1.7"), HasSubstr("not a cltare file"));
  EXPECT_THAT(reason(""), HasSubstr("is empty"));
  EXPECT_THAT(reason(stream_header() + frame("\x32\x7F")), HasSubstr("damaged"));
  EXPECT_THAT(reason(stream_header() + encode(Trace{.calls = {{.begin = -1}}})), HasSubstr("out of range"));
}

TEST(FileFormat, RefusesPastTheSizeLimitWhichATraceStopsShortOf) {
  constexpr std::size_t most = 1'000'000;
  const Trace batch{.calls = std::vector(most / 2, Call{1, 2}), .pulse = Pulse{}};
  const auto read_three = [&](SizeLimit limit) {
    std::string bytes = stream_header();
    for (Trace one : {batch, batch, batch}) {
      limit.apply(one);
      bytes += encode(one);
    }
    return std::get<Trace>(read_recording([&] { return std::exchange(bytes, {}); }, most));
  };
  const Trace kept = read_three(SizeLimit(most));
  EXPECT_EQ(kept.events(), most);
  EXPECT_EQ(kept.pulse.value_or(Pulse{}).lost_records, most / 2);
  EXPECT_THAT([&] { read_three(SizeLimit(2 * most)); },
              testing::ThrowsMessage<Failure>(HasSubstr("more than 1 million calls and commands")));
}

}  // namespace
}  // namespace cltare
