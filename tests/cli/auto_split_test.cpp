#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/analysis/analysis.h"
#include "tests/support/job_maker.h"
#include "tests/support/program.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::HasSubstr;

TEST(AutoSplit, LeavesOutASlowDeviceAndItsTrialsOutOfTheWindows) {
  const TestFolder folder;
  const std::string file = folder / "auto.cltare";
  const json report = run_job("--device cpu --device host --size 64 --kernel naive --split AUTO -o " + file,
                              with_faults("FAULT_KERNEL_MS=200"));
  EXPECT_EQ(report["devices"][0]["rows"], 0);
  EXPECT_EQ(report["devices"][1]["rows"], 64);
  EXPECT_EQ(report["split_trials"][0]["rows"], json({32, 32}));
  EXPECT_GT(report["devices"][0]["first"]["budget_ns"]["compute"], 200 * millisecond);
  EXPECT_LT(report["devices"][0]["total"]["budget_ns"]["compute"],
            2 * report["devices"][0]["first"]["budget_ns"]["compute"].get<Nanos>());
  EXPECT_EQ(report["steady"]["iterations"], 10);
  for (const json& kernel : report["kernels"])
    EXPECT_EQ(kernel["count"], kernel["device"] == "host" ? 11 : 1);
  EXPECT_THAT(report["findings"].dump(), HasSubstr("split-slower"));
  EXPECT_EQ(shell("cltare report --json " + file).json(), report);

  Nanos measured = 0;
  Nanos trials = 0;
  for (const Region& step : analyse(load_recording(file)).regions) {
    if (step.phase == Phase::trial) trials += step.span.length();
    if (step.phase == Phase::first || step.phase == Phase::iteration || step.phase == Phase::release)
      measured += step.span.length();
  }
  EXPECT_GT(trials, 400 * millisecond);
  EXPECT_EQ(report["total"]["wall_ns"], measured);
}

TEST(AutoSplit, WorksWithThreeDevicesAndEveryTransfer) {
  for (const std::string job : {"--transfer pinned --size 50", "--transfer mapped --size 2 --repeat 0",
                                "--transfer pipelined --size 9 --batch 5", "--transfer resident --size 30"}) {
    const json report = run_job("--device 0 --device 1 --device host --kernel naive --split auto " + job,
                                "POCL_DEVICES='pthread basic'");
    int rows = 0;
    for (const json& device : report["devices"]) rows += device["rows"].get<int>();
    EXPECT_EQ(rows, report["job"]["m"].get<int>() * report["job"]["batch"].get<int>());
    EXPECT_GT(report["split_trials"].size(), 1);
  }
}

}  // namespace
}  // namespace cltare
