// Each prediction against the same made-up program with its remedy made.
#include <gmock/gmock.h>

#include "core/analysis/timeline/lanes.h"
#include "core/model/operations.h"
#include "core/report/advice.h"
#include "core/report/text_report.h"
#include "tests/support/job_maker.h"
#include "tests/support/program_maker.h"
#include "tests/unit/any.h"
#include "tests/unit/findings.h"
#include "tests/unit/made_up_devices.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::HasSubstr;

using Turn = std::function<void(ProgramMaker&, int turn)>;

Recording loop_of(int turns, const Turn& turn) {
  ProgramMaker maker({gpu});
  for (int done = 0; done < turns; ++done) turn(maker, done);
  maker.call_from_lines({99});
  maker.finish();
  return maker.finished();
}

Nanos wall_of(const Recording& recording) {
  return analyse(recording).total.overall.wall();
}

/// How far the finding's saving is from the true one, as a share of the slow program's time.
double error_of(const char* id, const Recording& slow, const Recording& fixed) {
  return std::abs(fraction(
      finding_of(slow, id).at("saving_ns").get<Nanos>() - (wall_of(slow) - wall_of(fixed)), wall_of(slow)));
}

CommandId at_line(ProgramMaker& maker, std::uint32_t line, const Work& work) {
  maker.call_from_lines({line});
  return maker.enqueue(work);
}

/// As a probe would have measured a launch: its call, its pace in a full queue, and a round trip.
void add_prices(Tables& tables, event_prices::Event event, std::array<Nanos, 3> times, Nanos run) {
  using namespace event_prices;
  for (const Way way : {Way::enqueue, Way::in_batch, Way::round_trip})
    tables.timings.push_back(
        {name_of(Small::launch, way, event), {times.at(static_cast<std::size_t>(way))}, {run}});
}

RC_GTEST_PROP(Savings, OfDroppedWaitsAreThoseOfTheProgramWithoutThem, ()) {
  const Work step{.length = any_between(us, 50 * us),
                  .latency = any_between(us, 9 * us),
                  .call = any_between(us, 9 * us)};
  const Nanos own_code = any_between(0L, 60 * us);
  const Nanos lag = any_between(5 * us, 30 * us);
  const auto program = [&](bool waits) {
    Recording made = loop_of(500, [&](ProgramMaker& maker, int /*turn*/) {
      at_line(maker, 1, step);
      if (waits) maker.finish(lag);
      maker.pause(own_code);
    });
    add_prices(made, event_prices::Event::profiled, {step.call, step.latency + step.length, 0}, step.length);
    add_prices(made, event_prices::Event::none, {step.call, step.latency + step.length, 0}, 0);
    return made;
  };
  RC_ASSERT(error_of("sync-every-launch", program(true), program(false)) < 0.005);
}

TEST(Savings, TheDriversMeasuredPriceAndTheLayersTimeAreTakenOut) {
  Recording traced = loop_of(1000, [](ProgramMaker& maker, int /*turn*/) {
    at_line(maker, 1, {.length = 4 * us, .call = 10 * us});
    maker.finish(2 * us);
    maker.pause(3 * us);
  });
  traced.heartbeat = {.own_time = ms};
  EXPECT_EQ(report_of(traced)["prediction"]["untraced_ns"], 18 * ms);
  EXPECT_THAT(report_of(traced)["notes"].dump(), HasSubstr("price for events, which was not measured"));

  add_prices(traced, event_prices::Event::none, {3 * us, 3 * us, 8 * us}, 0);
  add_prices(traced, event_prices::Event::profiled, {10 * us, 10 * us, 16 * us}, 4 * us);
  EXPECT_EQ(report_of(traced)["prediction"]["untraced_ns"], 10 * ms);
  EXPECT_EQ(report_of(traced)["tracing_cost_ns"], 9 * ms);
  EXPECT_THAT(report_of(traced)["headline"].dump(),
              HasSubstr("10.0 ms → 5 ms (predicted; with tracing, it took 19.0 ms)"));

  traced.queues[0].was_profiled = true;
  for (Command& command : traced.commands) command.gives_event = true;
  EXPECT_EQ(report_of(traced)["prediction"]["untraced_ns"], 18 * ms) << "it pays that price untraced too";
}

TEST(Savings, WhatSamplingCostsShortCommandsOnACpuIsNamedAsLeftOut) {
  const auto is_named = [](const DeviceInfo& device, Nanos kernel) {
    ProgramMaker maker({device});
    for (int turn = 0; turn < 1000; ++turn) {
      at_line(maker, 1, {.length = kernel});
      maker.finish();
      maker.spend(us);
    }
    return report_of(maker.finished())["notes"].dump().find("leaves out sampling") != std::string::npos;
  };
  EXPECT_TRUE(is_named(cpu, 20 * us));
  EXPECT_FALSE(is_named(cpu, ms));
  EXPECT_FALSE(is_named(gpu, 20 * us));
}

TEST(Savings, AnOverlapThatMayBreakTheProgramNamesTheSafeChange) {
  const Recording traced = loop_of(50, [](ProgramMaker& maker, int /*turn*/) {
    at_line(maker, 1, {.length = 10 * ms});
    at_line(maker, 2, {.kind = CommandKind::read, .length = us, .bytes = 4096, .is_blocking = true});
    maker.call_from({{.function = "update", .file = "app.c", .line = 7}});
    maker.spend(20 * ms);
  });
  EXPECT_THAT(finding_of(traced, "host-bound").dump(), HasSubstr("keep the order and speed up update."));
}

TEST(Savings, TheLayersDetoursAreNoOwnCodeOnTheTimeline) {
  ProgramMaker maker({gpu});
  maker.call_from_lines({1});
  maker.enqueue({.length = ms});
  maker.records().detours.push_back({maker.now() + ms, maker.now() + 61 * ms, ThreadId{1}});
  maker.pause(64 * ms);
  maker.finish();
  const Recording recording = maker.finished();
  const std::vector<Lane> lanes = make_lanes(recording, analyse(recording));
  ASSERT_EQ(lanes.at(1).kind, Lane::Kind::own_code);
  Nanos drawn = 0;
  lanes[1].rows.at(0)->walk_from(0, [&](const Item& item) {
    drawn += item.activity.span.length();
    return true;
  });
  EXPECT_EQ(drawn, 4 * ms);
}

TEST(Savings, TheLayersDetoursCountWhereTheyWereAlsoBeforeAUserEventAndAtTheEnd) {
  ProgramMaker maker({gpu});
  const CommandId gate = maker.user_event(ProgramMaker::start + 100 * ms);
  at_line(maker, 1, {.length = ms, .after = {gate}});
  maker.records().detours.push_back({maker.now(), maker.now() + 60 * ms, ThreadId{1}});
  maker.signal(gate);
  maker.finish();
  maker.records().detours.push_back({maker.now(), maker.now() + 7 * ms, ThreadId{1}});
  maker.pause(10 * ms);
  EXPECT_EQ(report_of(maker.finished())["tracing_cost_ns"], 67 * ms);
}

TEST(Savings, ASleepSavesOnlyWhatTheKernelDidNotHide) {
  const auto program = [](Nanos nap) {
    return loop_of(40, [&](ProgramMaker& maker, int /*turn*/) {
      at_line(maker, 1, {.length = 2 * ms});
      maker.sleep(nap);
      at_line(maker, 3, {.kind = CommandKind::read, .length = us, .bytes = 4, .is_blocking = true});
    });
  };
  const json found = finding_of(program(20 * ms), "host-bound");
  EXPECT_EQ(found["evidence"]["cause"], "asleep");
  EXPECT_EQ(found["site"]["line"], 3);
  EXPECT_EQ(found["saving_ns"], 40 * 18 * ms);
  EXPECT_EQ(finding_of(program(0), "host-bound"), nullptr);
  const Recording slow = program(20 * ms);
  EXPECT_THAT(run_text(ShownRun({slow, analyse(slow)})), HasSubstr("At app.c:3\n    Also at app.c:1\n"));
}

TEST(Savings, OverlappingSavesTheShorterOfHostAndDevice) {
  const auto with = [](Nanos kernel, Nanos own_code) {
    return finding_of(loop_of(100,
                              [&](ProgramMaker& maker, int /*turn*/) {
                                at_line(maker, 1, {.length = kernel});
                                maker.call_from_lines({2});
                                maker.finish();
                                maker.pause(own_code);
                              }),
                      "host-bound");
  };
  EXPECT_NEAR(with(3 * ms, ms)["saving_ns"].get<double>(), 100 * ms, 3 * ms);
  EXPECT_NEAR(with(ms, 3 * ms)["saving_ns"].get<double>(), 100 * ms, 3 * ms);
  EXPECT_EQ(with(ms, 30 * ms)["evidence"]["cause"], "own-work");
  EXPECT_EQ(with(ms, 30 * ms)["saving_ns"], nullptr);
  EXPECT_EQ(with(5 * ms, ms), nullptr);
}

TEST(Savings, AThreadThatOnlyJoinsItsWorkerEndsSoonerToo) {
  ProgramMaker maker({gpu});
  maker.call_from_lines({1});
  maker.call("clCreateBuffer", us);
  maker.switch_to(maker.add_thread());
  maker.pause(2 * us);
  for (int turn = 0; turn < 100; ++turn) {
    at_line(maker, 2, {.length = 10 * us});
    maker.finish(90 * us);
  }
  maker.switch_to(ThreadId{1});
  maker.sleep(10 * ms + 50 * us);
  maker.call("clReleaseMemObject", us);
  EXPECT_EQ(finding_of(maker.finished(), "sync-every-launch")["saving_ns"], 99 * 90 * us);
}

TEST(Savings, ACallbackOnTheDriversThreadHoldsNothingUp) {
  ProgramMaker maker({gpu});
  maker.call_from_lines({1});
  maker.build(1, second);
  maker.enqueue({.length = ms});
  maker.finish();
  maker.switch_to(maker.add_thread());
  for (int turn = 0; turn < 2; ++turn) {
    maker.call("clReleaseMemObject", us);
    maker.pause(turn == 0 ? second : 0);
  }
  EXPECT_EQ(finding_of(maker.finished(), "slow-build")["saving_ns"], second);
}

TEST(Savings, APollingThreadWaitsNoLongerThanItsCommand) {
  const auto program = [](bool rebuilds) {
    return loop_of(10, [&](ProgramMaker& maker, int turn) {
      const CommandId work = at_line(maker, 1, {.length = 5 * ms});
      if (rebuilds || turn == 0) maker.build(7, 3 * ms);
      do maker.call("clGetEventInfo", 10 * us);
      while (maker.now() < maker.ran(work).end);
    });
  };
  EXPECT_EQ(wall_of(program(true)), wall_of(program(false)));
  EXPECT_EQ(finding_of(program(true), "repeated-build"), nullptr) << "the builds hide behind the kernel";
}

TEST(Savings, OnlyTheAdviceThatIsShownCounts) {
  DeviceInfo cpu = fake_device(DeviceType::cpu, "C");
  cpu.shares_host_memory = true;
  ProgramMaker maker({cpu});
  for (std::uint32_t turn = 1; turn <= 10; ++turn) {
    at_line(maker, 1, {.kind = CommandKind::write, .length = 3 * ms, .bytes = 1 << 20, .is_blocking = true});
    maker.add_digest(42);
    at_line(maker, 2, {.length = ms});
  }
  maker.finish();
  const json report = report_of(maker.finished());
  EXPECT_EQ(finding_of(maker.finished(), "repeated-transfer")["saving_ns"], 27 * ms);
  EXPECT_EQ(finding_of(maker.finished(), "transfer-bound")["saving_ns"], 30 * ms);
  EXPECT_EQ(finding_of(maker.finished(), "transfer-bound")["within"], "repeated-transfer");
  EXPECT_EQ(report["prediction"], (json{{"untraced_ns", 40 * ms}, {"fixed_ns", 13 * ms}}));
  EXPECT_THAT(report["headline"].get<std::string>(), HasSubstr("40.0 ms → 13 ms"));
}

TEST(Savings, RowsOfSmallWritesBecomeOne) {
  const auto program = [](int pieces) {
    return loop_of(4, [&](ProgramMaker& maker, int /*turn*/) {
      const std::uint64_t bytes = 100'000U / pieces;
      for (int piece = 0; piece < pieces; ++piece)
        at_line(maker, 1,
                {.kind = CommandKind::write,
                 .length = 100 * us / pieces,
                 .latency = 20 * us,
                 .call = 5 * us,
                 .bytes = bytes,
                 .is_blocking = true,
                 .accesses =
                     between(CommandKind::write, 1, {piece * bytes, (piece + 1) * bytes}, piece * bytes)});
      at_line(maker, 2, {.length = ms});
    });
  };
  EXPECT_LT(error_of("small-transfers", program(200), program(1)), 0.001);
  EXPECT_EQ(finding_of(program(200), "launch-bound")["within"], "small-transfers");
  EXPECT_EQ(finding_of(program(20), "small-transfers"), nullptr);
}

TEST(Savings, ReadingAScalarLessOftenSavesUpToAllButTheLastRead) {
  const auto program = [](int period) {
    return loop_of(400, [&](ProgramMaker& maker, int turn) {
      at_line(maker, 1, {.length = 40 * us});
      if (turn % period == period - 1)
        at_line(maker, 2,
                {.kind = CommandKind::read, .length = us, .call = 60 * us, .bytes = 4, .is_blocking = true});
    });
  };
  EXPECT_LT(error_of("small-transfers", program(1), program(400)), 0.001);
  EXPECT_EQ(finding_of(program(1), "small-transfers")["basis"], "assumed");
  EXPECT_EQ(finding_of(program(1), "small-transfers")["evidence"]["each_iteration"], true);
  EXPECT_EQ(finding_of(program(20), "small-transfers"), nullptr);
}

TEST(Savings, FreshBuffersPayForPageFaultsInsideTheKernel) {
  DeviceInfo cpu = fake_device(DeviceType::cpu, "C");
  cpu.compute_units = 2;
  ProgramMaker maker({cpu});
  for (Nanos turn = 1; turn <= 11; ++turn) {
    maker.allocate(64 << 20);
    // Of the kernel's 20 ms on both cores, the system has 15.
    maker.records().allocations.back() = {64 << 20, false, turn * 5 * ms, turn * 15 * ms};
    at_line(maker, 2, {.length = 10 * ms, .new_memory_mib = 64});
    maker.finish();
    maker.call("clReleaseMemObject");
  }
  const json found = finding_of(maker.finished(), "repeated-allocation");
  EXPECT_NEAR(found["evidence"]["first_touch_ns"].get<double>(), 75 * ms, us);
  EXPECT_NEAR(found["saving_ns"].get<double>(), 75 * ms, us);
}

TEST(Savings, ABuildTakesWithItTheLaunchesThatItHeldUp) {
  const Recording lazy = loop_of(4, [](ProgramMaker& maker, int turn) {
    maker.build(turn, 200 * ms);
    at_line(maker, 1, {.length = ms, .latency = turn < 3 ? 200 * ms : 0});
  });
  EXPECT_NEAR(finding_of(lazy, "slow-build")["saving_ns"].get<double>(), 800 * ms, 4 * ms);
}

TEST(Savings, PinnedMemoryNeedsItsMeasuredRate) {
  Recording staged = loop_of(10, [](ProgramMaker& maker, int /*turn*/) {
    at_line(maker, 1,
            {.kind = CommandKind::write,
             .length = 4 * ms,
             .bytes = operations::priced_transfer_bytes,
             .is_blocking = true,
             .is_pageable = true});
    at_line(maker, 2, {.length = ms});
  });
  EXPECT_EQ(finding_of(staged, "pageable-transfer")["saving_ns"], nullptr);
  staged.timings.push_back({"upload pinned", {ms}});
  EXPECT_EQ(finding_of(staged, "pageable-transfer")["saving_ns"], 30 * ms);
  staged.timings.back().by_clock = {4 * ms};
  EXPECT_EQ(finding_of(staged, "pageable-transfer")["within"], "transfer-bound");
}

TEST(Savings, AreNotPredictedWithoutTimestamps) {
  const Recording untimed = loop_of(100, [](ProgramMaker& maker, int /*turn*/) {
    at_line(maker, 1, {.length = 10 * us, .has_timestamps = false});
    maker.finish(50 * us);
  });
  EXPECT_EQ(finding_of(untimed, "sync-every-launch")["saving_ns"], nullptr);
  EXPECT_EQ(report_of(untimed)["prediction"]["fixed_ns"], nullptr);
}

TEST(Savings, LeadTheAdviceAndTinyOnesAreLeftOut) {
  const auto with_rebuilds = [](Nanos build) {
    return loop_of(100, [&](ProgramMaker& maker, int /*turn*/) {
      maker.call_from_lines({1});
      maker.build(7, build);
      at_line(maker, 2, {.length = ms});
      maker.finish(200 * us);
    });
  };
  const auto actions = [](const Recording& recording) {
    const Analysis analysis = analyse(recording);
    std::vector<std::string> all;
    for (const Advice& advice : advice_for(ShownRun({recording, analysis})))
      if (!advice.saving.empty()) all.push_back(advice.action + ": " + advice.saving);
    return all;
  };
  EXPECT_THAT(actions(with_rebuilds(100 * us)),
              testing::ElementsAre("Wait once for many launches: 30 ms", "Build each program once: 9.9 ms"));
  EXPECT_THAT(actions(with_rebuilds(20 * us)), testing::ElementsAre("Wait once for many launches: 22 ms"));
}

TEST(Savings, WithNoFindingTheRestOfTheTimeIsNamed) {
  ProgramMaker maker({gpu});
  maker.call("clCreateContext", 30 * ms);
  maker.enqueue({.length = 10 * ms});
  maker.finish();
  const Recording recording = maker.finished();
  EXPECT_THAT(describe_lack_of_advice({recording, analyse(recording)}),
              HasSubstr("computes for only 25% of the time. The rest is mostly start"));
}

}  // namespace
}  // namespace cltare
