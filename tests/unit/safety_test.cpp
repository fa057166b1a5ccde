// Which remedy a finding gets where the obvious one would break the program.
#include <gmock/gmock.h>

#include "tests/support/job_maker.h"
#include "tests/support/program_maker.h"
#include "tests/unit/findings.h"
#include "tests/unit/made_up_devices.h"

namespace cltare {
namespace {

using enum Access::Use;
using testing::HasSubstr;

constexpr std::uint64_t mib = 1 << 20;

Recording turns_of(int count, const std::function<void(ProgramMaker&, int)>& turn) {
  ProgramMaker maker({gpu});
  maker.add_queue(0);
  maker.add_queue(0, true);
  for (int done = 0; done < count; ++done) turn(maker, done);
  maker.call_from_lines({99});
  maker.finish();
  return maker.finished();
}

/// "upload-once, observed", or "none".
std::string remedy_of(const Recording& recording, const char* id) {
  const nlohmann::json found = finding_of(recording, id);
  return found.is_null() ? "none"
                         : found["remedy"].get<std::string>() + ", " + found["basis"].get<std::string>();
}

void transfer(ProgramMaker& maker, CommandKind kind, std::uint32_t buffer, std::uint64_t digest,
              bool blocks = true, std::uint64_t bytes = mib) {
  maker.call_from_lines({kind == CommandKind::write ? 1U : 2U});
  maker.enqueue({.kind = kind,
                 .length = bytes < mib ? us : ms,
                 .call = 50 * us,
                 .bytes = bytes,
                 .is_blocking = blocks,
                 .accesses = between(kind, buffer, {0, bytes}, mib)});
  if (digest != 0) maker.add_digest(digest);
}

void launch_on(ProgramMaker& maker, std::vector<Access> arguments, bool has_new_values = false,
               QueueId queue = QueueId{1}) {
  maker.call_from_lines({3});
  maker.enqueue({.length = 10 * us,
                 .call = 20 * us,
                 .accesses = std::move(arguments),
                 .has_new_values = has_new_values},
                queue);
}

TEST(Safety, TheSameBytesAreUploadedOnceOnlyIfTheyStayInThatPlace) {
  const auto with = [](const std::function<void(ProgramMaker&, int)>& after, int targets = 1) {
    return remedy_of(turns_of(20,
                              [&](ProgramMaker& maker, int turn) {
                                transfer(maker, CommandKind::write, 1 + turn % targets, 7);
                                after(maker, turn);
                              }),
                     "repeated-transfer");
  };
  const auto reading = [](ProgramMaker& maker, int) { launch_on(maker, {in_buffer(1, reads)}); };
  EXPECT_EQ(with(reading), "upload-once, observed");
  EXPECT_EQ(with(reading, 2), "upload-once, observed");
  EXPECT_EQ(with(reading, 20), "restore-on-device, observed");
  EXPECT_EQ(
      with([](auto& maker, int turn) { launch_on(maker, {in_buffer(1, turn == 13 ? may_write : reads)}); }),
      "restore-on-device, observed");
  EXPECT_EQ(with([](auto& maker, int) { launch_on(maker, {in_buffer(1, may_write, {mib, 2 * mib})}); }),
            "upload-once, observed");
  EXPECT_EQ(with([](auto& maker, int) { launch_on(maker, {in_buffer(1, may_write, {mib - 1, 2 * mib})}); }),
            "restore-on-device, observed");
  EXPECT_EQ(with([](auto& maker, int turn) {
              if (turn % 5 == 0) launch_on(maker, {in_buffer(1, reads)});
            }),
            "upload-once, observed");
}

TEST(Safety, AKernelThatMayWriteIsClearedOnlyByACheckBeforeEveryUpload) {
  const auto with = [](std::uint64_t found_once) {
    return remedy_of(turns_of(20,
                              [&](ProgramMaker& maker, int turn) {
                                transfer(maker, CommandKind::write, 1, 7);
                                if (const std::uint64_t found = turn == 13 ? found_once : 7)
                                  maker.add_digest(found, Digest::Source::overwritten);
                                launch_on(maker, {in_buffer(1)});
                              }),
                     "repeated-transfer");
  };
  EXPECT_EQ(with(7), "upload-once, observed");
  EXPECT_EQ(with(8), "restore-on-device, observed");
  EXPECT_EQ(with(0), "restore-on-device, observed");
}

TEST(Safety, EveryUploadOfALineMustBeKnownToBeTheSame) {
  const auto with = [](std::uint64_t last) {
    return finding_of(
        turns_of(20, [&](ProgramMaker& maker,
                         int turn) { transfer(maker, CommandKind::write, 1, turn < 19 ? 7 : last); }),
        "repeated-transfer");
  };
  EXPECT_EQ(with(7)["evidence"]["compared"], 20);
  EXPECT_EQ(with(8), nullptr);
  EXPECT_EQ(with(0), nullptr);
}

TEST(Safety, ARoundTripIsCopiedWhereTheBufferNoLongerHasIt) {
  const auto with = [](std::uint32_t target, bool blocks, std::uint64_t change) {
    return turns_of(10, [&](ProgramMaker& maker, int turn) {
      launch_on(maker, {in_buffer(1)});
      // Without a wait, the upload's digest is of what the memory held before.
      transfer(maker, CommandKind::read, 1, blocks ? turn + 1 : 0, blocks);
      transfer(maker, CommandKind::write, target, blocks ? turn + 1 + change : 5, blocks);
    });
  };
  EXPECT_EQ(remedy_of(with(1, true, 0), "repeated-transfer"), "keep-on-device, assumed");
  EXPECT_THAT(finding_of(with(1, true, 0), "repeated-transfer")["advice"].dump(),
              testing::AllOf(HasSubstr("Drop the upload"), HasSubstr("still has")))
      << "the advice benchmark knows this remedy by these words";
  EXPECT_THAT(finding_of(with(2, true, 0), "repeated-transfer")["advice"].dump(),
              HasSubstr("clEnqueueCopyBuffer"));
  EXPECT_EQ(remedy_of(with(2, false, 0), "repeated-transfer"), "keep-on-device, observed");
  EXPECT_EQ(remedy_of(with(1, true, 100), "repeated-transfer"), "none");
  EXPECT_THAT(finding_of(with(1, true, 100), "transfer-bound")["advice"].dump(),
              HasSubstr("in between in a kernel"));
}

TEST(Safety, AHostsStepIsNamedAtItsOwnLinesAndNotAtALargerRead) {
  const Recording recording = turns_of(10, [&](ProgramMaker& maker, int turn) {
    launch_on(maker, {in_buffer(1), in_buffer(2)});
    maker.call_from_lines({7});
    maker.enqueue({.kind = CommandKind::read,
                   .length = 2 * ms,
                   .bytes = 2 * mib,
                   .is_blocking = true,
                   .accesses = between(CommandKind::read, 2, {0, 2 * mib}, 8 * mib)});
    transfer(maker, CommandKind::read, 1, turn + 1);
    transfer(maker, CommandKind::write, 1, turn + 100);
  });
  const nlohmann::json found = finding_of(recording, "transfer-bound");
  EXPECT_THAT(found["advice"].dump(), HasSubstr("in between in a kernel"));
  EXPECT_THAT(found["site"]["line"], testing::AnyOf(1, 2));
}

TEST(Safety, ARoundTripIsSeenThoughItsArrayMovesInMemory) {
  const Recording moving = turns_of(10, [&](ProgramMaker& maker, int turn) {
    launch_on(maker, {in_buffer(1)});
    for (const CommandKind kind : {CommandKind::read, CommandKind::write}) {
      maker.call_from_lines({kind == CommandKind::write ? 1U : 2U});
      maker.enqueue({.kind = kind,
                     .length = ms,
                     .bytes = mib,
                     .is_blocking = true,
                     .accesses = between(kind, 1, {0, mib}, mib - 4096 * (turn % 3))});
      maker.add_digest(turn + 1, kind == CommandKind::write ? Digest::Source::write : Digest::Source::read);
    }
  });
  EXPECT_EQ(remedy_of(moving, "repeated-transfer"), "keep-on-device, assumed");
}

TEST(Safety, ARollbackNeedsASpareBuffer) {
  for (const std::uint32_t target : {1, 2}) {
    const Recording rollback = turns_of(10, [&](ProgramMaker& maker, int turn) {
      transfer(maker, CommandKind::read, 1, turn + 1);
      launch_on(maker, {in_buffer(1)});
      transfer(maker, CommandKind::write, target, turn + 1);
    });
    EXPECT_EQ(remedy_of(rollback, "repeated-transfer"), "restore-on-device, assumed");
    EXPECT_THAT(finding_of(rollback, "repeated-transfer")["advice"].dump(), HasSubstr("spare buffer"));
  }
}

TEST(Safety, AnAssumedSavingStaysOutOfThePrediction) {
  const nlohmann::json report = report_of(turns_of(10, [](ProgramMaker& maker, int turn) {
    transfer(maker, CommandKind::read, 1, turn + 1);
    transfer(maker, CommandKind::write, 1, turn + 1);
  }));
  EXPECT_GT(report["findings"][0]["saving_ns"], 19 * ms);
  EXPECT_EQ(report["prediction"]["fixed_ns"], report["prediction"]["untraced_ns"]);
}

TEST(Safety, NoWaitThatSomethingDependsOnIsCalledNeedless) {
  using Part = std::function<void(ProgramMaker&)>;
  const auto with = [](const std::vector<Access>& arguments, const Part& after, QueueId queue = QueueId{1}) {
    return remedy_of(turns_of(50,
                              [&](ProgramMaker& maker, int) {
                                launch_on(maker, arguments, false, queue);
                                maker.call_from_lines({4});
                                maker.finish(50 * us, queue);
                                after(maker);
                              }),
                     "sync-every-launch");
  };
  const Part nothing = [](ProgramMaker&) {};
  const auto filling = [](std::uint32_t buffer) {
    return [=](ProgramMaker& maker) {
      maker.enqueue({.kind = CommandKind::fill, .accesses = {in_buffer(buffer)}}, QueueId{2});
    };
  };
  EXPECT_EQ(with({in_buffer(1)}, nothing), "wait-once, observed");
  EXPECT_EQ(with({in_buffer(1)}, nothing, QueueId{3}), "none");
  EXPECT_EQ(with({in_buffer(1)}, filling(1)), "none");
  EXPECT_EQ(with({in_buffer(1)}, filling(2)), "wait-once, observed");
  EXPECT_EQ(with({in_buffer(1), {.use = reads, .side = Access::Side::shared}}, nothing), "none");
  EXPECT_EQ(with({in_buffer(1)}, [](auto& maker) { maker.call("clGetEventProfilingInfo"); }), "none");
  EXPECT_EQ(with({in_buffer(1)}, [](auto& maker) { transfer(maker, CommandKind::write, 2, 0, false, 4); }),
            "none");
}

TEST(Safety, StepsOverlapOnlyIfNoneNeedsTheLast) {
  const auto with = [](bool downloads, bool uploads) {
    return remedy_of(turns_of(20,
                              [&](ProgramMaker& maker, int) {
                                maker.call_from_lines({3});
                                maker.enqueue({.length = 5 * ms});
                                downloads ? transfer(maker, CommandKind::read, 1, 0) : maker.finish();
                                maker.pause(5 * ms);
                                if (uploads) transfer(maker, CommandKind::write, 1, 0);
                              }),
                     "host-bound");
  };
  EXPECT_EQ(with(false, true), "overlap, observed");
  EXPECT_EQ(with(true, false), "overlap, assumed");
  EXPECT_EQ(with(true, true), "keep-on-device, assumed");
}

TEST(Safety, LaunchesShareAGridOnlyIfTheyMayBeIndependent) {
  const auto with = [](bool swaps, bool moves) {
    return remedy_of(turns_of(400,
                              [&](ProgramMaker& maker, int turn) {
                                const std::uint32_t from = swaps ? turn % 2 : 0;
                                launch_on(maker, {in_buffer(1 + from), in_buffer(2 - from, reads)}, moves);
                              }),
                     "launch-bound");
  };
  EXPECT_EQ(with(false, true), "join-launches, assumed");
  EXPECT_EQ(with(false, false), "more-work, observed");
  EXPECT_EQ(with(true, true), "more-work, observed");
}

TEST(Safety, PiecesAreMergedOnlyIfOneTransferCanTakeThem) {
  const auto with = [](const std::function<std::uint64_t(std::uint64_t)>& offset, std::uint32_t buffers = 1) {
    return remedy_of(turns_of(200,
                              [&](ProgramMaker& maker, int turn) {
                                maker.call_from_lines({1});
                                maker.enqueue({.kind = CommandKind::write,
                                               .length = us,
                                               .call = 50 * us,
                                               .bytes = 8,
                                               .is_blocking = true,
                                               .accesses = between(CommandKind::write, 1 + turn % buffers,
                                                                   {offset(turn), offset(turn) + 8}, 0)});
                              }),
                     "small-transfers");
  };
  EXPECT_EQ(with([](auto turn) { return 8 * turn; }), "merge-transfers, observed");
  EXPECT_EQ(with([](auto turn) { return 64 * turn; }), "merge-transfers, observed");
  EXPECT_EQ(with([](auto turn) { return 8 * turn * turn; }), "stop-blocking, observed");
  EXPECT_EQ(with([](auto turn) { return 8 * turn; }, 2), "stop-blocking, observed");
}

TEST(Safety, AValueBecomesAnArgumentOnlyIfKernelsOnlyReadIt) {
  const auto with = [](Access::Use use) {
    return remedy_of(turns_of(100,
                              [&](ProgramMaker& maker, int) {
                                transfer(maker, CommandKind::write, 1, 0, true, 4);
                                launch_on(maker, {in_buffer(1, use)});
                              }),
                     "small-transfers");
  };
  EXPECT_EQ(with(reads), "pass-as-argument, observed");
  EXPECT_EQ(with(may_write), "stop-blocking, observed");
}

TEST(Safety, ABufferThatBringsDataIsRefilled) {
  const auto with = [](bool copies_data) {
    return remedy_of(turns_of(20,
                              [&](ProgramMaker& maker, int) {
                                maker.allocate(mib, ms);
                                maker.records().allocations.back().copies_data = copies_data;
                                maker.call("clReleaseMemObject", ms);
                              }),
                     "repeated-allocation");
  };
  EXPECT_EQ(with(false), "reuse-buffers, observed");
  EXPECT_EQ(with(true), "refill-buffer, observed");
}

TEST(Safety, MarkersThatOrderTwoQueuesStay) {
  const auto with = [](bool is_awaited) {
    return remedy_of(turns_of(100,
                              [&](ProgramMaker& maker, int) {
                                launch_on(maker, {in_buffer(1)});
                                maker.call_from_lines({4});
                                const CommandId mark =
                                    maker.enqueue({.kind = CommandKind::marker, .call = 200 * us});
                                if (is_awaited)
                                  maker.enqueue({.kind = CommandKind::fill, .after = {mark}}, QueueId{2});
                              }),
                     "launch-bound");
  };
  EXPECT_EQ(with(false), "remove-markers, observed");
  EXPECT_EQ(with(true), "more-work, observed");
}

/// Frames whose work takes 3 to 7 ms, with a pause after each.
Recording frames_with(const std::function<Nanos(Nanos work)>& pause, std::optional<Sample::State> seen) {
  return turns_of(30, [&](ProgramMaker& maker, int turn) {
    const Nanos work = (3 + turn * 7 % 5) * ms;
    maker.call_from_lines({1});
    maker.enqueue({.length = work});
    maker.call_from_lines({2});
    maker.finish();
    seen ? maker.block(pause(work), *seen) : maker.sleep(pause(work));
  });
}

TEST(Pauses, OnlyANapIsASleepToRemove) {
  using enum Sample::State;
  const auto nap = [](Nanos) { return 10 * ms; };
  const auto rest_of_frame = [](Nanos work) { return second / 60 - work; };
  EXPECT_EQ(remedy_of(frames_with(nap, sleep), "host-bound"), "remove-sleep, assumed");
  EXPECT_EQ(remedy_of(frames_with(nap, std::nullopt), "host-bound"), "remove-sleep, assumed");
  const auto cause_of = [](const Recording& recording) {
    const nlohmann::json found = finding_of(recording, "host-bound");
    EXPECT_EQ(found["saving_ns"], nullptr);
    return found["evidence"];
  };
  EXPECT_EQ(cause_of(frames_with(nap, input))["cause"], "input");
  EXPECT_EQ(cause_of(frames_with(rest_of_frame, input))["cause"], "input");
  EXPECT_EQ(cause_of(frames_with([](Nanos work) { return 3 * work; }, std::nullopt))["cause"], "input");
  const nlohmann::json paced = cause_of(frames_with(rest_of_frame, sleep));
  EXPECT_EQ(paced["cause"], "paced");
  EXPECT_NEAR(paced["headroom_ns"].get<double>(), 11.6 * ms, 0.3 * ms);
}

TEST(Pauses, AQuestionAfterEachFrameIsNoPolling) {
  const Recording paced = turns_of(30, [](ProgramMaker& maker, int) {
    launch_on(maker, {in_buffer(1)});
    maker.block(second / 60 - 30 * us, Sample::State::sleep);
    maker.call("clGetEventInfo", 10 * us);
  });
  EXPECT_EQ(finding_of(paced, "host-bound")["evidence"]["cause"], "paced");
}

TEST(Pauses, APacedLoopEndsNoSoonerWithARemedy) {
  const Recording paced = turns_of(30, [](ProgramMaker& maker, int) {
    transfer(maker, CommandKind::write, 2, 7);
    launch_on(maker, {in_buffer(1)});
    maker.block(second / 60 - 1070 * us, Sample::State::sleep);
  });
  EXPECT_EQ(remedy_of(paced, "repeated-transfer"), "upload-once, observed");
  EXPECT_LT(finding_of(paced, "repeated-transfer")["saving_ns"], 2 * ms);
}

TEST(Pauses, AProcessThatNobodyWaitsForSavesNothing) {
  ProgramMaker maker({gpu});
  maker.call_from_lines({9});
  maker.call("clCreateContext", us);
  maker.switch_to(maker.add_thread(2));
  for (int turn = 0; turn < 100; ++turn) transfer(maker, CommandKind::write, 2, 7);
  maker.switch_to(ThreadId{1});
  maker.sleep(200 * ms);
  maker.call("clReleaseContext", us);
  const nlohmann::json prediction = report_of(maker.finished())["prediction"];
  EXPECT_EQ(prediction["fixed_ns"], prediction["untraced_ns"]);
}

}  // namespace
}  // namespace cltare
