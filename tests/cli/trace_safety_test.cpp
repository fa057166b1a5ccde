// Tracing harms neither the program nor another recording, and names what did end the program.
#include "tests/cli/trace_fixture.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::HasSubstr;

TEST_F(Tracing, TracesThatStartTogetherGetAFileEach) {
  // No program ends before all have begun.
  const std::string one =
      "cltare trace sh -c 'touch began$$; until [ $(ls began* | wc -l) = 3 ]; do sleep 0.02; done; "
      "rough_client steady 20' & ";
  shell("cd " + folder.path().string() + "; " + one + one + one + "wait");
  for (const char* name : {"sh.cltare", "sh-2.cltare", "sh-3.cltare"}) {
    report = shell("cltare report --json " + folder / name).json();
    EXPECT_EQ(entry("kernels", "nothing")["count"], 20) << name;
  }
}

TEST_F(Tracing, AFileInUseIsRefusedBeforeTheProgramStarts) {
  const Ran ran = shell("cltare trace -o " + file + " rough_client print-signals 1 >" + folder / "out" +
                        " & " + until_it_says("waiting", folder / "out") + "cltare trace -o " + file +
                        " echo started; echo $?; kill $!; wait");
  EXPECT_EQ(ran.out, "125\n");
  EXPECT_THAT(ran.err, HasSubstr("is being written by another cltare"));
  EXPECT_EQ(shell("cltare report --json " + file).json()["complete"], true);
}

TEST_F(Tracing, ManyThreadsShareOneBoundedPool) {
  const Ran ran = trace("sh -c 'rough_client crowd 500; du -sk \"$(dirname \"$CLTARE_TRACE_POOL\")\"'");
  EXPECT_LE(std::stoi(ran.out), 66 << 10);
  EXPECT_EQ(entry("kernels", "nothing")["count"], 5000);
  EXPECT_LE(report["tracing_cost_ns"].get<std::int64_t>(), report["total"]["wall_ns"].get<std::int64_t>());
}

TEST_F(Tracing, WithoutMemoryTheProgramRunsOnAndTheFileKeepsItsStart) {
  const Ran ran = trace("sh -c 'ulimit -S -v unlimited; rough_client chatter 4'", "ulimit -S -v 400000;");
  EXPECT_EQ(ran.out, "done\n");
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(leading("unseen-work")["causes"], testing::Contains("memory-limit"));
  EXPECT_GT(entry("calls", "clRetainDevice")["count"], 0);
}

TEST_F(Tracing, EverySignalIsPassedOn) {
  const Ran ran =
      shell("cltare trace -o " + file + " rough_client print-signals 9 >" + folder / "out" + " & " +
            until_it_says("waiting", folder / "out") +
            "for signal in 1 2 3 10 13 14 15 28 40; do kill -$signal $!; done; wait $!; echo $?; sort -n " +
            folder / "out" + " | xargs");
  EXPECT_EQ(ran.out, "0\nwaiting 1 2 3 10 13 14 15 28 40\n");
}

TEST_F(Tracing, ASignalToTheWholeGroupReachesTheProgramOnce) {
  // cltare is stopped until the program has taken its own, since two that wait would count as one.
  // As a script's background job, it begins with signal 2 ignored.
  const std::string out = folder / "out";
  const Ran ran = shell("setsid cltare trace -o " + file + " rough_client print-signals 6 >" + out + " & " +
                        until_it_says("waiting", out) +
                        "kill -STOP $!; for signal in 2 13 15 39; do kill -$signal -$!; " +
                        until_it_says("$signal", out) + "done; kill -CONT $!; " + until_it_says("18", out) +
                        "kill -40 $!; wait $!; sort -n " + out + " | xargs");
  EXPECT_EQ(ran.out, "waiting 2 13 15 18 39 40\n");
}

TEST_F(Tracing, OnceTheProgramHasEndedASignalStopsCltare) {
  // The report is too long for the pipe, which nobody reads, so cltare is sure to be still there.
  const std::string pipe = folder / "pipe";
  const Ran ran =
      shell("mkfifo " + pipe + "; exec 3<>" + pipe + "; timeout 1 cat /dev/zero >&3; cltare trace -o " +
            file + " rough_client steady 1 2>&3 >/dev/null & until cltare report --json " + file +
            " 2>/dev/null | grep -q '\"complete\": true'; do sleep 0.05; done; "
            "while kill $! 2>/dev/null && ! grep -qs zombie /proc/$!/status; do sleep 0.05; done; wait $!");
  EXPECT_EQ(ran.status, 143);
}

struct Ending {
  const char* name;
  const char* program;
  const char* evidence;
};

class Endings : public Tracing, public testing::WithParamInterface<Ending> {};

TEST_P(Endings, AreToldApart) {
  trace(GetParam().program);
  const json evidence = leading("failure");
  const json expected = json::parse(GetParam().evidence);
  for (const auto& [key, value] : expected.items()) EXPECT_EQ(evidence[key], value) << key;
}

INSTANTIATE_TEST_SUITE_P(
    Tracing, Endings,
    testing::Values(
        Ending{"own_code", "rough_client own-crash",
               R"({"cause": "own-code", "call": null, "module": "rough_client"})"},
        Ending{"child", "sh -c 'rough_client own-crash; true'", R"({"cause": "own-code", "signal": 11})"},
        Ending{"call", "rough_client call-crash", R"({"cause": "call", "call": "clSetKernelArg"})"},
        Ending{"kernel", "rough_client kernel-crash",
               R"({"cause": "kernel", "kernel": "stray", "call": null})"},
        // On one core, the crash mostly comes before the launch has returned.
        Ending{"kernel_at_once",
               R"(sh -c 'exec taskset -c $(taskset -cp $$ | grep -oE "[0-9]+$") rough_client kernel-crash')",
               R"({"cause": "kernel", "kernel": "stray"})"},
        Ending{"deadlock", "rough_client deadlock 0",
               R"({"cause": "deadlock", "kernel": "nothing", "call": "clFinish", "inferred": false})"},
        Ending{"direct_deadlock", "rough_client deadlock 1",
               R"({"cause": "deadlock", "call": "clWaitForEvents"})"},
        Ending{"memory", "rough_client exhaust-memory", R"({"cause": "out-of-memory"})"},
        Ending{"killed", "sh -c 'rough_client steady 1; kill -KILL $$'",
               R"({"cause": "outside", "signal": 9})"},
        Ending{"broken_pipe", "sh -c 'rough_client steady 1; kill -PIPE $$'",
               R"({"cause": "outside", "signal": 13})"}),
    [](const auto& one) { return one.param.name; });

}  // namespace
}  // namespace cltare
