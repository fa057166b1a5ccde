// Planted delays and false timestamps, over real PoCL.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/io/clock.h"
#include "core/model/time.h"
#include "tests/support/program.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::Not;

std::vector<std::string> ids(const json& report) {
  std::vector<std::string> found;
  for (const json& finding : report.at("findings")) found.push_back(finding.at("id"));
  return found;
}

double time_in(const json& window, const std::string& category) {
  return window.at("budget_ns").at(category);
}

struct Planted {
  const char* category;
  const char* fault;  ///< It adds six seconds in all, which dwarfs the command's start and end.
};

class PlantedDelay : public testing::TestWithParam<Planted> {};

// A busy disk can stall any call of the driver for a second, so another run is no baseline. But stalls only
// add time. If one category has the whole delay and the sum fits into the real time, no other has any of it.
TEST_P(PlantedDelay, ShowsInItsCategoryAndNoOther) {
  constexpr double planted = 6 * second;
  const std::string job = "--device cpu --size 64 --kernel naive --repeat 0";
  run_job(job);  // Fills the driver's cache, since a long compile could hide a loss.
  const Nanos start = host_time();
  const json delayed = run_job(job, with_faults(GetParam().fault))["first"];
  const Nanos by_clock = host_time() - start;

  // The device's clock may drift.
  EXPECT_GE(time_in(delayed, GetParam().category), 0.995 * planted);
  Nanos sum = 0;
  for (const json& time : delayed["budget_ns"]) {
    EXPECT_GE(time, 0);
    sum += time.get<Nanos>();
  }
  EXPECT_EQ(sum, delayed["wall_ns"]);
  EXPECT_LE(sum, by_clock);
  EXPECT_LT(time_in(delayed, "unexplained"), 0.01 * (static_cast<double>(sum) - planted));
}

INSTANTIATE_TEST_SUITE_P(
    Accuracy, PlantedDelay,
    testing::Values(Planted{"compile", "FAULT_CALL=clBuildProgram FAULT_ACTION=6000"},
                    Planted{"startup", "FAULT_CALL=clCreateContext FAULT_ACTION=6000"},
                    Planted{"allocate", "FAULT_CALL=clCreateBuffer FAULT_ACTION=6000 FAULT_FROM=2"},
                    Planted{"upload", "FAULT_CALL=clEnqueueWriteBuffer FAULT_ACTION=3000"},
                    Planted{"download", "FAULT_CALL=clEnqueueReadBuffer FAULT_ACTION=6000"},
                    Planted{"compute", "FAULT_KERNEL_MS=6000"}),
    [](const auto& one) { return one.param.category; });

class FalseStamps : public testing::TestWithParam<const char*> {};

TEST_P(FalseStamps, GiveWayToTheHostsClock) {
  const json report = run_job("--device cpu --size 64 --kernel naive --repeat 3",
                              with_faults(std::string("FAULT_KERNEL_MS=100 FAULT_STAMPS=") + GetParam()));
  EXPECT_EQ(report["devices"][0]["timer"], "host");
  EXPECT_EQ(ids(report).at(0), "untrusted-timer");
  EXPECT_EQ(report["steady"]["iterations"], 3);
  EXPECT_GE(time_in(report["steady"], "compute"), 100 * millisecond);
  EXPECT_LE(time_in(report["steady"], "compute"), report["steady"]["wall_ns"]);
}

INSTANTIATE_TEST_SUITE_P(Accuracy, FalseStamps,
                         testing::Values("zero", "constant", "reversed", "wrapped", "microseconds", "ticks",
                                         "drifting", "overlapping", "refused"),
                         [](const auto& one) { return one.param; });

TEST(Accuracy, MapsWithoutTimestampsLeaveAJobItsDevicesTimer) {
  for (const std::string transfer : {"mapped", "pinned"}) {
    const json report = run_job("--device cpu --size 64 --kernel naive --repeat 3 --transfer " + transfer,
                                with_faults("FAULT_KERNEL_MS=20 FAULT_STAMPS=bare-maps"));
    EXPECT_EQ(report["devices"][0]["timer"], "device") << transfer;
    EXPECT_THAT(ids(report), Not(Contains("untrusted-timer")));
    EXPECT_GE(time_in(report["steady"], "compute"), 20 * millisecond);
  }
}

TEST(Accuracy, ACompileAtLaunchShowsOnlyWithAColdCache) {
  for (const char* driver : {"POCL_DEVICES=pthread", "POCL_DEVICES=basic"}) {
    const TestFolder cache;
    const std::string variables = driver + (" POCL_CACHE_DIR=" + cache.path().string());
    const json cold = run_job("--device cpu --size 200", variables);
    EXPECT_THAT(ids(cold), testing::IsSupersetOf({"launch-time-compile", "first-run-cost"})) << driver;
    EXPECT_GT(cold["first"]["inferred_ns"]["compile"], time_in(cold["first"], "launch"));
    // Another size too, since the built-in kernels fix their local size.
    json warm;
    // A launch that waits long for a core looks like a compile, but not at three sizes in a row.
    for (int size = 331; size < 334 && warm["total"]["inferred_ns"]["compile"] != 0; ++size)
      warm = run_job("--device cpu --size " + std::to_string(size), variables);
    EXPECT_THAT(ids(warm), testing::AllOf(Not(Contains("launch-time-compile")), Not(Contains("busy-wait"))))
        << driver;
    EXPECT_EQ(warm["total"]["inferred_ns"]["compile"], 0);
  }
}

TEST(Accuracy, AColdRunStaysColdWhenItIsRepeatedByTheHostsClock) {
  const json report = run_job("--device cpu --size 64 --cold --repeat 0", with_faults("FAULT_STAMPS=zero"));
  EXPECT_EQ(report["start"], "cold");
  EXPECT_GT(report["first"]["inferred_ns"]["compile"], time_in(report["first"], "compute"));
}

TEST(Accuracy, TheSteadyTimeAgreesWithUnprofiledIterations) {
  const json report =
      run_job("--device cpu --size 64 --kernel naive --repeat 5", with_faults("FAULT_KERNEL_MS=500"));
  const double steady = report["steady"]["wall_ns"];
  EXPECT_NEAR(report["unprofiled"]["wall_ns"], steady, 0.05 * steady);
  EXPECT_EQ(report["kernels"][0]["count"], 6) << "unprofiled iterations leave no records";
}

TEST(Findings, NameRealCauses) {
  // Each delay is long beside the few milliseconds for which a thread may wait for a busy core.
  const std::string small = "--device cpu --size 8 --kernel naive";
  EXPECT_THAT(ids(run_job(small, with_faults("FAULT_CALL=clSetKernelArg FAULT_ACTION=10"))),
              Contains("launch-bound"));
  EXPECT_THAT(ids(run_job(small, with_faults("FAULT_KERNEL_GROWTH_MS=15"))), Contains("slowing-down"));
  EXPECT_THAT(ids(run_job(small, with_faults("FAULT_KERNEL_MS=150 FAULT_SPIN=1"))), Contains("busy-wait"));
  EXPECT_THAT(ids(run_job(small, with_faults("FAULT_KERNEL_MS=30"))), Not(Contains("busy-wait")));
  EXPECT_THAT(ids(run_job("--size 64 --kernel naive", with_faults("FAULT_KERNEL_MS=30"))),
              testing::IsSupersetOf({"split-imbalance", "shared-cores"}));
#ifdef __x86_64__
  EXPECT_THAT(ids(run_job("--device host --size 256", "OPENBLAS_CORETYPE=Prescott")),
              Contains("slow-baseline"));
#endif
}

}  // namespace
}  // namespace cltare
