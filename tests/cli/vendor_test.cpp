// Healthy drivers with other habits than PoCL's keep their timers, and their time gets the right name.
#include "tests/cli/trace_fixture.h"
#include "tests/support/job_maker.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

std::string with_habit(const std::string& habit, const std::string& faults = "") {
  return with_faults("FAULT_HABIT=" + habit + " " + faults);
}

class Habits : public Tracing, public testing::WithParamInterface<const char*> {};

TEST_P(Habits, LeaveATraceItsTimerAndAllButOneKernel) {
  ASSERT_EQ(trace("extension_client mixed-commands", with_habit(GetParam())).status, 0);
  EXPECT_EQ(report["devices"][0]["timer"], "device") << report["findings"];
  const Ran timed =
      shell("cltare export " + file + " --format csv -o - | grep -c '^command,spin,compute,the'");
  EXPECT_GE(std::stoi(timed.out), 99);
  EXPECT_GT(time_in("compute"), time_in("upload"));
}

TEST_P(Habits, LeaveAJobItsTimer) {
  const json job = run_job("--device cpu --size 64 --kernel naive --repeat 12",
                           with_habit(GetParam(), "FAULT_KERNEL_MS=40"));
  EXPECT_EQ(job["devices"][0]["timer"], "device") << job["findings"];
  EXPECT_GE(job["steady"]["budget_ns"]["compute"], 40 * millisecond);
}

INSTANTIATE_TEST_SUITE_P(Vendors, Habits,
                         testing::Values("suspended", "wrap", "step", "two-clocks", "bare-reads",
                                         "migrations"));

TEST_F(Tracing, ADeviceWithoutProfilingRunsAJobByTheHostsClock) {
  const json job =
      run_job("--device cpu --size 64 --kernel naive", with_habit("no-profiling", "FAULT_KERNEL_MS=20"));
  EXPECT_EQ(job["devices"][0]["timer"], "host");
  EXPECT_GE(job["steady"]["budget_ns"]["compute"], 20 * millisecond);
  EXPECT_EQ(trace("rough_client steady 3", with_habit("no-profiling")).out, "done\n");
  EXPECT_THAT(leading("untrusted-timer")["fault"].get<std::string>(), HasSubstr("refuses"));
}

TEST_F(Tracing, UnderRusticlNothingAsksAboutARunningCommand) {
  const Ran ran = trace("behaviour_client user-event", with_habit("rusticl"));
  EXPECT_THAT(ran.err, Not(HasSubstr("asked about a running command")));
  EXPECT_THAT(report["notes"].dump(), HasSubstr("serialises"));
  EXPECT_GT(entry("kernels", "spin")["total_ns"], 0);
  EXPECT_THAT(shell(with_habit("rusticl") + "rough_client poll").err,
              HasSubstr("asked about a running command"));
}

TEST_F(Tracing, SettingAQueuesPropertyLooksTheSameAndKeepsItsTimestamps) {
  const std::string plain = shell(with_habit("queue-property") + "extension_client queue-property").out;
  EXPECT_EQ(plain, "0 0\n2 -7\n0 -7\n");
  EXPECT_EQ(trace("extension_client queue-property", with_habit("queue-property")).out, plain);
  for (const Command& command : load_recording(file).commands) EXPECT_NE(command.timestamps.end, 0);
}

TEST_F(Tracing, AStallIsAnUploadOnlyIfANewBufferExplainsIt) {
  const std::string gpu = with_habit("late-upload", "FAULT_TYPE=gpu");
  trace("extension_client late-upload 8", gpu);
  EXPECT_EQ(entry("findings", "launch-time-compile", "id")["evidence"]["kernel"], "nothing");
  trace("extension_client late-upload 512", gpu);
  EXPECT_GE(report["total"]["inferred_ns"]["upload"], 100 * millisecond);
  EXPECT_EQ(entry("findings", "launch-time-compile", "id"), nullptr);
}

TEST_F(Tracing, AQueryForBinariesIsAnInferredCompile) {
  const std::int64_t took = std::stoll(trace("extension_client binaries", "", "--cold").out);
  EXPECT_GT(report["total"]["inferred_ns"]["compile"], took / 2);
  EXPECT_EQ(entry("findings", "launch-time-compile", "id"), nullptr);
}

TEST(Vendors, AnUnwritableCacheIsNamed) {
  const TestFolder folder;
  write_file(folder / "file", "");
  const Ran ran = shell("POCL_CACHE_DIR=" + folder / "file/cache" + " cltare run --device cpu --size 8");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, testing::AllOf(HasSubstr(folder / "file/cache"), HasSubstr("POCL_CACHE_DIR"),
                                      Not(HasSubstr("naive"))));
}

TEST(Vendors, AnMi300DoesTwiceAsMuchAClockAsEarlierChips) {
  const auto peak = [](const std::string& name) {
    return shell(with_faults("FAULT_TYPE=gpu FAULT_NAME=" + name) + "cltare devices --json")
        .json()["devices"][0]["estimated_peak_gflops"]
        .get<double>();
  };
  EXPECT_DOUBLE_EQ(peak("gfx942"), 2 * peak("gfx90a"));
}

TEST(Vendors, FedorasSerialOpenblasGivesWayToItsThreadedOne) {
  const TestFolder folder;
  const Ran ran = shell("cd " + folder.path().string() +
                        "; ln -s '" BUILD_FOLDER
                        "/lib/libserial_openblas.so' libopenblas.so.0; "
                        "ln -s \"$(/sbin/ldconfig -p | sed -n 's/.*libopenblas.so.0 .*=> //p' | head -n 1)\" "
                        "libopenblasp.so.0; "
                        "LD_LIBRARY_PATH=$PWD cltare run --device host --size 64 --json");
  EXPECT_EQ(ran.json()["verified"], true) << ran.err;
}

}  // namespace
}  // namespace cltare
