// The job on real drivers.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/analysis/analysis.h"
#include "tests/support/job_maker.h"
#include "tests/support/program.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

void expect_adds_up(const json& window) {
  Nanos sum = 0;
  for (const auto& [category, time] : window.at("budget_ns").items()) {
    EXPECT_GE(time, window.at("inferred_ns").at(category));
    sum += time.get<Nanos>();
  }
  EXPECT_EQ(sum, window.at("wall_ns"));
}

using Variant = std::tuple<const char*, const char*>;
class EachKernel : public testing::TestWithParam<Variant> {
 protected:
  /// The layer changes the device's type, and so the design that the tuned kernel takes.
  static Ran multiply(const std::string& flags, const std::string& variables) {
    const auto [kernel, type] = GetParam();
    return shell(with_faults(std::string("FAULT_TYPE=") + type) + variables +
                 " cltare run --device 0 --kernel " + kernel + " " + flags);
  }
};

TEST_P(EachKernel, IsRightOnPocl) {
  for (const char* precision : {"f32", "f64"}) {
    for (const char* size : {"1", "257x129x65", "1x300x1", "50x1x513", "130x132x272"}) {
      const Ran ran = multiply(std::string("--repeat 1 --precision ") + precision + " --size " + size, "");
      EXPECT_THAT(ran.out, HasSubstr("was verified")) << precision << " " << size << ran.err;
    }
  }
}

TEST_P(EachKernel, IsCleanUnderOclgrind) {
  SKIP_WITHOUT(oclgrind);
  for (const char* flags :
       {"--size 1", "--size 19x35x37", "--size 9x8x48", "--size 7x20x16 --precision f64"}) {
    const Ran ran = multiply(std::string("--repeat 0 ") + flags, under_oclgrind);
    EXPECT_THAT(ran.out, testing::AllOf(HasSubstr("was verified"), HasSubstr("Oclgrind"))) << flags;
    EXPECT_THAT(ran.err, Not(testing::ContainsRegex(oclgrind_complaints))) << flags;
  }
}

INSTANTIATE_TEST_SUITE_P(Run, EachKernel,
                         testing::Values(Variant{"naive", "cpu"}, Variant{"tiled", "cpu"},
                                         Variant{"tuned", "cpu"}, Variant{"tuned", "gpu"}),
                         [](const auto& one) {
                           return std::string(std::get<0>(one.param)) + "_" + std::get<1>(one.param);
                         });

TEST(Run, FitsTheKernelToTheDevice) {
  for (const char* limit :
       {"FAULT_TYPE=gpu FAULT_GROUP=1", "FAULT_TYPE=gpu FAULT_KERNEL_GROUP=16", "FAULT_LANES=16"}) {
    const TestFolder folder;
    run_job("--device 0 --size 67x45x33 --repeat 0 -o " + folder / "run", with_faults(limit));
    EXPECT_EQ(load_recording(folder / "run").work_sizes.back().local.at(0),
              std::string(limit).ends_with("GROUP=16") ? 16 : 1);
  }
}

TEST(Run, CutsALongMultiplyIntoLaunchesOnADisplayGpu) {
  const json report = run_job("--device gpu --size 1200x1100x1024 --repeat 0", with_faults("FAULT_TYPE=gpu"));
  EXPECT_GT(report["kernels"][0]["count"], 1);
}

TEST(Run, BudgetsAddUpAndDevicesWorkAtOnce) {
  const TestFolder folder;
  // Large enough that each share outlasts the other thread's wait for a busy core.
  const json report = run_job("--size 1500 --split 60 --repeat 4 -o " + folder / "run");
  EXPECT_EQ(report["devices"][0]["rows"], 900);
  EXPECT_EQ(report["devices"][0]["timer"], "device");
  EXPECT_EQ(report["devices"][1]["id"], "host");
  EXPECT_EQ(report["devices"][1]["short_name"], "Plain CPU");
  EXPECT_THAT(report["devices"][0]["short_name"].get<std::string>(), testing::EndsWith(" (PoCL)"));
  EXPECT_EQ(shell("cltare devices --json").json()["devices"][0]["short_name"],
            report["devices"][0]["short_name"]);
  EXPECT_EQ(report["steady"]["iterations"], 4);
  for (const char* window : {"total", "first", "steady", "typical"}) {
    expect_adds_up(report[window]);
    for (const json& device : report["devices"]) {
      expect_adds_up(device[window]);
      EXPECT_EQ(device[window]["wall_ns"], report[window]["wall_ns"]);
      EXPECT_GT(device[window]["budget_ns"]["compute"], 0);
    }
  }
  const Analysis analysis = analyse(load_recording(folder / "run"));
  EXPECT_TRUE(std::ranges::any_of(analysis.regions, [](const Region& step) {
    return step.phase == Phase::iteration &&
           !overlap(step.device_spans.at(0).span, step.device_spans.at(1).span).empty();
  }));
}

TEST(Run, TakesAnyShareAndBothTransfers) {
  EXPECT_EQ(run_job("--size 33 --split 0")["devices"][1]["rows"], 33);
  EXPECT_EQ(run_job("--size 33 --split 100 --transfer pinned")["devices"][1]["rows"], 0);
  const json three =
      run_job("--size 100x31x17 --device 0 --device 1 --device host --split 60,30,10 --transfer PINNED",
              "POCL_DEVICES='pthread basic'");
  EXPECT_EQ(three["devices"][1]["rows"], 30);
  EXPECT_TRUE(run_job("--size 8 --repeat 0")["steady"].is_null());
}

/// How many of the engine's threads have done a good part of a job that is still running.
int busy_threads(const std::string& flags) {
  const Ran ran = shell("cltare run --size 600 --repeat 100000 " + flags + R"( >/dev/null 2>&1 &
    ticks() { for child in $(cat /proc/$1/task/*/children); do cat /proc/$child/task/*/stat; done | awk '{ print $14 }'; }
    until [ $(ticks $! | awk '{ sum += $1 } END { print sum + 0 }') -ge 300 ]; do kill -0 $! || exit; sleep 0.2; done
    ticks $! | awk '$1 >= 70' | wc -l; kill $!; wait)");
  return std::stoi(ran.out);
}

TEST(Run, CoresReallyLimitsEachProcessor) {
  if (shell("cltare devices --json").json()["devices"][1]["compute_units"] < 2)
    GTEST_SKIP() << "needs two cores";
  for (const std::string device : {"--device cpu", "--device host"}) {
    EXPECT_EQ(run_job(device + " --size 600 --cores 1")["job"]["cores"],
              1);  // Also fills the driver's cache.
    EXPECT_EQ(busy_threads(device + " --cores 1"), 1) << device;
    EXPECT_EQ(busy_threads(device + " --cores 2"), 2) << device;
  }
}

TEST(Run, ASavedRunReportsExactlyWhatWasPrinted) {
  const TestFolder folder;
  for (const std::string format : {"", " --json"}) {
    const Ran ran = shell("cltare run --size 64 -o " + folder / "run.cltare" + format);
    EXPECT_THAT(ran.out, HasSubstr("compute"));
    EXPECT_EQ(shell("cltare report " + folder / "run.cltare" + format).out, ran.out);
  }
}

TEST(Run, ColdLeavesTheUsersCachesAlone) {
  const TestFolder folder;
  const std::string caches = "POCL_CACHE_DIR=" + folder / "pocl" + " XDG_CACHE_HOME=" + folder / "xdg";
  EXPECT_EQ(run_job("--cold --size 16 --kernel naive", caches + " TMPDIR=" + folder.path().string())["start"],
            "cold");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(Run, LogsToStderrAndAFile) {
  const TestFolder folder;
  EXPECT_THAT(shell("XDG_STATE_HOME=" + folder.path().string() + " cltare run --size 9").err,
              HasSubstr("running 9×9×9"));
  EXPECT_THAT(read_file(folder / "cltare/engine.log"), HasSubstr("finished and verified"));
}

}  // namespace
}  // namespace cltare
