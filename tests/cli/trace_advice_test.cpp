// The advice on real programs. tests/bench/advice holds its figures against the clock.
#include "core/io/recording_file.h"
#include "core/model/text.h"
#include "tests/cli/trace_fixture.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::HasSubstr;

struct Fault {
  const char* program;
  const char* name;
  const char* id;
  const char* line;  ///< Some of the source that is blamed.
  bool has_saving;
};

class EachFault : public Tracing, public testing::WithParamInterface<Fault> {};

TEST_P(EachFault, IsNamedAtItsLineAndGoesWithItsFix) {
  const Fault fault = GetParam();
  const std::string command = std::string("cltare-bench-") + fault.program + " " + fault.name;
  shell(command + " 0");  // Beside a cold compile, a small fault can be under the 2% that a finding needs.
  ASSERT_EQ(trace(command + " 0").status, 0);
  const json found = entry("findings", fault.id, "id");
  ASSERT_FALSE(found.is_null()) << report["findings"];
  EXPECT_EQ(found["saving_ns"].is_number(), fault.has_saving);
  EXPECT_FALSE(found["evidence"].value("whole_run", false));
  const auto site = std::ranges::find_if(report["sites"], [&](const json& one) {
    return one["line"] == found["site"]["line"] && one["file"] == found["site"]["file"];
  });
  ASSERT_NE(site, report["sites"].end());
  EXPECT_THAT((*site)["source"].dump(), HasSubstr(fault.line));
  ASSERT_EQ(trace(command + " 1").status, 0);
  EXPECT_TRUE(entry("findings", fault.id, "id").is_null()) << report["findings"];
}

INSTANTIATE_TEST_SUITE_P(
    Tracing, EachFault,
    testing::Values(Fault{"c-calls", "gather-records", "small-transfers", "clEnqueueReadBuffer", true},
                    Fault{"c-calls", "bounce", "repeated-transfer", "clEnqueueWriteBuffer", true},
                    Fault{"c-calls", "scratch-buffer", "repeated-allocation", "clCreateBuffer", true},
                    Fault{"cpp-bindings", "debug-build", "build-options", "clBuildProgram", false},
                    Fault{"cpp-bindings", "prime-count", "work-size", "series(", false},
                    Fault{"cpp-bindings", "times-last-kernel", "partial-timing", "solve", false},
                    Fault{"cpp-bindings", "temporary-weights", "repeated-transfer", "weights.data()", true}),
    [](const auto& one) { return replaced(one.param.name, "-", "_"); });

class TracingDigests : public Tracing {
 protected:
  json repeated(const std::string& scene) {
    EXPECT_EQ(trace("digest_client " + scene).status, 0);
    return entry("findings", "repeated-transfer", "id");
  }
  [[nodiscard]] std::size_t digests() const { return std::get<Recording>(load_file(file)).digests.size(); }
};

TEST_F(TracingDigests, OneByteThatChangesNowAndThenIsSeen) {
  EXPECT_EQ(repeated("weights 0")["evidence"]["compared"], 40);
  EXPECT_EQ(repeated("weights 1"), nullptr);
  EXPECT_EQ(digests(), 3) << "two uploads, and the buffer between them";
  EXPECT_EQ(repeated("weights 25"), nullptr);
  EXPECT_EQ(repeated("late-change"), nullptr);
}

TEST_F(TracingDigests, AKernelThatWritesOnceIsSeenAndOneThatNeverDoesIsCleared) {
  EXPECT_EQ(repeated("table 0")["remedy"], "upload-once");
  EXPECT_EQ(repeated("table 0")["basis"], "observed");
  EXPECT_EQ(repeated("table 29")["remedy"], "restore-on-device");
}

TEST_F(TracingDigests, ARoundTripCountsOnlyIfTheHostLeavesItAlone) {
  EXPECT_EQ(repeated("round-trip 0")["evidence"]["round_trip"], true);
  EXPECT_EQ(repeated("round-trip 1"), nullptr);
  EXPECT_EQ(repeated("round-trip 35"), nullptr);
}

TEST_F(TracingDigests, StaleBytesProveNothingAndMemoryThatMayBeGoneIsNotRead) {
  EXPECT_EQ(repeated("held-back")["evidence"]["round_trip"], true);
  EXPECT_EQ(repeated("freed-early"), nullptr);
}

struct Needed {
  const char* name;
  const char* unsafe_remedy;
};

class EachNeeded : public Tracing, public testing::WithParamInterface<Needed> {};

TEST_P(EachNeeded, GetsNoRemedyThatWouldBreakIt) {
  ASSERT_EQ(trace(std::string("cltare-bench-needed ") + GetParam().name).status, 0);
  ASSERT_GT(report["counts"]["commands"], 100);
  EXPECT_TRUE(entry("findings", GetParam().unsafe_remedy, "remedy").is_null()) << report["findings"];
}

INSTANTIATE_TEST_SUITE_P(Tracing, EachNeeded,
                         testing::Values(Needed{"shared-halo", "upload-once"},
                                         Needed{"pinned-batches", "wait-once"},
                                         Needed{"thread-relay", "wait-once"},
                                         Needed{"gradient-tape", "reuse-buffers"},
                                         Needed{"marker-fences", "remove-markers"}),
                         [](const auto& one) { return replaced(one.param.name, "-", "_"); });

TEST_F(Tracing, WaitsStayWhereKernelsUseTheHostsMemory) {
  for (const char* way : {"2", "3"}) {
    trace(std::string("findings_client sync-every-launch ") + way);
    EXPECT_TRUE(entry("findings", "wait-once", "remedy").is_null()) << report["findings"];
    EXPECT_EQ(entry("calls", "clFinish")["count"], 502);
  }
}

TEST_F(Tracing, APipeAndAFrameRateAreNoSleepToRemove) {
  trace("findings_client pauses 0");
  EXPECT_THAT(entry("findings", "host-bound", "id")["message"].dump(), HasSubstr("waits for a file, a pipe"));
  trace("findings_client pauses 1");
  EXPECT_TRUE(entry("findings", "host-bound", "id")["evidence"]["headroom_ns"].is_number())
      << report["findings"];
}

TEST_F(Tracing, ASleepIsNamedAndTheReportShowsItsCode) {
  const Ran ran = trace("cltare-bench-c-calls sleepy-polling 0", "", "--full");
  EXPECT_EQ(entry("findings", "host-bound", "id")["evidence"]["cause"], "asleep");
  // On a busy machine a kernel outlasts a sleep. The second question then shows that the loop polls.
  const bool is_assumed = entry("findings", "host-bound", "id")["basis"] == "assumed";
  EXPECT_THAT(ran.err, testing::AllOf(testing::ContainsRegex(is_assumed ? "Wait, don't sleep: saves up to"
                                                                        : "Wait, don't sleep: saves [0-9]"),
                                      HasSubstr("| usleep(20000);")));
}

TEST_F(Tracing, TheDriversPricesAreMeasuredOnlyWhereTheyMatter) {
  trace("fragile_client backlog 20000");
  EXPECT_FALSE(std::get<Recording>(load_file(file)).timings.empty());
  EXPECT_THAT(report["notes"].dump(), testing::Not(HasSubstr("which was not measured")));
  trace("findings_client launch-bound 0");
  EXPECT_TRUE(std::get<Recording>(load_file(file)).timings.empty());
}

TEST_F(Tracing, ASlowBuildSaysWhetherTheDriverCachedIt) {
  const auto cached = [&](const std::string& variables) {
    trace("findings_client failed-call 0",
          with_faults("FAULT_CALL=clBuildProgram FAULT_ACTION=500 " + variables), "--cold");
    return entry("findings", "slow-build", "id")["evidence"]["cached"];
  };
  EXPECT_EQ(cached(""), true);
  EXPECT_EQ(cached("POCL_KERNEL_CACHE=0"), false);
}

TEST_F(Tracing, PyOpenCLsKernelLookUpIsNamedWithPythonCode) {
  SKIP_WITHOUT(pyopencl);
  write_file(folder / "lookup.py", R"(import pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
program = cl.Program(context, "kernel void churn(global int* x) {}").build()
data = cl.Buffer(context, 0, 4)
for _ in range(200):
    kernels = [program.churn for _ in range(10)]
    kernels[0](queue, (1,), None, data).wait()
)");
  trace("/usr/bin/python3 " + folder / "lookup.py");
  const json found = entry("findings", "repeated-kernel", "id");
  EXPECT_EQ(found["evidence"]["kernel"], "churn");
  EXPECT_EQ(found["example"]["language"], "Python");
}

TEST_F(Tracing, AValueInTheSourceIsSeenThroughPyOpenCLsOwnCache) {
  SKIP_WITHOUT(pyopencl);
  write_file(folder / "baked.py", R"(import pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
for step in range(3):
    cl.Program(context, f"kernel void add(global int* x) {{ *x += {step}; }}").build()
)");
  trace("env XDG_CACHE_HOME=" + folder / "cache" + " /usr/bin/python3 " + folder / "baked.py");
  EXPECT_EQ(entry("findings", "changing-source", "id")["remedy"], "pass-as-argument");
}

}  // namespace
}  // namespace cltare
