// The timing, the graph and the sweep, on made-up programs whose true times are known.
#include <gmock/gmock.h>

#include <random>

#include "core/analysis/replay/replay.h"
#include "core/analysis/timeline/lanes.h"
#include "core/io/codec.h"
#include "core/io/frames.h"
#include "core/io/recording_file.h"
#include "core/report/json_report.h"
#include "tests/support/job_maker.h"
#include "tests/support/program_maker.h"
#include "tests/unit/any.h"
#include "tests/unit/made_up_devices.h"

namespace cltare {
namespace {

using enum Category;
using Times = std::map<Category, Nanos>;

Times times_in(const Budget& budget) {
  Times times;
  for (const Segment& segment : budget.segments()) times[segment.category] += segment.time;
  return times;
}

Times times_of(const ProgramMaker& maker) {
  return times_in(analyse(maker.finished()).total.overall);
}

/// Several threads, devices, queues and lists of events. Its times are a few nanoseconds, so many are equal.
struct RandomProgram {
  RandomProgram() {
    std::mt19937 random(any_between(0U, UINT32_MAX));
    const auto below = [&](std::size_t limit) { return static_cast<std::uint32_t>(random() % limit); };
    for (std::uint32_t more = below(4); more > 0; --more) maker.add_thread();
    std::vector queues{QueueId{1}, QueueId{2}};
    for (std::uint32_t more = below(3); more > 0; --more) queues.push_back(maker.add_queue(below(2), true));
    const auto some_events = [&](std::uint32_t count) {
      std::vector<CommandId> events;
      while (!commands.empty() && events.size() < count)
        events.push_back(commands[below(commands.size())].first);
      return events;
    };
    using enum CommandKind;
    constexpr std::array kinds{kernel, kernel, write, read, marker, barrier};
    for (int steps = any_between(1, 60); steps > 0; --steps) {
      maker.switch_to_earliest();
      const QueueId queue = queues[below(queues.size())];
      const CommandKind kind = kinds[below(kinds.size())];
      const Work work{.kind = kind,
                      .length = below(9),
                      .latency = below(3),
                      .call = below(2),
                      .after = some_events(below(3)),
                      .is_blocking = (kind == write || kind == read) && below(3) == 0};
      switch (below(9)) {
        case 0: maker.pause(below(6)); break;
        case 1: maker.call("clGetDeviceInfo", below(2)); break;
        case 2: maker.finish(below(3), queue); break;
        case 3:
          if (!commands.empty()) maker.wait_for(some_events(1 + below(2)), below(3));
          break;
        default: commands.emplace_back(maker.enqueue(work, queue), work);
      }
    }
  }

  ProgramMaker maker{{gpu, cpu}};
  std::vector<std::pair<CommandId, Work>> commands;
};

RC_GTEST_PROP(AnyProgram, HasEachCommandWhereItRanAndReadyWhenItCouldRun, ()) {
  const RandomProgram program;
  const Recording recording = program.maker.finished();
  const Timing timing = analyse(recording).timing;
  for (const auto& [id, work] : program.commands) {
    const Command& command = *timing.calls.command(id);
    const PlacedCommands& on_device = timing.devices[recording.device_of(command.queue)].commands;
    RC_ASSERT(timing.placed_index(command) != no_index);
    const PlacedCommand placed = on_device[timing.placed_index(command)];
    RC_ASSERT(placed.running() == program.maker.ran(id));
    // It is ready when the driver's rules say, or later if its device was busy with another queue's command.
    const Nanos could_run = placed.at.start - work.latency;
    bool was_device_busy = false;
    for (const PlacedCommand& other : on_device)
      was_device_busy |=
          other.record != &command && other.at.start <= placed.at.start && other.at.end > could_run;
    // A blocking call, or a wait on another thread, flushes it before the driver's own SUBMIT.
    RC_ASSERT(placed.ready >= could_run - work.call);
    RC_ASSERT(placed.ready <= (was_device_busy ? placed.at.start : could_run));
  }
}

RC_GTEST_PROP(AnyProgram, HasABudgetThatAddsUpAndExplainsEveryWait, ()) {
  const RandomProgram program;
  const Recording recording = program.maker.finished();
  const Budgets total = analyse(recording).total;
  std::array<Nanos, 3> computing{};  // For each device, and then for either.
  for (Nanos time = total.span.begin; time < total.span.end; ++time) {
    std::array<bool, 3> is_computing{};
    for (const Command& command : recording.commands) {
      if (command.kind == CommandKind::kernel && program.maker.ran(command.id).contains(time))
        is_computing[recording.device_of(command.queue)] = is_computing[2] = true;
    }
    for (std::size_t index = 0; index < computing.size(); ++index)
      computing[index] += is_computing[index] ? 1 : 0;
  }
  RC_ASSERT((std::array{total.devices[0][compute], total.devices[1][compute], total.overall[compute]}) ==
            computing);
  for (const Budget& budget : {total.devices[0], total.devices[1], total.overall}) {
    RC_ASSERT(budget.wall() == recording.marks.back().time - ProgramMaker::start);
    RC_ASSERT(budget[wait] == 0);
  }
  RC_ASSERT(total.overall[unexplained] == 0);
  RC_ASSERT(total.overall[idle] == 0);
}

RC_GTEST_PROP(AnyProgram, ReplaysToItsWallTime, ()) {
  const Recording recording = RandomProgram().maker.finished();
  const Analysis analysis = analyse(recording);
  const auto replayed = [&](std::vector<Edit> edits) {
    return replay(recording, analysis, analysis.prices, analysis.total.span, std::move(edits));
  };
  RC_ASSERT(replayed({}) == analysis.total.overall.wall());
  RC_ASSERT(replayed({[](Step& step) { step.run /= 2; }}) <= analysis.total.overall.wall());
}

RC_GTEST_PROP(AnyProgram, HasEveryNanosecondOfEveryCallOnTheTimeline, ()) {
  const Recording recording = RandomProgram().maker.finished();
  const Analysis analysis = analyse(recording);
  std::vector<Nanos> drawn(recording.calls.size());
  for (const Lane& lane : make_lanes(recording, analysis)) {
    if (lane.kind != Lane::Kind::calls) continue;
    for (const SharedRow& row : lane.rows)
      row->walk_from(0, [&](const Item& part) { return drawn[part.source] += part.activity.span.length(); });
  }
  for (std::size_t index = 0; index < drawn.size(); ++index)
    RC_ASSERT(drawn[index] == recording.calls[index].span().length());
}

RC_GTEST_PROP(AnyProgram, GivesOneReportHoweverItsRecordsArrive, ()) {
  const ProgramMaker maker = RandomProgram().maker;
  Batch first = maker.whole();
  Batch rest{.outcome = std::exchange(first.outcome, {})};
  for_each_table([&](auto table) {
    const auto cut = (first.*table).begin() + any_between<std::size_t>(0, (first.*table).size() + 1);
    (rest.*table).assign(cut, (first.*table).end());
    (first.*table).erase(cut, (first.*table).end());
  });
  rest.completions = std::exchange(first.completions, {});
  std::ranges::shuffle(rest.completions, std::mt19937(any_between(0U, 1000U)));
  std::string bytes = stream_header() + encode(first) + encode(rest);
  const auto read = std::get<Recording>(read_stream([&] { return std::exchange(bytes, {}); }));
  const Recording whole = maker.finished();
  RC_ASSERT(read == whole);
  RC_ASSERT(run_json(ShownRun({read, analyse(read)}), nullptr) ==
            run_json(ShownRun({whole, analyse(whole)}), nullptr));
}

TEST(Program, ABlockingReadIsOnlyPartlyADownload) {
  ProgramMaker maker({gpu});
  maker.enqueue({.length = 9 * ms, .latency = 7 * us, .call = 3 * us});
  maker.enqueue(
      {.kind = CommandKind::read, .length = ms, .latency = 20 * us, .call = 5 * us, .is_blocking = true});
  EXPECT_EQ(times_of(maker), (Times{{compute, 9 * ms}, {download, ms + 25 * us}, {launch, 10 * us}}));
  const Total read = analyse(maker.finished()).calls.at(0);
  EXPECT_EQ(read.name, "clEnqueueReadBuffer");
  EXPECT_EQ(read.waiting, 9 * ms + 7 * us);
}

TEST(Program, AnOutOfOrderQueueWaitsOnlyForEventsAndBarriers) {
  ProgramMaker maker({gpu});
  const QueueId queue = maker.add_queue(0, true);
  const CommandId slow = maker.enqueue({.length = 8 * ms}, queue);
  const CommandId quick = maker.enqueue({.kind = CommandKind::write, .length = ms}, queue);
  maker.wait_for({quick}, 9 * ms);  // It outlasts the kernel too, but that is not what it waits for.
  maker.enqueue({.kind = CommandKind::barrier, .after = {slow}}, queue);
  maker.enqueue({.length = 2 * ms, .latency = 30 * us}, queue);
  maker.finish(4 * us, queue);
  EXPECT_EQ(times_of(maker), (Times{{compute, 10 * ms}, {launch, 30 * us}, {sync, 2 * ms + 4 * us}}));
  const Total waited = analyse(maker.finished()).calls.at(0);
  EXPECT_EQ(waited.name, "clWaitForEvents");
  EXPECT_EQ(waited.waiting, ms);
}

TEST(Program, WaitingForAUserEventIsTheProgramsOwnTime) {
  ProgramMaker maker({gpu});
  const CommandId gate = maker.user_event(ProgramMaker::start + 40 * ms);
  maker.enqueue({.length = ms, .latency = 6 * us, .after = {gate}});
  maker.finish(2 * us);
  maker.switch_to(maker.add_thread());
  maker.signal(gate);
  EXPECT_EQ(times_of(maker), (Times{{compute, ms}, {launch, 6 * us}, {sync, 2 * us}, {host, 40 * ms}}));
}

TEST(Program, SoItIsBehindAMarkerWithoutTimestamps) {
  ProgramMaker maker({gpu});
  const CommandId gate = maker.user_event(ProgramMaker::start + 40 * ms);
  maker.enqueue({.kind = CommandKind::marker, .after = {gate}, .has_timestamps = false});
  maker.enqueue({.length = ms});
  maker.finish();
  maker.switch_to(maker.add_thread());
  maker.signal(gate);
  EXPECT_EQ(times_of(maker), (Times{{compute, ms}, {host, 40 * ms}}));
}

TEST(Program, MapsWithoutTimestampsLeaveTheTimerTrusted) {
  ProgramMaker maker({gpu});
  maker.enqueue({.length = 5 * ms});
  maker.enqueue({.kind = CommandKind::map, .length = 2 * ms, .is_blocking = true, .has_timestamps = false});
  EXPECT_EQ(analyse(maker.finished()).timing.devices[0].timer, Timer::device);
  EXPECT_EQ(times_of(maker), (Times{{compute, 5 * ms}, {download, 2 * ms}}));
}

TEST(Program, OneFaultAndOneMoreInAHundredCostOnlyThoseCommands) {
  const auto timing_of = [](int launches) {
    ProgramMaker maker({gpu});
    for (int index = 0; index < launches; ++index) {
      maker.enqueue({.length = ms, .has_timestamps = index != 7 && index != 8});
      maker.finish();
    }
    return std::pair(analyse(maker.finished()).timing.devices[0].timer, times_of(maker));
  };
  EXPECT_EQ(timing_of(100), std::pair(Timer::device, Times{{compute, 98 * ms}, {wait, 2 * ms}}));
  EXPECT_EQ(timing_of(99), std::pair(Timer::none, Times{{wait, 99 * ms}}));
}

TEST(Program, NvidiaQueuesLateOnceThreadsCompete) {
  const auto compute_on = [](std::uint32_t vendor) {
    DeviceInfo device = gpu;
    device.vendor_id = vendor;
    ProgramMaker maker({device});
    maker.add_thread();
    for (int turn = 0; turn < 20; ++turn) {
      maker.switch_to_earliest();
      maker.enqueue({.length = ms, .call = 10 * microsecond});
    }
    maker.finish();
    Recording recording = maker.finished();
    for (Command& command : recording.commands)
      command.timestamps.queued = command.timestamps.submit = command.timestamps.start;
    return analyse(recording).total.overall[compute];
  };
  EXPECT_EQ(compute_on(nvidia_vendor), 20 * ms);
  EXPECT_EQ(compute_on(amd_vendor), 0);
}

TEST(Program, ADeviceIdlesWhileAnotherWorksButNotDuringABuild) {
  ProgramMaker maker({gpu, cpu});
  maker.build(1, 3 * ms);
  maker.enqueue({.length = 5 * ms});
  maker.finish();
  maker.pause(ms);
  const Budgets total = analyse(maker.finished()).total;
  EXPECT_EQ(times_in(total.devices[0]), (Times{{compute, 5 * ms}, {compile, 3 * ms}, {host, ms}}));
  EXPECT_EQ(times_in(total.devices[1]), (Times{{idle, 5 * ms}, {compile, 3 * ms}, {host, ms}}));
}

TEST(Program, AWaitForWorkWhoseRecordNeverCameIsNotSync) {
  ProgramMaker maker({gpu});
  maker.enqueue({.length = 30 * ms, .call = 4 * us});
  maker.finish();
  Batch cut_off = maker.whole();
  cut_off.commands.clear();
  cut_off.heartbeat = {cut_off.calls.back().end, {cut_off.calls.back()}};
  cut_off.calls.pop_back();
  EXPECT_EQ(times_in(analyse(Recording(cut_off)).total.overall), (Times{{wait, 30 * ms + 4 * us}}));
}

}  // namespace
}  // namespace cltare
