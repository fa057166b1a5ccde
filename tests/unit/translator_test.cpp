#include "core/tracing/translator.h"

#include <gmock/gmock.h>

namespace cltare {
namespace {

using enum ApiFunction;
using pool::Body;
using pool::Enqueue;
using pool::Type;
using testing::ElementsAre;

constexpr std::uint64_t queue = 0xA0;
constexpr std::uint64_t program = 0xB0;
constexpr std::uint64_t kernel = 0xC0;
constexpr std::uint64_t event = 0xD0;

/// Feeds the translator the records of a program that has made one queue.
struct Translating : testing::Test {
  Translating() { add_queue(queue, "Card"); }

  /// Each record takes one tick of `now`.
  void add(Type type, ApiFunction function, const Body& body, std::int32_t result = 0) {
    translator.add(thread, process,
                   {type, function, static_cast<std::uint16_t>(body.words().size()), result, now, now},
                   body.words());
    now += tick;
  }
  void add(Type type, ApiFunction function, std::initializer_list<std::uint64_t> words) {
    Body body;
    for (const std::uint64_t word : words) body.add(word);
    add(type, function, body);
  }
  void add_queue(std::uint64_t handle, const char* device, std::uint64_t sub_device = 0) {
    const pool::QueueFacts facts{.queue = handle, .sub_device = sub_device};
    add(Type::queue, {},
        Body().add(facts).add_text("NV").add_text("Platform").add_text(device).add_text("1.0"));
  }
  void name_kernel(const char* name) {
    add(Type::text, {}, Body().add(static_cast<std::uint64_t>(pool::Text::kernel_name)).add_text(name));
    add(Type::kernel, {}, Body().add(kernel).add(program));
  }
  void enqueue(CommandKind kind, Enqueue record, const std::vector<std::uint64_t>& events = {},
               std::int32_t result = 0) {
    record.queue = queue;
    record.kind = static_cast<std::uint32_t>(kind);
    Body body;
    body.add(record);
    for (const std::uint64_t one : events) body.add(one);
    add(Type::enqueue, kind == CommandKind::kernel ? clEnqueueNDRangeKernel : clEnqueueWriteBuffer, body,
        result);
  }

  /// With all that was added so far.
  const Recording& translated() {
    translator.resolve();
    recording.append(translator.take_batch());
    return recording;
  }
  template <class Field>
  auto of_commands(Field field) {
    std::vector<std::decay_t<std::invoke_result_t<Field, Command>>> values;
    for (const Command& command : translated().commands) values.push_back(std::invoke(field, command));
    return values;
  }

  Translator translator;
  Recording recording{{.run = RunInfo{Program{}}}};
  std::uint32_t process = 1;
  ThreadId thread = translator.add_thread(process);
  Nanos now = 100;
  Nanos tick = 1;
};

TEST_F(Translating, ALaunchGetsItsKernelItsSizeAndLaterItsTimestamps) {
  name_kernel("blur");
  enqueue(CommandKind::kernel, {.token = 9, .kernel = kernel, .grid = {{64, 32}, {8, 8}}});
  EXPECT_EQ(translated().commands.at(0).ended_by, 0);
  now = 500;
  add(Type::completion, {}, Body().add(pool::Completion{9, {1, 2, 3, 4}}), -5);
  const Command& command = translated().commands.at(0);
  EXPECT_EQ(recording.name(command.name), "blur");
  EXPECT_EQ(*recording.work_size(command.work_size), (WorkSize{{64, 32}, {8, 8}}));
  EXPECT_EQ(std::tuple(command.timestamps, command.status, command.ended_by),
            std::tuple(Timestamps{1, 2, 3, 4}, -5, 500));
  EXPECT_EQ(recording.calls.at(0).command, command.id);
  EXPECT_EQ(recording.devices.at(recording.device_of(command.queue)).id, "nv/card");
}

TEST_F(Translating, OneThreadCanUseWhatAnotherMadeThoughItsSlotIsReadFirst) {
  now = 300;
  enqueue(CommandKind::kernel, {.kernel = kernel});
  thread = translator.add_thread(process);
  now = 200;
  name_kernel("early");
  now = 400;
  name_kernel("with the same handle, later");
  EXPECT_EQ(recording.name(translated().commands.at(0).name), "early");
}

TEST_F(Translating, ProcessesKeepTheirHandlesApart) {
  name_kernel("first");
  thread = translator.add_thread(process = 2);
  enqueue(CommandKind::kernel, {.kernel = kernel});
  const Command command = translated().commands.at(0);
  EXPECT_EQ(recording.name(command.name), "unknown kernel");
  EXPECT_EQ(recording.device_of(command.queue), no_device);
}

TEST_F(Translating, DetailsReachTheirCallsThoughAllShareOneTime) {
  tick = 0;
  add(Type::call, clReleaseMemObject, {});
  add(Type::allocation, clCreateBuffer, Body().add(pool::Allocation{111, 1}));
  add(Type::program, clCreateProgramWithSource, {program, 5});
  add(Type::build, clBuildProgram, {program, 1});
  translated();
  add(Type::allocation, clCreateBuffer, Body().add(pool::Allocation{222, 2}));
  add(Type::build, clBuildProgram, {program, 1});
  add(Type::build, clBuildProgram, {program, 2});
  std::vector<std::uint64_t> sizes;
  std::vector<std::uint64_t> digests;
  for (const Call& call : translated().calls) {
    sizes.push_back(recording.allocation(call) != nullptr ? recording.allocation(call)->bytes : 0);
    if (const Build* build = recording.build(call)) digests.push_back(build->digest);
  }
  EXPECT_THAT(sizes, ElementsAre(0, 111, 0, 0, 222, 0, 0));
  EXPECT_THAT(digests, ElementsAre(digests.at(0), digests.at(0), testing::Ne(digests.at(0))));
}

TEST_F(Translating, AnEventStandsForTheLatestCommandThatWasGivenItsHandle) {
  enqueue(CommandKind::write, {.event = event});
  enqueue(CommandKind::write, {.event = event}, {event});
  add(Type::user_event, clCreateUserEvent, {event + 1});
  add(Type::wait, clWaitForEvents, {event, event + 1, 0xBAD});
  add(Type::user_signal, clSetUserEventStatus, {event + 1});
  const auto link = [](std::uint32_t waiter, std::uint32_t awaited) {
    return Dependency{CommandId{waiter}, CommandId{awaited}};
  };
  EXPECT_THAT(translated().dependencies, ElementsAre(link(2, 1), link(4, 2), link(4, 3), link(4, 0)));
  EXPECT_EQ(recording.calls.at(3).queue, QueueId{1});
  EXPECT_EQ(recording.calls.at(4).command, CommandId{3});
}

TEST_F(Translating, MemoryIsPageableUnlessItLiesInAMappedBuffer) {
  constexpr std::uint64_t memory = 0x10000;
  enqueue(CommandKind::map, {.host_memory = memory, .bytes = 100, .map_writes = 1});
  for (const std::uint64_t address : {memory - 1, memory + 99, memory + 100})
    enqueue(CommandKind::write, {.host_memory = address, .bytes = 1});
  enqueue(CommandKind::unmap, {.host_memory = memory});
  enqueue(CommandKind::write, {.host_memory = memory, .bytes = 1});
  EXPECT_THAT(of_commands([](const Command& command) { return command.is_pageable; }),
              ElementsAre(false, true, false, true, false, true));
  EXPECT_THAT(of_commands(&Command::bytes), ElementsAre(0, 1, 1, 1, 100, 1)) << "that map reads nothing";
}

TEST_F(Translating, OnlyARefusedLaunchLeavesACommand) {
  enqueue(CommandKind::write, {}, {}, -30);
  enqueue(CommandKind::kernel, {}, {}, -54);
  EXPECT_THAT(of_commands(&Command::kind), ElementsAre(CommandKind::kernel));
  EXPECT_EQ(recording.calls.size(), 2);
}

TEST_F(Translating, OnlyTheFirstCommandToUseALargeBufferHasItAsNew) {
  using Memory = pool::Allocation::Kind;
  for (const auto& [handle, kind] :
       {std::pair(1U, Memory::filled_buffer), {2U, Memory::empty_buffer}, {3U, Memory::filled_buffer}}) {
    add(Type::allocation, clCreateBuffer,
        Body().add(pool::Allocation{.bytes = handle << 24, .handle = handle, .kind = kind}));
    add(Type::argument, clSetKernelArg, {kernel, handle, handle});
  }
  enqueue(CommandKind::write, {.buffers = {3}});
  for (int turn = 0; turn < 2; ++turn) enqueue(CommandKind::kernel, {.kernel = kernel});
  EXPECT_THAT(of_commands(&Command::new_data_mib), ElementsAre(48, 16, 0));
  EXPECT_THAT(of_commands(&Command::new_memory_mib), ElementsAre(0, 32, 0));
}

TEST_F(Translating, AQueueIsForgottenWithItsLastReference) {
  for (const ApiFunction function : {clRetainCommandQueue, clReleaseCommandQueue, clReleaseCommandQueue}) {
    add(Type::queue_call, function, {queue});
    enqueue(CommandKind::write, {});
  }
  EXPECT_THAT(of_commands(&Command::queue), ElementsAre(QueueId{1}, QueueId{1}, QueueId{2}));
  EXPECT_THAT(translator.gaps(), ElementsAre(Gap{Gap::Cause::unknown_queue, now - 1}));
}

TEST_F(Translating, OutsideThePartOnlyObjectsAndCompletionsCount) {
  translator.part = {200, 300};
  name_kernel("blur");
  for (const Nanos time : {150, 250, 350}) {
    now = time;
    enqueue(CommandKind::kernel, {.token = 9, .kernel = kernel});
  }
  add(Type::completion, {}, Body().add(pool::Completion{9, {1, 2, 3, 4}}));
  EXPECT_THAT(of_commands(&Command::ended_by), ElementsAre(351));
  EXPECT_EQ(recording.name(recording.commands.at(0).name), "blur");
  EXPECT_EQ(std::pair(recording.calls.size(), translator.calls_after_part()), std::pair(1UL, 1UL));
}

TEST_F(Translating, QueuesOfOneDeviceShareItAndASubDeviceIsAnother) {
  add_queue(queue + 1, "Card");
  add_queue(queue + 2, "Card", 0xE0);
  ASSERT_EQ(translated().devices.size(), 2);
  EXPECT_EQ(recording.devices[1].id, "nv/card/sub-1");
  EXPECT_EQ(recording.device_of(QueueId{2}), 0);
  EXPECT_EQ(recording.device_of(QueueId{3}), 1);
}

TEST_F(Translating, NothingIsKeptAfterThePart) {
  translated();
  const Recording before = recording;
  translator.part.end = now;
  add_queue(queue + 1, "Other");
  name_kernel("late");
  add(Type::stack, {}, Body().add(pool::StackHead{1}).add(std::uint64_t{7}));
  enqueue(CommandKind::kernel, {.token = 1, .kernel = kernel});
  EXPECT_TRUE(translated() == before);
  EXPECT_EQ(translator.calls_after_part(), 1);
}

TEST(StackTable, CountsWhatItCannotKeep) {
  StackTable table;
  Tables tables;
  Body body;
  for (std::uint32_t number = 1; number <= 5010; ++number) {
    body.clear().add(pool::StackHead{number, 0, number == 1});
    for (std::uint64_t frame = 0; frame < 100; ++frame)
      body.add(pool::NativeFrame{0, frame < 99 ? 1 : number});
    table.add(ThreadId{1}, 1, Type::stack, BodyReader(body.words()), tables);
  }
  Heartbeat heartbeat;
  table.add_limits_to(heartbeat);
  EXPECT_EQ(heartbeat.cut_stacks, 1);
  EXPECT_EQ(heartbeat.dropped_stacks, 9);
  EXPECT_EQ(table.id_of(ThreadId{1}, 5010), StackId{});
}

}  // namespace
}  // namespace cltare
