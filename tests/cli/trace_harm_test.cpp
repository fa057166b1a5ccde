// The layer crashes no valid program, slows none down by much, and cuts nothing without a word.
#include <sstream>

#include "tests/cli/trace_fixture.h"
#include "tests/support/job_maker.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Fragile : public Tracing {
 protected:
  /// The functions in all stacks of the calls at that line's text, innermost first.
  [[nodiscard]] std::string functions_at(const std::string& source) const {
    std::string functions;
    for (const json& site : report.at("sites")) {
      if (site.at("source").dump().find(source) == std::string::npos) continue;
      functions += site.at("function").dump();
      for (const json& caller : site.at("callers")) functions += caller.at("function").dump();
      functions += "\n";
    }
    return functions;
  }
};

TEST_F(Fragile, CoroutinesKeepTheirLinesAsTheirStacksComeAndGo) {
  EXPECT_EQ(trace("fragile_client coroutines 30").status, 0);
  EXPECT_EQ(entry("kernels", "nothing")["count"], 31);
  int with_lines = 0;
  for (const json& site : report.at("sites"))
    with_lines +=
        site.at("source").dump().find("clFinish") != std::string::npos ? site.at("calls").get<int>() : 0;
  EXPECT_EQ(with_lines, 32);
}

#ifdef __x86_64__
TEST_F(Fragile, AStackThatCannotBeWalkedKeepsItsInnerFramesAndIsNamed) {
  for (const std::string scene : {"hand-switched 0", "hand-switched 8", "hand-switched -1", "generated"}) {
    EXPECT_EQ(trace("fragile_client " + scene).status, 0) << scene;
    const std::string stacks = functions_at("clEnqueueNDRangeKernel");
    EXPECT_THAT(stacks, testing::MatchesRegex("([^\n]*turn[^\n]*\n){2}")) << scene;
    EXPECT_THAT(report["notes"].dump(), HasSubstr("The outer callers of 2 call stacks are missing")) << scene;
  }
}
#endif

TEST_F(Fragile, AWalkGetsThroughASignalHandlerAndARealignedFrame) {
  EXPECT_EQ(trace("fragile_client in-handler 100").out, "handled\nreturned\n");
  EXPECT_THAT(functions_at("clEnqueueNDRangeKernel"),
              testing::ContainsRegex("turn[^\n]*realigned[^\n]*in_handler[^\n]*main"));
  EXPECT_THAT(report["notes"].dump(), Not(HasSubstr("outer callers")));
}

TEST_F(Fragile, NoCallNeedsAKilobyteMoreOfItsStack) {
  std::istringstream plain(shell("fragile_client stack-needs").out);
  std::istringstream traced(trace("fragile_client stack-needs").out);
  int calls = 0;
  for (int without = 0, with = 0; plain >> without && traced >> with; ++calls)
    EXPECT_LT(with - without, 1024) << "call " << calls;
  EXPECT_EQ(calls, 12);
}

TEST_F(Fragile, DigestsDoNotTouchMemoryThatACommandHasFreed) {
  for (const std::string by_destructor : {"0", "1"}) {
    EXPECT_EQ(trace("fragile_client freed-by-queue " + by_destructor).status, 0);
    EXPECT_FALSE(load_recording(file).digests.empty());
  }
}

TEST_F(Fragile, NoneOfManyUnfinishedCommandsIsLost) {
  EXPECT_EQ(trace("fragile_client backlog 140000").status, 0);
  EXPECT_EQ(report["counts"]["lost"], 0);
  EXPECT_EQ(std::ranges::count(load_recording(file).commands, 0, &Command::ended_by), 0);
}

TEST_F(Fragile, ALongWaitListIsWhole) {
  trace("fragile_client wait-list 1000");
  EXPECT_EQ(load_recording(file).dependencies.size(), 2000);
  EXPECT_GT(time_in("host"), 400 * ms);
  const json found = entry("findings", "host-bound", "id");
  EXPECT_EQ(found["evidence"]["cause"], "own-work");
  EXPECT_THAT(functions_at("clSetUserEventStatus"), HasSubstr(found["site"]["function"].dump()));
}

TEST_F(Fragile, RecursionIsFoldedAndEveryCallKeepsItsLine) {
  trace("fragile_client tree 16");
  int markers = 0;
  for (const json& site : report.at("sites"))
    markers += site.at("source").dump().find("Marker") != std::string::npos ? site.at("calls").get<int>() : 0;
  EXPECT_EQ(markers, 1 << 16);
  EXPECT_THAT(functions_at("Marker"), HasSubstr("main"));
  EXPECT_LT(load_recording(file).stacks.size(), 1000);
}

TEST_F(Fragile, ThreadsPastTheLimitAreNamed) {
  EXPECT_EQ(trace("fragile_client many-threads 4200").status, 0);
  const json evidence = leading("unseen-work");
  EXPECT_EQ(evidence["causes"], json({"thread-limit"}));
  EXPECT_EQ(entry("calls", "clRetainDevice")["count"].get<int>() + evidence["lost"].get<int>(), 4200);
}

TEST_F(Fragile, ACrashInTheLayersOwnWorkSaysSoAndItsFlagAvoidsIt) {
  const std::string fault = with_faults("FAULT_CALL=clGetEventProfilingInfo FAULT_ACTION=crash");
  EXPECT_THAT(trace("rough_client steady 1", fault).err,
              AllOf(HasSubstr("cltare's own layer"), Not(HasSubstr("in its own code, in"))));
  EXPECT_EQ(leading("failure")["cause"], "cltare");
  EXPECT_THAT(report["findings"][0]["advice"].dump(), HasSubstr("--calls-only"));
  EXPECT_EQ(trace("rough_client steady 1", fault, "--calls-only").status, 0);
}

TEST_F(Fragile, TheCostOfAPartIsThatPartsAlone) {
  // Each of the four timestamps takes a millisecond, and the program pauses for two.
  trace("rough_client steady 1");
  trace("rough_client steady 2000", with_faults("FAULT_CALL=clGetEventProfilingInfo FAULT_ACTION=1"),
        "--after 3 --for 0.5");
  const std::int64_t launches = entry("kernels", "nothing")["count"];
  EXPECT_GT(report["tracing_cost_ns"], (launches - 2) * 4 * ms);
  EXPECT_LT(report["tracing_cost_ns"], 500 * ms - (launches - 2) * 2 * ms);
}

TEST_F(Tracing, PricesAreKeptAndNeverMeasuredBesideAnotherCltare) {
  const auto prices = [&] { return load_recording(file).timings; };
  const std::string many_launches = "fragile_client backlog 20000";
  const std::string out = folder / "out";
  shell("cltare trace -o " + folder / "other" + " rough_client print-signals 1 >" + out + " & " +
        until_it_says("waiting", out) + "cltare trace -o " + file + " " + many_launches + "; kill $!; wait");
  EXPECT_TRUE(prices().empty());
  trace(many_launches);
  const std::vector<Timings> measured = prices();
  EXPECT_FALSE(measured.empty());
  trace(many_launches);
  EXPECT_TRUE(prices() == measured);
}

}  // namespace
}  // namespace cltare
