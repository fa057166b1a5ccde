#include <gmock/gmock.h>

#include "core/io/codec.h"
#include "core/io/frames.h"
#include "core/io/recording_file.h"
#include "tests/support/job_maker.h"
#include "tests/support/program.h"
#include "tests/support/program_maker.h"
#include "tests/unit/any.h"

namespace cltare {
namespace {

using testing::HasSubstr;

Recording read_bytes(std::string_view bytes, std::size_t piece = 4096) {
  return std::get<Recording>(read_stream([&] {
    const std::string next(bytes.substr(0, piece));
    bytes.remove_prefix(next.size());
    return next;
  }));
}

std::string header_of_format_1() {
  return stream_header().replace(8, 1, "\x01");
}

template <class Value>
Value any() {
  return *rc::gen::arbitrary<Value>();
}

Batch any_batch() {
  Batch batch{{.names = any<std::vector<std::string>>()}};
  for (int count = any_between(0, 8); count > 0; --count) {
    const auto begin = any_between<Nanos>(0, latest_time);
    batch.allocations.push_back({any<bool>() ? 0 : any<std::uint64_t>()});
    batch.calls.push_back({begin, any_between<Nanos>(begin, latest_time), ThreadId{any<std::uint32_t>()},
                           NameId{any<std::uint32_t>()}, QueueId{1}, CommandId{any<std::uint32_t>()},
                           any<std::int32_t>(), DetailId{any<std::uint32_t>()}});
    batch.commands.push_back(
        {{any<std::uint64_t>(), any<std::uint64_t>(), 0, ~any<std::uint64_t>()}, any<std::uint64_t>()});
    batch.marks.push_back({any_between<Nanos>(0, latest_time), 0, any<std::uint32_t>(),
                           any<bool>() ? 0 : no_device, Phase::first, any<bool>()});
  }
  if (any<bool>()) batch.heartbeat = {any_between<Nanos>(0, latest_time), batch.calls};
  if (any<bool>()) batch.outcome = Outcome{};
  return batch;
}

Batch sample(int iterations) {
  return JobMaker({fake_device(DeviceType::gpu, "G")})
      .iterations(iterations, {{.upload = millisecond}})
      .batch;
}

RC_GTEST_PROP(FileFormat, ACutOffFileOpensUpToItsLastWholeFrame, ()) {
  std::string bytes = stream_header();
  Recording so_far;
  std::map<std::size_t, Recording> by_length{{bytes.size(), so_far}};
  for (const Batch& batch : {sample(1), any_batch(), any_batch()}) {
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
  const Recording recording(sample(6000));
  EXPECT_TRUE(read_bytes(stream_header() + encode(recording)) == recording);
}

TEST(FileFormat, NoCompletionIsLostToTheFramesOfALargeBatch) {
  ProgramMaker maker({fake_device(DeviceType::gpu, "G")});
  for (int launch = 0; launch < 10'000; ++launch) maker.enqueue({.length = 1});
  Batch batch = maker.whole();
  std::ranges::reverse(batch.completions);
  EXPECT_TRUE(read_bytes(stream_header() + encode(batch)) == maker.finished());

  // Format 1 could put them in frames before their commands'.
  const Batch first{.run = std::exchange(batch.run, {}), .completions = std::exchange(batch.completions, {})};
  EXPECT_TRUE(read_bytes(header_of_format_1() + encode(first) + encode(batch)) == maker.finished());
}

TEST(FileFormat, SkipsFieldsThatItDoesNotKnow) {
  const std::string later_fields = "\xF8\x07\x05\xFA\x07\x02hi";  // Field 127, as a number and as text.
  EXPECT_EQ(read_bytes(stream_header() + encode(sample(1)) + frame(later_fields)), Recording(sample(1)));
}

TEST(FileFormat, KeepsEachKindOfSubject) {
  const DeviceInfo device = fake_device(DeviceType::gpu, "G");
  for (const Subject& subject :
       {Subject(alone({.shape = {1, 2, 3}}, device)), Subject(Program{{"a", "b"}}),
        Subject(Probe{Probe::Kind::transfer, device, 4, 8, 2, true, second, "fault"})}) {
    const Recording recording({.run = RunInfo{subject}, .devices = {device}});
    EXPECT_EQ(read_bytes(stream_header() + encode(recording)), recording);
    EXPECT_EQ(recording.devices, std::vector{device});
  }
}

TEST(FileFormat, Format1sDetailsFindTheirCallsAmongOthersOfTheSameTime) {
  const Batch calls{{.names = {"clReleaseMemObject", "clCreateBuffer"},
                     .calls = {{5, 5, ThreadId{1}, NameId{1}},
                               {5, 5, ThreadId{2}, NameId{2}},
                               {5, 5, ThreadId{1}, NameId{2}},
                               {5, 5, ThreadId{1}, NameId{2}}}}};
  // Field 14 with two rows, in zigzag differences: both begin at 5, on thread 1, and have 10 and 20 bytes.
  using namespace std::string_literals;
  const std::string details = "\x72\x0F\xA0\x06\x02\x0A\x02\x0A\x00\x12\x02\x02\x00\x1A\x02\x14\x14"s;

  const Recording read = read_bytes(header_of_format_1() + encode(Batch{.run = RunInfo{Program{}}}) +
                                    frame(details) + encode(calls));
  std::vector<std::uint64_t> sizes;
  for (const Call& call : read.calls)
    sizes.push_back(read.allocation(call) != nullptr ? read.allocation(call)->bytes : 0);
  EXPECT_THAT(sizes, testing::ElementsAre(0, 0, 10, 20));
}

TEST(FileFormat, EveryFileOfFormat1IsTheSameOnceSavedAgain) {
  for (const char* name : {"format-1", "format-1-auto", "format-1-trace"}) {
    const Recording old = load_recording(fixture(name));
    EXPECT_TRUE(read_bytes(stream_header() + encode(old)) == old) << name;
  }
}

TEST(FileFormat, SaysWhyItCannotRead) {
  const auto reason = [](const std::string& bytes) { return failure_of([&] { read_bytes(bytes); }); };
  std::string newer = stream_header();
  ++newer[8];
  EXPECT_THAT(reason(newer), HasSubstr("newer cltare"));
  EXPECT_THAT(reason("%PDF-1.7"), HasSubstr("not a cltare file"));
  EXPECT_THAT(reason(""), HasSubstr("is empty"));
  EXPECT_THAT(reason(stream_header() + frame("\x32\x7F")), HasSubstr("damaged"));
  EXPECT_THAT(reason(stream_header() + encode(Batch{{.calls = {{.begin = -1}}}})), HasSubstr("out of range"));
  EXPECT_THAT(reason(stream_header() + encode(Batch{{.calls = {{2, 1}}}})),
              HasSubstr("ends before it begins"));
}

TEST(FileFormat, RefusesPastTheSizeLimit) {
  constexpr std::size_t most = 1'000'000;
  Batch batch;
  batch.calls.assign(most / 2, Call{1, 2});
  const std::string bytes = stream_header() + encode(batch) + encode(batch);
  const auto read = [&](std::string all) {
    return std::get<Recording>(read_stream([&] { return std::exchange(all, {}); }, most));
  };
  EXPECT_EQ(read(bytes).events(), most);
  EXPECT_THAT([&] { read(bytes + encode(batch)); },
              testing::ThrowsMessage<Failure>(HasSubstr("more than 1 million calls and commands")));
}

}  // namespace
}  // namespace cltare
