// Each finding, on a program that has its fault and on one that has not.
#include "core/model/text.h"
#include "tests/cli/trace_fixture.h"

namespace cltare {
namespace {

using testing::HasSubstr;

struct Case {
  const char* id;
  const char* evidence;
  const char* variables = "";
};

class EachFinding : public Tracing, public testing::WithParamInterface<Case> {};

TEST_P(EachFinding, IsRaisedOnlyForItsFault) {
  const auto [id, evidence, variables] = GetParam();
  const std::string program = std::string("findings_client ") + id;
  ASSERT_EQ(trace(program + " 0", with_faults(variables)).status, 0);
  EXPECT_TRUE(entry("findings", id, "id").is_null()) << report["findings"];
  ASSERT_EQ(trace(program + " 1", with_faults(variables)).status, 0);
  EXPECT_THAT(entry("findings", id, "id").dump(), HasSubstr(evidence)) << report["findings"];
}

INSTANTIATE_TEST_SUITE_P(
    Tracing, EachFinding,
    testing::Values(Case{"repeated-build", "2 builds had the same"},
                    Case{"changing-source", "“-D SCALE=0.0”, and the next “-D SCALE=0.1”"},
                    Case{"repeated-allocation", "59 buffers"}, Case{"sync-every-launch", "499 of its 500"},
                    Case{"late-flush", "1 command lay", "FAULT_LAZY=1"},
                    Case{"serialised-devices", "never at the same time", "POCL_DEVICES='pthread basic'"},
                    Case{"leak", "100 were never released"},
                    Case{"failed-call", "for nothing failed once with CL_INVALID_WORK_GROUP_SIZE"},
                    Case{"launch-bound", "Handing commands"}, Case{"transfer-bound", "600 MiB"},
                    Case{"pageable-transfer", "pageable memory", "FAULT_TYPE=gpu"}),
    [](const auto& one) { return replaced(one.param.id, "-", "_"); });

TEST_F(Tracing, TheGapInAFirstLaunchIsNamedAndMeasured) {
  const double gap = std::stod(trace("findings_client first-launch", "", "--cold").out);
  EXPECT_EQ(report["start"], "cold");
  EXPECT_NEAR(report["total"]["inferred_ns"]["compile"].get<double>(), gap, gap / 10);
  // Newer drivers compile so little at launch that it can fall under the 2% which a finding needs.
  if (gap > 0.03 * report["total"]["wall_ns"].get<double>()) {
    EXPECT_NEAR(entry("findings", "launch-time-compile", "id").value("cost_ns", 0.0), gap, gap / 10);
  }
}

TEST_F(Tracing, WithNoKernelTheHeadlineNamesTheFailure) {
  trace("findings_client failed-call 1");
  EXPECT_THAT(report["headline"].get<std::string>(),
              testing::AllOf(HasSubstr("No kernel ran"),
                             HasSubstr("clEnqueueNDRangeKernel, with CL_INVALID_WORK_GROUP_SIZE")));
  EXPECT_EQ(entry("kernels", "nothing")["failed"], 1);
}

TEST_F(Tracing, ABlockingReadIsMostlyTheKernelBeforeIt) {
  trace("findings_client transfer-bound 0");
  const nlohmann::json read = entry("calls", "clEnqueueReadBuffer");
  EXPECT_GT(read["waiting_ns"], read["total_ns"].get<double>() / 2);
  EXPECT_GT(time_in("download"), 0);
  EXPECT_LE(time_in("download"),
            read["total_ns"].get<std::int64_t>() - read["waiting_ns"].get<std::int64_t>());
}

}  // namespace
}  // namespace cltare
