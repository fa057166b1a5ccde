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

TEST(Causes, KernelBoundNamesTheKernelAndATypicalCostlyLaunch) {
  const auto with = [](Nanos own_code) {
    ProgramMaker maker({gpu});
    maker.call_from_lines({3});
    for (const Nanos length : {ms, 30 * ms, ms, 20 * ms, 25 * ms, ms, ms, ms})
      maker.enqueue({.length = length, .name = "solve"});
    maker.enqueue({.length = 20 * ms});
    maker.call_from_lines({4});
    maker.enqueue({.kind = CommandKind::read, .bytes = 4, .is_blocking = true});
    maker.pause(own_code);
    return maker.finished();
  };
  const json seen = figures_of(with(0), "kernel-bound");
  EXPECT_EQ(seen["kernel"], "solve");
  EXPECT_EQ(seen["share"], 0.8);
  EXPECT_EQ(seen["launch"], 5);
  EXPECT_THAT(report_of(with(0))["notes"].dump(),
              testing::ContainsRegex("read at app.c:4 .* for the kernel solve"));
  EXPECT_EQ(figures_of(with(second), "kernel-bound"), nullptr);
}

TEST(Causes, AStrongerDeviceThatStandsIdleLeads) {
  const auto with = [](std::uint32_t units) {
    DeviceInfo idle = gpu;
    idle.compute_units = units;
    idle.lanes_per_unit = 128;
    ProgramMaker maker({cpu});
    maker.enqueue({.length = second});
    maker.finish();
    maker.records().offered_devices = {cpu, idle};
    for (DeviceInfo& device : maker.records().offered_devices) device.clock_mhz = 2000;
    return finding_of(maker.finished(), "unused-device");
  };
  EXPECT_EQ(with(132)["rank"], 1);
  EXPECT_EQ(with(132)["basis"], "assumed");
  EXPECT_EQ(with(1), nullptr);
}

TEST(Causes, SlowingDownComparesOnlyEqualWork) {
  const auto with = [](bool grid_grows, bool argument_changes) {
    ProgramMaker maker({gpu});
    maker.call_from_lines({1});
    for (std::uint64_t turn = 1; turn <= 100; ++turn)
      maker.enqueue({.length = static_cast<Nanos>(turn) * 100 * us,
                     .size = {{grid_grows ? 64 * turn : 64}},
                     .has_new_values = argument_changes});
    maker.finish();
    return finding_of(maker.finished(), "slowing-down");
  };
  EXPECT_EQ(with(false, false)["evidence"]["kernel"], "step");
  EXPECT_EQ(with(true, false), nullptr);
  EXPECT_EQ(with(false, true), nullptr);
}

TEST(Causes, TheFailuresThatFollowFromOneAreOneFinding) {
  ProgramMaker maker({gpu});
  for (const auto& [function, result] : {std::pair("clCreateBuffer", -61),
                                         {"clSetKernelArg", -38},
                                         {"clEnqueueNDRangeKernel", -52},
                                         {"clWaitForEvents", -58},
                                         {"clCreateSampler", -30}})
    maker.call(function).result = result;
  const json findings = report_of(maker.finished())["findings"];
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[0]["evidence"]["later_failures"], 3);
  EXPECT_EQ(findings[1]["evidence"]["call"], "clCreateSampler");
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
