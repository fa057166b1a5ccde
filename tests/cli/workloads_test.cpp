// Vectors, batches and the ways of moving data, on real drivers.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::HasSubstr;

std::int64_t count_of(const json& report, const std::string& call) {
  for (const json& one : report["calls"]) {
    if (one["name"] == call) return one["count"];
  }
  return 0;
}

/// The layer changes the device's type, and so the kernels' design.
class EachDeviceType : public testing::TestWithParam<const char*> {
 protected:
  static std::string faults() { return with_faults(std::string("FAULT_TYPE=") + GetParam()); }
};

TEST_P(EachDeviceType, ComputesVectorsBesideTheHost) {
  for (const std::string job : {"vector-add", "norm", "vector-add --precision f64", "norm --precision f64"}) {
    for (const int length : {1, 37, 1'000'003}) {
      const json report = run_job("--device 0 --device host --split 70 --repeat 1 --workload " + job +
                                      " --size " + std::to_string(length),
                                  faults());
      EXPECT_EQ(report["devices"][0]["rows"].get<int>() + report["devices"][1]["rows"].get<int>(), length);
      EXPECT_GT(report["devices"][0]["compute_gbps"], 0);
    }
  }
}

TEST_P(EachDeviceType, ComputesABatchInOneLaunch) {
  for (const std::string job : {"--size 2", "--size 5x32x3 --precision f64", "--size 50x40x33",
                                "--size 70x130x16", "--size 9 --kernel naive", "--size 17 --kernel tiled"}) {
    const json report = run_job("--device 0 --device host --split 70 --repeat 0 --batch 10 " + job, faults());
    EXPECT_EQ(report["job"]["batch"], 10);
    EXPECT_EQ(report["devices"][0]["rows"], 7 * report["job"]["m"].get<int>());
    for (const json& kernel : report["kernels"]) EXPECT_EQ(kernel["count"], 1) << job;
  }
}

TEST_P(EachDeviceType, ComputesInChunks) {
  for (const std::string job :
       {"--size 1", "--size 37x4099x21", "--size 9 --batch 7", "--workload norm --size 9001",
        "--workload vector-add --size 9001", "--size 33 --kernel tiled --beside-tuned"}) {
    const json report =
        run_job("--device 0 --device host --split 70 --repeat 2 --transfer pipelined " + job, faults());
    EXPECT_EQ(report["devices"][0]["timer"], "device") << job;
    EXPECT_EQ(report["total"]["budget_ns"]["wait"], 0) << job;
  }
}

TEST_P(EachDeviceType, IsCleanUnderOclgrind) {
  SKIP_WITHOUT(oclgrind);
  for (const char* job :
       {"--workload vector-add --size 1027", "--workload norm --size 9001",
        "--workload norm --size 3 --precision f64", "--size 3x5x2 --batch 7", "--size 3x33x5 --batch 2",
        "--size 2x4100x2 --transfer pipelined --kernel naive", "--size 4 --transfer mapped --kernel naive"}) {
    const Ran ran = shell(faults() + under_oclgrind + " cltare run --device 0 --repeat 1 " + job);
    EXPECT_THAT(ran.out, testing::AllOf(HasSubstr("was verified"), HasSubstr("Oclgrind"))) << job;
    EXPECT_THAT(ran.err, testing::Not(testing::ContainsRegex(oclgrind_complaints))) << job;
  }
}

INSTANTIATE_TEST_SUITE_P(Workloads, EachDeviceType, testing::Values("cpu", "gpu"),
                         [](const auto& one) { return one.param; });

TEST(Transfers, MappedCopiesNothing) {
  for (const std::string workload : {"gemm", "vector-add", "norm"}) {
    const json report = run_job("--size 129 --repeat 0 --transfer mapped --workload " + workload);
    EXPECT_EQ(count_of(report, "clEnqueueWriteBuffer") + count_of(report, "clEnqueueReadBuffer"), 0);
    EXPECT_GT(count_of(report, "clEnqueueMapBuffer"), 1);
    EXPECT_EQ(count_of(report, "clEnqueueMapBuffer"), count_of(report, "clEnqueueUnmapMemObject"));
  }
}

TEST(Transfers, ResidentDataMovesOnlyInTheFirstRun) {
  const json report = run_job("--device cpu --size 200 --transfer resident --kernel tiled --beside-tuned");
  for (const char* direction : {"upload", "download"}) {
    EXPECT_GT(report["first"]["budget_ns"][direction], 0);
    EXPECT_EQ(report["steady"]["budget_ns"][direction], 0);
  }
  EXPECT_EQ(count_of(report, "clEnqueueWriteBuffer"), 2);
}

TEST(Transfers, APipelineHidesCopiesBehindCompute) {
  const std::string job = "--device cpu --workload vector-add --size 4000000 --transfer ";
  const std::string slow_kernels = with_faults("FAULT_KERNEL_MS=20 POCL_MAX_PTHREAD_COUNT=2");
  EXPECT_EQ(run_job(job + "pinned", slow_kernels)["devices"][0]["hidden_copy_ns"], 0);
  const json report = run_job(job + "pipelined", slow_kernels);
  EXPECT_EQ(count_of(report, "clCreateCommandQueue"), 6);
  EXPECT_GT(report["devices"][0]["hidden_copy_ns"], 0);
}

TEST(Transfers, EachNoticesAKernelThatStopsWriting) {
  for (const std::string transfer : {"pageable", "pinned", "mapped", "resident", "pipelined"}) {
    const Ran ran =
        shell(with_faults(transfer == "pipelined" ? "FAULT_IDLE_FROM=4" : "FAULT_IDLE_FROM=1") +
              "cltare run --json --device cpu --workload vector-add --size 99 --transfer " + transfer);
    EXPECT_EQ(ran.json()["error"]["code"], "wrong-result") << transfer;
    EXPECT_FALSE(ran.json()["steady"].is_null()) << transfer;
  }
}

}  // namespace
}  // namespace cltare
