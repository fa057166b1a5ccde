// The tuned multiply away from large squares, and on GPUs of other kinds.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/workload/gemm/designs.h"
#include "tests/support/job_maker.h"
#include "tests/support/program.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

struct Multiplied {
  json report;
  std::vector<std::string> kernels;
};

Multiplied multiply(const std::string& flags, const std::string& variables) {
  const Ran ran = shell(variables + " cltare run --json --repeat 0 --device 0 " + flags);
  EXPECT_EQ(ran.status, 0) << flags << ran.err;
  EXPECT_THAT(ran.err, Not(testing::ContainsRegex(oclgrind_complaints))) << flags;
  Multiplied result{ran.json()};
  EXPECT_EQ(result.report["verified"], true) << flags;
  for (const json& kernel : result.report["kernels"]) result.kernels.push_back(kernel["name"]);
  return result;
}

std::string on_gpu(const std::string& faults = "") {
  return with_faults("FAULT_TYPE=gpu FAULT_UNITS=8 " + faults) + " ";
}

TEST(Multiply, AGpuHasAKernelForThinMatrices) {
  for (const char* size : {"3001x1x515", "300x900x3", "1500x3x700 --precision f64"})
    EXPECT_THAT(multiply(std::string("--size ") + size, on_gpu()).kernels, Contains("gemm_thin")) << size;
}

TEST(Multiply, NvidiasLimitOf256ItemsDoesNotRuleOutALargerGroup) {
  EXPECT_THAT(multiply("--size 1x250x4100", on_gpu("FAULT_CAPABILITY=90 FAULT_KERNEL_GROUP=256")).kernels,
              Contains("gemm_thin"));
}

TEST(Multiply, ACpuPacksNoThinMatrix) {
  for (const char* size : {"3001x1x515", "2x2500x301", "900x1100x3", "1500x70x300 --precision f64"})
    EXPECT_THAT(multiply(std::string("--size ") + size, "").kernels, Not(Contains("pack_b"))) << size;
}

TEST(Multiply, KIsSharedOutWhereTilesAreFew) {
  for (const std::string& device : {on_gpu(), with_faults("FAULT_UNITS=8")}) {
    for (const char* size : {"60x61x20001", "1x1x3000001", "20x40x19000 --batch 3"})
      EXPECT_THAT(multiply(std::string("--size ") + size, device).kernels, Contains("add_parts"))
          << size << device;
  }
}

TEST(Multiply, ThinAndSharedOutWorkIsCleanUnderOclgrind) {
  SKIP_WITHOUT(oclgrind);
  EXPECT_THAT(multiply("--size 61x62x483", on_gpu("FAULT_UNITS=32") + under_oclgrind).kernels,
              UnorderedElementsAre("gemm_gpu", "add_parts"));
  EXPECT_THAT(multiply("--size 3x1x9001", on_gpu() + under_oclgrind).kernels,
              UnorderedElementsAre("gemm_thin", "add_parts"));
  EXPECT_THAT(multiply("--size 33x300x2", on_gpu() + under_oclgrind).kernels, Contains("gemm_thin"));
  const std::string on_cpu = with_faults("FAULT_TYPE=cpu FAULT_UNITS=4 ") + under_oclgrind;
  for (const char* size : {"301x3x21", "2x301x19"})
    EXPECT_THAT(multiply(std::string("--size ") + size, on_cpu).kernels, UnorderedElementsAre("gemm_cpu"));
}

TEST(Multiply, TheTensorKernelIsRightWithItsInstructionsEmulated) {
  SKIP_WITHOUT(oclgrind);
  for (const auto& [capability, size] : {std::pair("90", "126x124x44"), {"80", "127x125x43"}}) {
    const TestFolder folder;
    const std::string gpu =
        with_faults(std::string("FAULT_TYPE=gpu FAULT_UNITS=1 FAULT_CAPABILITY=") + capability) +
        "OCLGRIND_LOCAL_MEM_SIZE=49152 " + under_oclgrind;
    const auto [report, kernels] =
        multiply(std::string("--precision f64 --size ") + size + " -o " + folder / "run", gpu);
    EXPECT_THAT(kernels, UnorderedElementsAre(tensor_kernel));
    EXPECT_EQ(report["devices"][0]["tensor_cores"], true);
    EXPECT_THAT(shell("cltare report --full " + folder / "run").out, HasSubstr("on its tensor cores"));
  }
}

TEST(Multiply, ThePortableKernelStandsInWhereTheTensorKernelDoesNotBuild) {
  const auto [report, kernels] =
      multiply("--precision f64 --size 256",
               on_gpu("FAULT_CAPABILITY=90 FAULT_NO_BUILD=1 FAULT_BUILT_WITH=CAPABILITY"));
  EXPECT_THAT(kernels, Contains("gemm_gpu"));
  EXPECT_THAT(report["calls"], Contains(testing::Truly([](const json& call) {
                return call["name"] == "clBuildProgram" && call["failed"] == 1;
              })));
  EXPECT_EQ(report["devices"][0]["tensor_cores"], false);
}

TEST(Multiply, ABuildThatSpillsIsPassedOver) {
  const auto group_with = [](const std::string& faults) {
    const TestFolder folder;
    multiply("--size 512x512x64 -o " + folder / "run", on_gpu(faults));
    return load_recording(folder / "run").work_sizes.back().local.at(0);
  };
  const auto usual = group_with("");
  EXPECT_NE(group_with("FAULT_SPILLS=4096 FAULT_BUILT_WITH='D TILE_ROWS=128'"), usual);
  EXPECT_EQ(group_with("FAULT_SPILLS=4096"), usual) << "where all spill alike, nothing is gained";
}

}  // namespace
}  // namespace cltare
