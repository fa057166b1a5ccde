// A trace has all of a program's work, or says what it may lack.
#include "tests/cli/trace_fixture.h"
#include "tests/support/job_maker.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

const std::string extensions = with_faults("FAULT_HABIT=extensions");

TEST_F(Tracing, UnifiedMemoryIsUploadedCopiedAndDownloaded) {
  EXPECT_EQ(trace("extension_client unified-memory", extensions).out, "1\n");
  std::map<std::pair<CommandKind, bool>, int> counts;
  for (const Command& command : load_recording(file).commands) {
    if (command.bytes == 4 << 20) ++counts[{command.kind, command.is_pageable}];
  }
  EXPECT_EQ(counts, (decltype(counts){{{CommandKind::write, true}, 10},
                                      {{CommandKind::copy, false}, 10},
                                      {{CommandKind::read, false}, 10}}));
  EXPECT_GT(time_in("upload"), 0);
  EXPECT_EQ(entry("findings", "unseen-work", "id"), nullptr);
  EXPECT_EQ(entry("findings", "sync-every-launch", "id"), nullptr);
}

TEST_F(Tracing, ACommandBufferIsComputeUnderItsKernelsNames) {
  const Ran ran = trace("extension_client command-buffer");
  ASSERT_EQ(ran.status, 0) << ran.out;
  const json buffer = entry("kernels", "spin + nothing (command buffer)");
  EXPECT_EQ(buffer["count"], 6);
  EXPECT_GT(buffer["total_ns"], std::stoll(ran.out) / 2);
  EXPECT_EQ(entry("findings", "launch-bound", "id"), nullptr);
  EXPECT_EQ(entry("findings", "unseen-work", "id"), nullptr);
}

TEST_F(Tracing, AQueueFromAnExtensionIsTimedAndLooksAsAsked) {
  EXPECT_EQ(trace("extension_client fetched-queue 0", extensions).out, "-7\n");
  EXPECT_GT(entry("kernels", "spin")["total_ns"], 0);
}

TEST_F(Tracing, AnUnknownQueueInheritsNothingFromOneAtItsAddress) {
  EXPECT_EQ(trace("extension_client fetched-queue 1", extensions).out, "0\n");
  EXPECT_EQ(leading("unseen-work")["causes"], json({"untraced-function", "unknown-queue"}));
  EXPECT_EQ(entry("kernels", "spin")["device"], nullptr);
}

TEST_F(Tracing, AnUnknownFunctionWorksAndHoldsBackFindings) {
  const Ran ran = trace("extension_client unknown-function", extensions);
  EXPECT_EQ(ran.status, 0);
  EXPECT_EQ(leading("unseen-work")["names"], json({"clEnqueueTaskACME"}));
  // The unseen kernel's time would pass for these. Others need no whole recording, and a stall can raise
  // them.
  for (const char* id :
       {"sync-every-launch", "launch-bound", "launch-time-compile", "late-flush", "host-bound"})
    EXPECT_TRUE(entry("findings", id, "id").is_null()) << id;
  EXPECT_THAT(report["headline"].get<std::string>(),
              AllOf(StartsWith("Some work may be missing: from "), HasSubstr("clEnqueueTaskACME")));
  EXPECT_GT(time_in("wait"), time_in("sync") + time_in("compute"));
  EXPECT_EQ(trace("extension_client unknown-function 1", extensions).status, 0);
  EXPECT_TRUE(entry("findings", "unseen-work", "id").is_null()) << "it was only fetched";
}

TEST_F(Tracing, PollingIsCountedExactlyAndTakesLittleRoom) {
  const std::int64_t questions = std::stoll(trace("rough_client poll", "", "--no-stacks").out);
  EXPECT_EQ(entry("calls", "clGetEventInfo")["count"], questions);
  EXPECT_GT(report["counts"]["calls"], questions);
  EXPECT_EQ(report["counts"]["lost"], 0);
  EXPECT_EQ(entry("kernels", "spin")["count"], 20);
  EXPECT_LT(std::filesystem::file_size(file), 20'000 + questions / 100);
  const Ran rows =
      shell("cltare export " + file +
            " --format csv -o - | awk -F, '/clGetEventInfo/ { n += $(NF - 3) } END { print n }'");
  EXPECT_EQ(std::stod(rows.out), questions);
}

TEST_F(Tracing, AShortProgramWhoseDriverLoadsSlowlyIsNotUnseenWork) {
  const TestFolder vendors;
  write_file(vendors / "a.icd", broken_driver);
  trace("clinfo -l", "BROKEN_DRIVER=slow OCL_ICD_VENDORS=" + vendors.path().string());
  EXPECT_GT(report["counts"]["calls"], 0);
  EXPECT_EQ(entry("findings", "unseen-work", "id"), nullptr);
}

TEST_F(Tracing, LongNamesStayDistinct) {
  trace("rough_client long-names");
  for (const char* end : {"a", "b"}) EXPECT_NE(entry("kernels", std::string(1000, 'k') + end), nullptr);
}

TEST_F(Tracing, LostRecordsAreCounted) {
  const Ran ran = trace("behaviour_client flood");
  const int lost = report["counts"]["lost"];
  EXPECT_EQ(leading("unseen-work")["lost"], lost);
  EXPECT_EQ(entry("calls", "clRetainDevice")["count"].get<int>() + lost, 3'000'000);
  EXPECT_THAT(ran.err, HasSubstr("SOME WORK MAY BE MISSING"));
  EXPECT_LE(std::filesystem::file_size(file), 16 * report["counts"]["calls"].get<std::size_t>());
}

TEST_F(Tracing, SaysThatAChildRanOn) {
  const std::string out = folder / "out";
  const Ran ran =
      trace("sh -c 'behaviour_client hang >" + out + " & " + until_it_says("waiting", out) + "echo $!'");
  shell("kill " + ran.out);
  EXPECT_EQ(leading("unseen-work")["causes"], json({"process-ran-on"}));
  EXPECT_THAT(report["headline"].get<std::string>(), HasSubstr("'behaviour_clien' ran on"));
}

TEST_F(Tracing, SaysThatAChildCouldNotAttach) {
  trace("sh -c 'rough_client steady 1; env -u OPENCL_LAYERS rough_client steady 1000'");
  EXPECT_EQ(leading("unseen-work")["causes"], json({"unattached-process"}));
  trace("sh -c 'sleep 0.3; rough_client steady 100; sleep 3 >/dev/null 2>&1 &'");
  EXPECT_EQ(entry("findings", "unseen-work", "id"), nullptr) << "those children don't use OpenCL";
}

TEST_F(Tracing, TwoProgramsThatAreEachProcessOneRecordApart) {
  const std::string apart = "unshare --user --map-root-user --pid --fork ";
  const std::string in_namespace = shell(apart + "true").status == 0 ? apart : "unshare --pid --fork ";
  if (shell(in_namespace + "true").status != 0) GTEST_SKIP() << "needs PID namespaces";
  const std::string one = in_namespace + "rough_client steady 100";
  trace("sh -c '" + one + " & " + one + "; wait'");
  EXPECT_EQ(entry("kernels", "nothing")["count"], 200);
  EXPECT_EQ(entry("findings", "unseen-work", "id"), nullptr);
  std::set<std::uint32_t> processes;
  for (const Thread& thread : load_recording(file).threads) processes.insert(thread.process);
  EXPECT_EQ(processes.size(), 2);
}

TEST_F(Tracing, RecordsAPartOfTheRunWithItsKernelsNamed) {
  trace("rough_client steady 1");  // Fills the driver's cache.
  const Ran ran = trace("rough_client steady 2000", "", "--after 3 --for 0.5");
  EXPECT_EQ(ran.out, "done\n");
  EXPECT_THAT(ran.err, HasSubstr("The program runs on"));
  EXPECT_EQ(report["total"]["wall_ns"], 500 * millisecond);
  EXPECT_THAT(entry("kernels", "nothing")["count"].get<int>(), AllOf(testing::Gt(0), testing::Le(251)));
  EXPECT_EQ(entry("calls", "clBuildProgram"), nullptr);
  EXPECT_EQ(report["devices"][0]["timer"], "device");

  const Ran too_late = trace("rough_client steady 1", "", "--after 1000");
  EXPECT_EQ(too_late.status, 125);
  EXPECT_THAT(too_late.err, HasSubstr("--after"));
  EXPECT_THAT(trace("true", "", "--for soon").err, HasSubstr("number of seconds"));
}

}  // namespace
}  // namespace cltare
