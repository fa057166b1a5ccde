// The rules that name a cause in a traced program, on what they must find and what they must leave alone.
#include <gmock/gmock.h>

#include "tests/support/job_maker.h"
#include "tests/support/program_maker.h"
#include "tests/unit/findings.h"
#include "tests/unit/made_up_devices.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::HasSubstr;

constexpr KernelVariant usual_build{.knows_memory = true, .largest_group = 256, .group_multiple = 32};

json of_launch(const char* id, const DeviceInfo& device, const WorkSize& size,
               KernelVariant build = usual_build, const std::string& options = "", Nanos length = 10 * ms) {
  ProgramMaker maker({device});
  build.options = maker.name(options);
  maker.call_from_lines({5});
  maker.build(1, us);
  maker.records().builds.back().options = build.options;
  maker.call_from_lines({9});
  maker.enqueue({.length = length, .size = size, .variant = build});
  maker.finish();
  return finding_of(maker.finished(), id);
}

TEST(Causes, WorkSize) {
  const auto cause = [](const DeviceInfo& device, const WorkSize& size, Nanos length = 10 * ms) {
    return of_launch("work-size", device, size, usual_build, "", length)["evidence"]["cause"];
  };
  EXPECT_EQ(cause(cpu, {{1'048'573}}), "indivisible");
  EXPECT_EQ(cause(gpu, {{509, 509}}), "indivisible");
  EXPECT_EQ(cause(gpu, {{7 * 509}}), "indivisible");
  EXPECT_EQ(cause(gpu, {{509, 512}}), nullptr);
  EXPECT_EQ(cause(gpu, {{1 << 20}, {8}}), "idle-lanes");
  EXPECT_EQ(cause(gpu, {{1 << 20}, {16}}), nullptr);
  EXPECT_EQ(cause(cpu, {{1 << 20}, {1}}), "idle-lanes");
  EXPECT_EQ(cause(cpu, {{64}, {1}}), nullptr) << "each work-item has a long loop of its own";
  EXPECT_EQ(cause(gpu, {{1024}, {256}}), "few-groups");
  EXPECT_EQ(cause(gpu, {{1280}, {256}}), nullptr);
  EXPECT_EQ(cause(gpu, {{1024}, {256}}, 100 * us), nullptr);
  EXPECT_EQ(of_launch("work-size", gpu, {{509, 509}}, usual_build, "-cl-std=CL2.0"), nullptr);
  EXPECT_EQ(of_launch("work-size", gpu, {{509, 509}})["saving_ns"], nullptr);
}

TEST(Causes, BuildOptionsBlameTheBuildsLine) {
  const auto with = [](const char* options) {
    return of_launch("build-options", cpu, {{4096}}, usual_build, options);
  };
  EXPECT_EQ(with("-DN=1 -cl-opt-disable")["evidence"]["option"], "-cl-opt-disable");
  EXPECT_EQ(with("-O0")["site"]["line"], 5);
  EXPECT_EQ(with("-DFLAGS=-O0 -cl-mad-enable"), nullptr);
}

TEST(Causes, OnlyAGpuSpills) {
  const auto with = [](const DeviceInfo& device, std::uint64_t bytes) {
    return of_launch("register-spill", device, {{4096}}, {.knows_memory = true, .private_bytes = bytes});
  };
  EXPECT_EQ(with(gpu, 128)["evidence"]["private_bytes"], 128);
  EXPECT_EQ(with(gpu, 127), nullptr);
  EXPECT_EQ(with(cpu, 4096), nullptr);
}

TEST(Causes, SlowBuildSaysWhetherASecondRunIsSpared) {
  const auto with = [](Nanos build, Nanos kernel, std::optional<bool> has_filled_cache) {
    ProgramMaker maker({gpu});
    maker.build(1, build);
    maker.enqueue({.length = kernel});
    maker.finish();
    Recording recording = maker.finished();
    recording.outcome->has_filled_cache = has_filled_cache;
    return finding_of(recording, "slow-build");
  };
  EXPECT_EQ(with(71 * second, 15 * second, true)["saving_ns"], 71 * second);
  EXPECT_THAT(with(second, second, true)["message"].dump(), HasSubstr("should be spared"));
  EXPECT_THAT(with(second, second, false)["message"].dump(), HasSubstr("not be spared"));
  EXPECT_THAT(with(second, second, std::nullopt)["message"].dump(), HasSubstr("not known"));
  EXPECT_EQ(with(second, 10 * second, true), nullptr);
  EXPECT_EQ(with(249 * ms, ms, true), nullptr);
}

TEST(Causes, RepeatedKernelIsOfOneBuild) {
  const auto with = [](std::uint32_t builds) {
    ProgramMaker maker({gpu});
    for (std::uint32_t turn = 0; turn < 30; ++turn) {
      maker.records().new_kernels.push_back({maker.name("step"), turn % builds});
      maker.call("clCreateKernel", 100 * us).detail = DetailId{turn + 1};
      maker.enqueue({.length = 10 * us});
      maker.call("clReleaseKernel", 10 * us);
    }
    return figures_of(maker.finished(), "repeated-kernel");
  };
  EXPECT_EQ(with(1), R"({"cost_ns": 3190000, "kernel": "step", "repeats": 29})"_json);
  EXPECT_EQ(with(30), nullptr);
}

/// Twenty uploads, of which `value` gives the digests. It gives 0 for one that has none.
json uploads_with(const std::function<std::uint64_t(std::uint32_t)>& value, bool launches = true) {
  ProgramMaker maker({gpu});
  for (std::uint32_t turn = 1; turn <= 20; ++turn) {
    maker.call_from_lines({1});
    maker.enqueue({.kind = CommandKind::write, .length = ms, .bytes = 1 << 20, .is_blocking = true});
    if (std::ranges::count(std::array{2U, 3U, 5U, 8U, 12U, 18U}, turn) > 0 && value(turn) != 0)
      maker.add_digest(1, turn, value(turn));
    if (launches) maker.enqueue({.length = ms});
  }
  return figures_of(maker.finished(), "repeated-transfer");
}

TEST(Causes, RepeatedTransferNeedsAllDigestsToAgreeToTheEnd) {
  EXPECT_EQ(
      uploads_with([](auto) { return 7; }),
      R"({"cost_ns": 19000000, "round_trip": false, "count": 20, "compared": 6, "bytes": 1048576})"_json);
  EXPECT_EQ(uploads_with([](auto turn) { return turn < 18 ? 7 : 8; }), nullptr);
  EXPECT_EQ(uploads_with([](auto turn) { return turn < 12 ? 7 : 0; }), nullptr);
  EXPECT_EQ(uploads_with([](auto) { return 7; }, false), nullptr) << "it fills many buffers, once each";
}

json round_trips(std::uint64_t change, QueueId to) {
  ProgramMaker maker({gpu, cpu});
  for (std::uint32_t turn = 1; turn <= 6; ++turn) {
    maker.enqueue({.length = ms});
    for (const bool reads : {true, false}) {
      maker.call_from_lines({reads ? 1U : 2U});
      maker.enqueue({.kind = reads ? CommandKind::read : CommandKind::write,
                     .length = ms,
                     .bytes = 1 << 20,
                     .is_blocking = true},
                    reads ? QueueId{1} : to);
      if (turn == 2 || turn == 3 || turn == 5) maker.add_digest(1, turn, turn + (reads ? 0 : change));
    }
  }
  return finding_of(maker.finished(), "repeated-transfer");
}

TEST(Causes, ARoundTripStaysOnOneDeviceAndIsUnchanged) {
  EXPECT_EQ(round_trips(0, QueueId{1})["saving_ns"], 12 * ms);
  EXPECT_EQ(round_trips(0, QueueId{1})["site"]["line"], 2);
  EXPECT_EQ(round_trips(1, QueueId{1}), nullptr);
  EXPECT_EQ(round_trips(0, QueueId{2}), nullptr);
}

TEST(Causes, PartialTimingPutsTheProgramsFigureBesideTheRest) {
  constexpr std::uint8_t start = 2;
  constexpr std::uint8_t end = 3;
  const auto with = [](const std::function<std::vector<TimestampRead>(CommandId, CommandId)>& reads) {
    ProgramMaker maker({gpu});
    const CommandId heavy = maker.enqueue({.length = 270 * ms});
    const CommandId light = maker.enqueue({.length = 30 * ms});
    maker.finish();
    maker.records().timestamp_reads = reads(heavy, light);
    return finding_of(maker.finished(), "partial-timing");
  };
  using Reads = std::vector<TimestampRead>;
  EXPECT_THAT(with([&](auto, auto light) { return Reads{{light, start}, {light, end}}; })["message"].dump(),
              HasSubstr("Your events say 30.0 ms; the other 270 ms is mostly compute"));
  EXPECT_EQ(with([&](auto heavy, auto) { return Reads{{heavy, start}, {heavy, end}}; }), nullptr);
  EXPECT_EQ(with([&](auto heavy, auto light) { return Reads{{heavy, start}, {light, end}}; }), nullptr);
  EXPECT_EQ(with([](auto, auto) { return Reads{}; }), nullptr);
}

/// Of a loop that launches and waits, with `before` and `after` around the wait.
bool advises_dropping(const std::function<void(ProgramMaker&)>& before,
                      const std::function<void(ProgramMaker&)>& after, bool is_out_of_order = false) {
  ProgramMaker maker({gpu});
  const QueueId queue = maker.add_queue(0, is_out_of_order);
  for (int turn = 0; turn < 50; ++turn) {
    before(maker);
    maker.enqueue({.length = 10 * us}, queue);
    maker.finish(50 * us, queue);
    after(maker);
  }
  return figures_of(maker.finished(), "sync-every-launch") != nullptr;
}

TEST(Causes, NoWaitThatSomethingDependsOnIsCalledNeedless) {
  const auto nothing = [](ProgramMaker& /*maker*/) {};
  EXPECT_TRUE(advises_dropping(nothing, nothing));
  EXPECT_FALSE(advises_dropping(nothing, nothing, true));
  EXPECT_FALSE(advises_dropping(
      nothing, [](ProgramMaker& maker) { maker.enqueue({.kind = CommandKind::copy}, QueueId{1}); }));
  EXPECT_FALSE(advises_dropping(nothing, [](ProgramMaker& maker) { maker.call("clGetEventProfilingInfo"); }));
  EXPECT_FALSE(advises_dropping(nothing, [](ProgramMaker& maker) { maker.call("clSVMAlloc"); }));
  for (const CommandKind kind : {CommandKind::write, CommandKind::read})
    EXPECT_FALSE(advises_dropping(
        [&](ProgramMaker& maker) { maker.enqueue({.kind = kind, .length = us}, QueueId{2}); }, nothing));
}

TEST(Causes, LaunchBoundNamesTheMarkersAndTheirLine) {
  ProgramMaker maker({gpu});
  for (int turn = 0; turn < 100; ++turn) {
    maker.call_from_lines({4});
    for (int count = 0; count < 20; ++count) maker.enqueue({.kind = CommandKind::marker, .call = 5 * us});
    maker.call_from_lines({6});
    maker.enqueue({.length = 5 * us, .call = 5 * us});
  }
  const json found = finding_of(maker.finished(), "launch-bound");
  EXPECT_THAT(found["message"].dump(), HasSubstr("2000 calls of clEnqueueMarkerWithWaitList"));
  EXPECT_EQ(found["site"]["line"], 4);
  EXPECT_EQ(found["saving_ns"], 10 * ms);
}

TEST(Causes, TheExampleIsInTheLanguageOfItsLine) {
  const auto example_in = [](const std::string& module) {
    ProgramMaker maker({gpu});
    maker.call_from_lines({1});
    for (int turn = 0; turn < 50; ++turn) {
      maker.enqueue({.length = 10 * us});
      maker.finish(50 * us);
    }
    maker.records().locations[0].module = module;
    return finding_of(maker.finished(), "sync-every-launch")["example"];
  };
  EXPECT_THAT(example_in("app")["before"].get<std::string>(), testing::EndsWith("  clFinish(q);\n}"));
  EXPECT_THAT(example_in("app")["after"].get<std::string>(), testing::EndsWith("}\nclFinish(q);"));
  EXPECT_EQ(example_in("")["language"], "Python");
}

}  // namespace
}  // namespace cltare
