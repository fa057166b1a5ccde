// Each rule that a traced program can meet, at its threshold and with its exact figures.
#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/job_maker.h"
#include "tests/support/program_maker.h"
#include "tests/unit/any.h"
#include "tests/unit/findings.h"
#include "tests/unit/made_up_devices.h"

namespace cltare {
namespace {

using nlohmann::json;

/// Of a program for one GPU that does `turn` so many times.
json after_turns(const char* id, int turns, const std::function<void(ProgramMaker&)>& turn) {
  ProgramMaker maker({gpu});
  for (; turns > 0; --turns) turn(maker);
  return figures_of(maker.finished(), id);
}

TEST(ProgramFindings, Failure) {
  ProgramMaker maker({gpu});
  maker.call("clCreateBuffer", ms);
  Batch crashed = maker.whole();
  crashed.heartbeat = {maker.now(), std::exchange(crashed.calls, {})};
  crashed.outcome = {.error = Error{ErrorCode::crash}, .exit_status = 128 + SIGSEGV};
  const auto cause = [&] { return figures_of(Recording(crashed), "failure")["cause"]; };
  EXPECT_EQ(
      figures_of(Recording(crashed), "failure"),
      R"({"cost_ns": 0, "code": "crash", "device": null, "call": "clCreateBuffer", "cause": "call", "signal": 11,
                "kernel": null, "module": null, "blocked_ns": 0, "inferred": true})"_json);
  crashed.heartbeat->crash = {SIGSEGV, 1, "libdriver.so"};
  EXPECT_EQ(cause(), "unknown") << "a thread that made no call may be the driver's";
  crashed.heartbeat->crash->was_sent = true;
  EXPECT_EQ(cause(), "outside");
  crashed.outcome = {.error = Error{ErrorCode::out_of_memory}, .exit_status = 128 + SIGKILL};
  EXPECT_EQ(cause(), "out-of-memory");
  crashed.outcome = {.error = Error{ErrorCode::interrupted}, .exit_status = 128 + SIGINT};
  EXPECT_EQ(figures_of(Recording(crashed), "failure"), nullptr);
}

TEST(ProgramFindings, EachKernelGetsItsOwnCompile) {
  ProgramMaker maker({gpu});
  maker.enqueue({.length = ms, .latency = 900 * ms, .name = "long"});
  maker.enqueue({.length = 2 * ms, .latency = 50 * ms, .name = "light"});
  maker.finish();
  const Recording recording = maker.finished();
  const json figures = figures_of(recording, "launch-time-compile");
  EXPECT_EQ(std::tuple(figures["kernel"], figures["compile_ns"], figures["compute_ns"], figures["cost_ns"]),
            std::tuple("long", 900 * ms, ms, 950 * ms));
  EXPECT_EQ(analyse(recording).kernels.at(0).hidden_compile, 50 * ms);
}

TEST(ProgramFindings, ARunWithLostRecordsHasUnseenWorkAndNoFindingAboutWaits) {
  ProgramMaker maker({gpu});
  for (int turn = 0; turn < 20; ++turn) {
    maker.enqueue({.length = 10 * us});
    maker.finish(ms);
  }
  Batch batch = maker.whole();
  EXPECT_NE(figures_of(Recording(batch), "sync-every-launch"), nullptr);
  batch.heartbeat = {.lost_records = 7, .gaps = {{Gap::Cause::lost_records}}};
  EXPECT_EQ(figures_of(Recording(batch), "sync-every-launch"), nullptr);
  EXPECT_EQ(figures_of(Recording(batch), "unseen-work"),
            R"({"cost_ns": 0, "causes": ["lost-records"], "names": [], "since_ns": null, "lost": 7})"_json);
}

TEST(ProgramFindings, FailedCall) {
  EXPECT_EQ(after_turns("failed-call", 3, [](auto& maker) { maker.call("clCreateBuffer").result = -61; }),
            R"({"cost_ns": 0, "call": "clCreateBuffer", "kernel": null, "result": -61, "in_command": false,
                "count": 3, "later_failures": 0})"_json);
  EXPECT_EQ(after_turns("failed-call", 2, [](auto& maker) { maker.enqueue({.status = -5}); }),
            R"({"cost_ns": 0, "call": "clEnqueueNDRangeKernel", "kernel": "step", "result": -5,
                "in_command": true, "count": 2, "later_failures": 0})"_json);
  EXPECT_EQ(after_turns("failed-call", 1, [](auto& maker) { maker.call("clGetDeviceIDs").result = -1; }),
            nullptr);
  EXPECT_EQ(after_turns("failed-call", 1, [](auto& maker) { maker.call("clGetDeviceInfo").result = -30; }),
            nullptr);
}

TEST(ProgramFindings, UntrustedTimer) {
  EXPECT_EQ(after_turns("untrusted-timer", 1, [](auto& maker) { maker.enqueue({.has_timestamps = false}); }),
            R"({"cost_ns": 0, "device": "fake/G", "fault": "a command's timestamps are zero or missing",
                "host_timed": false})"_json);
}

TEST(ProgramFindings, LaunchTimeCompile) {
  const auto with_stall = [](Nanos stall) {
    return after_turns("launch-time-compile", 4, [&](ProgramMaker& maker) {
      maker.enqueue({.length = 2 * ms, .latency = std::exchange(stall, 10 * us)});
      maker.finish();
    });
  };
  EXPECT_EQ(with_stall(25 * ms),
            R"({"cost_ns": 25000000, "device": "fake/G", "kernel": "step", "launch_ns": 27000000,
      "compute_ns": 2000000, "compile_ns": 25000000, "later_launch_ns": 2010000, "compiles": 1, "recompiles": 0})"_json);
  EXPECT_EQ(with_stall(25 * ms - 1), nullptr);
}

TEST(ProgramFindings, RepeatedBuild) {
  EXPECT_EQ(after_turns("repeated-build", 3, [](auto& maker) { maker.build(7, 500 * us); }),
            R"({"cost_ns": 1000000, "builds": 2})"_json);
  EXPECT_EQ(after_turns("repeated-build", 3, [](auto& maker) { maker.build(7, 499 * us); }), nullptr);
  EXPECT_EQ(after_turns("repeated-build", 3, [](auto& maker) { maker.build(maker.now(), ms); }), nullptr);
  std::uint32_t process = 1;
  const auto in_new_process = [&](ProgramMaker& maker) {
    maker.switch_to(maker.add_thread(++process));
    maker.build(7, ms);
  };
  EXPECT_EQ(after_turns("repeated-build", 3, in_new_process), nullptr);
}

TEST(ProgramFindings, RepeatedAllocation) {
  const auto turn = [](ProgramMaker& maker) {
    maker.allocate(4096, 7 * us);
    maker.call("clReleaseMemObject", 2 * us);
  };
  EXPECT_EQ(after_turns("repeated-allocation", 11, turn),
            R"({"cost_ns": 90000, "buffers": 10, "bytes": 4096, "buffers_of_that_size": 10,
                "first_touch_ns": 0})"_json);
  EXPECT_EQ(after_turns("repeated-allocation", 10, turn), nullptr);
  EXPECT_EQ(after_turns("repeated-allocation", 99, [](auto& maker) { maker.allocate(4096); }), nullptr);
}

RC_GTEST_PROP(ProgramFindings, CountEveryBufferThoughCallsShareTheirTimes, ()) {
  const json figures = after_turns("repeated-allocation", 60, [](ProgramMaker& maker) {
    maker.allocate(4096, any_between(0, 2));
    maker.call("clSetKernelArg", any_between(0, 2));
    maker.call("clReleaseMemObject", any_between(0, 2));
  });
  RC_ASSERT(figures.at("buffers") == 59);
}

TEST(ProgramFindings, Leak) {
  const auto turn = [](ProgramMaker& maker) {
    maker.enqueue({.length = us, .call = us, .gives_event = true});
  };
  EXPECT_EQ(after_turns("leak", 21, turn), R"({"cost_ns": 0, "object": "event", "unreleased": 21})"_json);
  EXPECT_EQ(after_turns("leak", 20, turn), nullptr);
  const auto tidy_turn = [&](ProgramMaker& maker) {
    turn(maker);
    maker.call("clReleaseEvent", us);
  };
  EXPECT_EQ(after_turns("leak", 99, tidy_turn), nullptr);

  ProgramMaker maker({gpu});
  for (int index = 0; index < 99; ++index) turn(maker);
  Batch with_a_gap = maker.whole();
  with_a_gap.heartbeat = {.gaps = {{Gap::Cause::lost_records}}};
  EXPECT_EQ(figures_of(Recording(with_a_gap), "leak"), nullptr);
}

TEST(ProgramFindings, SyncEveryLaunch) {
  const auto with = [](int turns, Nanos kernel, bool reads) {
    return after_turns("sync-every-launch", turns, [&](ProgramMaker& maker) {
      maker.enqueue({.length = kernel, .latency = 6 * us, .call = us});
      maker.finish(3 * us);
      if (reads) maker.enqueue({.kind = CommandKind::read, .length = us, .is_blocking = true});
      maker.pause(50 * us);
    });
  };
  EXPECT_EQ(
      with(11, 100 * us, false),
      R"({"cost_ns": 100000, "device": "fake/G", "launches": 11, "waits": 10, "estimated": false})"_json);
  EXPECT_EQ(with(10, 100 * us, false), nullptr);
  EXPECT_EQ(with(11, 101 * us, false), nullptr);
  EXPECT_EQ(with(11, 100 * us, true), nullptr);
}

TEST(ProgramFindings, LateFlush) {
  const auto with_delay = [](Nanos delay, Nanos submitted_earlier = 0) {
    return after_turns("late-flush", 2, [&](ProgramMaker& maker) {
      maker.enqueue({.length = ms, .call = 2 * us, .held_for = delay - submitted_earlier});
      maker.pause(delay);
      maker.finish();
    });
  };
  EXPECT_EQ(with_delay(2500 * us),
            R"({"cost_ns": 5000000, "device": "fake/G", "commands": 2, "longest_ns": 2500000})"_json);
  EXPECT_EQ(with_delay(2499 * us), nullptr);
  EXPECT_NE(with_delay(5 * ms, us), nullptr) << "the clocks agree only within an enqueue call";
  EXPECT_EQ(with_delay(5 * ms, 10 * us), nullptr);
  const auto slow_enqueue = [](ProgramMaker& maker) {
    maker.enqueue({.length = ms, .call = 10 * ms});
    maker.pause(8 * ms);
    maker.finish();
  };
  EXPECT_EQ(after_turns("late-flush", 2, slow_enqueue), nullptr);
}

TEST(ProgramFindings, SerialisedDevices) {
  const auto with = [](Nanos head_start, bool is_chained) {
    ProgramMaker maker({gpu, cpu});
    const CommandId first = maker.enqueue({.length = 30 * ms});
    const QueueId copies = maker.add_queue(0);
    maker.enqueue({.kind = CommandKind::copy, .length = head_start, .is_blocking = true}, copies);
    maker.enqueue({.length = 10 * ms, .after = std::vector(is_chained ? 1 : 0, first)}, QueueId{2});
    for (const QueueId queue : {QueueId{1}, QueueId{2}}) maker.finish(0, queue);
    return figures_of(maker.finished(), "serialised-devices");
  };
  EXPECT_EQ(with(29 * ms, false), R"({"cost_ns": 9000000, "device": "fake/G", "other_device": "fake/C",
      "compute_ns": 30000000, "other_compute_ns": 10000000, "together_ns": 1000000})"_json);
  EXPECT_EQ(with(28 * ms, false), nullptr);
  EXPECT_EQ(with(30 * ms, true), nullptr);
}

TEST(ProgramFindings, TransferBoundAndPageableTransfer) {
  const auto with = [](const char* id, std::uint64_t bytes, bool is_pageable) {
    return after_turns(id, 2, [&](ProgramMaker& maker) {
      maker.enqueue({.kind = CommandKind::write,
                     .length = 3 * ms,
                     .bytes = bytes,
                     .is_blocking = true,
                     .is_pageable = is_pageable});
      maker.enqueue({.length = ms});
      maker.finish();
    });
  };
  json figures = R"({"cost_ns": 6000000, "device": "fake/G", "per_iteration": false, "wall_ns": 8000000,
      "compute_ns": 2000000, "transfer_ns": 6000000, "hidden_copy_ns": 0, "bytes": 524288,
      "call": "clEnqueueWriteBuffer", "calls": 2})"_json;
  EXPECT_EQ(with("transfer-bound", 256 << 10, false), figures);
  EXPECT_EQ(with("transfer-bound", (256 << 10) - 1, false), nullptr);
  figures["pageable_ns"] = 6 * ms;
  EXPECT_EQ(with("pageable-transfer", 256 << 10, true), figures);
  EXPECT_EQ(with("pageable-transfer", 256 << 10, false), nullptr);
}

TEST(ProgramFindings, LaunchBound) {
  const auto with_kernel = [](Nanos kernel) {
    return after_turns("launch-bound", 100, [&](ProgramMaker& maker) {
      maker.enqueue({.length = kernel, .latency = 30 * us, .call = 4 * us});
      maker.finish(6 * us);
    });
  };
  EXPECT_EQ(with_kernel(39 * us),
            R"({"cost_ns": 4000000, "device": "fake/G", "per_iteration": false, "wall_ns": 7900000,
      "compute_ns": 3900000, "transfer_ns": 0, "hidden_copy_ns": 0, "bytes": 0, "launching_ns": 4000000,
      "call": "clFinish", "calls": 100})"_json);
  EXPECT_EQ(with_kernel(40 * us), nullptr);
}

TEST(ProgramFindings, RulesForIterationsApplyToAnyRunThatHasThem) {
  Nanos length = 48 * ms;
  const json figures = after_turns("slowing-down", 8, [&](ProgramMaker& maker) {
    maker.begin_region(Phase::iteration);
    maker.enqueue({.length = length += 2 * ms});
    maker.finish();
  });
  EXPECT_EQ(figures,
            R"({"cost_ns": 56000000, "iterations": 8, "early_ns": 50000000, "late_ns": 62000000,
      "kernel": null, "onset": 4, "onset_ns": 5156000000})"_json);
}

}  // namespace
}  // namespace cltare
