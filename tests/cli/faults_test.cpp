// Drivers that fail, and runs that are cut short.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Faults, NameTheDeviceAndTheCallAndKeepTheRecords) {
  run_job("--size 64 --kernel naive");  // Fills the driver's cache, so that no compile passes for the hang.
  for (const auto& [action, code, words] : {std::tuple{"-5", "driver-error", "CL_OUT_OF_RESOURCES"},
                                            {"crash", "crash", "Segmentation fault"},
                                            {"hang", "hang", "no progress for 4.00 s"}}) {
    const TestFolder folder;
    const Ran ran =
        shell(with_faults(std::string("FAULT_CALL=clEnqueueReadBuffer FAULT_FROM=6 FAULT_ACTION=") + action) +
              "cltare run --size 64 --kernel naive --timeout 4 --json -o " + folder / "run");
    const json report = ran.json();
    EXPECT_EQ(ran.status, 1);
    EXPECT_EQ(report["error"]["code"], code);
    EXPECT_EQ(report["error"]["call"], "clEnqueueReadBuffer");
    EXPECT_EQ(report["error"]["device"], report["devices"][0]["id"]);
    EXPECT_THAT(ran.err, AllOf(HasSubstr(words), HasSubstr("clEnqueueReadBuffer")));
    EXPECT_EQ(report["findings"][0]["id"], "failure");
    EXPECT_EQ(report["steady"]["iterations"], 2) << "the failed iteration doesn't count";
    EXPECT_EQ(shell("cltare report --json " + folder / "run").out, ran.out);
  }
}

TEST(Faults, ACrashIsNamedThoughChildrenAreIgnored) {
  const Ran ran = shell(with_faults("FAULT_CALL=clFinish FAULT_ACTION=crash") +
                        "env --ignore-signal=CHLD cltare run --size 8");
  EXPECT_THAT(ran.err, HasSubstr("Segmentation fault"));
}

TEST(Faults, EveryResultCodeIsChecked) {
  for (const std::string call :
       {"clCreateContext", "clBuildProgram", "clCreateBuffer", "clSetKernelArg", "clEnqueueWriteBuffer",
        "clEnqueueNDRangeKernel", "clFinish", "clReleaseMemObject"}) {
    const Ran ran = shell(with_faults("FAULT_ACTION=-6 FAULT_CALL=" + call) +
                          "cltare run --size 8 --kernel naive --json");
    EXPECT_EQ(ran.json()["error"]["call"], call);
    EXPECT_THAT(ran.err, HasSubstr("CL_OUT_OF_HOST_MEMORY"));
  }
}

TEST(Faults, ASignalLeavesAFileThatOpensAndNothingElse) {
  for (const auto& [signal, status] : {std::pair{"INT", 130}, {"TERM", 130}, {"KILL", 137}}) {
    const TestFolder folder;
    const TestFolder temporary;
    const std::string file = folder / "run.cltare";
    // The signal comes in the middle of a kernel that would run for ten minutes.
    const Ran ran = shell(with_faults("FAULT_KERNEL_MS=600000") + "TMPDIR=" + temporary.path().string() +
                          " cltare run --cold --size 8 --kernel naive -o " + file + " &\n" +
                          until_it_says("clEnqueueReadBuffer", file) + "kill -" + signal + " $!; wait $!");
    EXPECT_EQ(ran.status, status) << ran.err;
    const json report = shell("cltare report --json " + file).json();
    EXPECT_EQ(report["complete"], false);
    EXPECT_GT(report["total"]["budget_ns"]["compile"], 0);
    EXPECT_TRUE(eventually([&] { return std::filesystem::is_empty(temporary.path()); }));
    EXPECT_TRUE(eventually([&] {
      return shell("grep -ls " + temporary.path().string() + " /proc/[0-9]*/environ").out.empty();
    }));
  }
}

TEST(Faults, NamesCannotSteerTheTerminal) {
  const std::string named = with_faults(
      "FAULT_NAME=\"$(printf 'evil\\033[2J\\302\\233\\377')\" FAULT_CALL=clFinish FAULT_ACTION=-5");
  for (const char* command : {"devices", "devices --json", "run --size 8 --kernel naive",
                              "run --size 8 --kernel naive --json", "run --device none"}) {
    const Ran ran = shell(named + "cltare " + command);
    EXPECT_THAT(ran.out + ran.err,
                AllOf(HasSubstr("evil"), Not(HasSubstr("\x1b")), Not(HasSubstr("\xc2\x9b"))))
        << command;
  }
}

}  // namespace
}  // namespace cltare
