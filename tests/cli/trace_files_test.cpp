// No file is lost or left half written, and none gives a secret away.
#include "tests/cli/trace_fixture.h"
#include "tests/support/job_maker.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class TraceFiles : public Tracing {
 protected:
  [[nodiscard]] Ran here(const std::string& command) const {
    return shell("cd " + shell_word(folder.path()) + " || exit; " + command);
  }
  [[nodiscard]] json report_on(const std::string& name) const {
    return here("cltare report --json " + name).json();
  }
};

TEST_F(TraceFiles, NoCommandReplacesAFileOfAnotherKind) {
  const std::string source = "int main() {}\n";
  const std::string recording = shell_word(fixture("format-1"));
  for (const auto& [command, status] : {std::pair<std::string, int>{"trace -o main.c touch started", 125},
                                        {"run --size 8 -o main.c", 2},
                                        {"study calls -o main.c", 2},
                                        {"export --format csv -o main.c " + recording, 2},
                                        {"export --format perfetto -o main.c " + recording, 2}}) {
    write_file(folder / "main.c", source);
    const Ran ran = here("cltare " + command);
    EXPECT_EQ(ran.status, status) << command;
    EXPECT_THAT(ran.err, HasSubstr("'main.c' exists and is not")) << command;
    EXPECT_EQ(read_file(folder / "main.c"), source);
  }
  EXPECT_EQ(here("ls").out, "main.c\n");
}

TEST_F(TraceFiles, AnEmptyFileAndOneOfTheSameKindAreReplaced) {
  for (const std::string format : {"csv", "csv --separator ';'", "perfetto"}) {
    const std::string command =
        "cltare export -o out " + shell_word(fixture("format-1")) + " --format " + format;
    EXPECT_EQ(here(": >out && " + command + " && " + command).status, 0) << format;
    EXPECT_EQ(here("cltare run --size 8 -o out").status, 2);
  }
}

TEST_F(TraceFiles, ASecondTraceKeepsTheFirstAndOnlyTheOwnerCanReadEither) {
  const Ran first = here("umask 022; cltare trace sites_client stages 3");
  EXPECT_THAT(first.err, AllOf(HasSubstr("holds source lines"), Not(HasSubstr("previous"))));
  const std::string before = read_file(folder / "sites_client.cltare");
  EXPECT_THAT(here("cltare trace sites_client stages 4").err,
              HasSubstr("kept as 'sites_client.previous.cltare'"));
  EXPECT_EQ(read_file(folder / "sites_client.previous.cltare"), before);
  EXPECT_EQ(report_on("sites_client.cltare")["job"]["command"][2], "4");
  EXPECT_EQ(here("cltare trace sites_client no-such-scene").status, 125);
  EXPECT_EQ(read_file(folder / "sites_client.previous.cltare"), before) << "a failed trace moves nothing";
  EXPECT_EQ(
      here("chmod 644 *t.cltare; cltare trace -o sites_client.cltare sites_client stages 3; stat -c %a *")
          .out,
      "600\n600\n");
}

TEST_F(TraceFiles, ATimeWindowIsWholeWhileItsProgramRunsOnAndAfterItIsStopped) {
  const Ran ran = here("cltare trace -o part --for 1.5 rough_client steady 20000 2>log & " +
                       until_it_says("'is whole'", "log") + "cp part early; kill $!; wait $!");
  EXPECT_EQ(ran.status, 143);
  for (const char* name : {"early", "part"}) {
    report = report_on(name);
    EXPECT_EQ(report["complete"], true) << name;
    EXPECT_EQ(report["total"]["wall_ns"], 1500 * ms);
    EXPECT_EQ(report["exit_status"], name == std::string("early") ? json() : json(143));
  }
  EXPECT_EQ(here("cltare compare early part --fail-above 10").status, 0);
}

TEST_F(TraceFiles, SecretsReachTheProgramButNotTheFile) {
  const Ran ran = trace("sh -c 'clinfo -l >/dev/null; echo $*' - --token=hunter2 https://me:hunter2@host/");
  EXPECT_EQ(ran.out, "--token=hunter2 https://me:hunter2@host/\n");
  EXPECT_THAT(ran.err + read_file(file), AllOf(HasSubstr("--token=***"), Not(HasSubstr("hunter2"))));
}

TEST_F(TraceFiles, RepeatsKeepTheTypicalRunAndTheTotalsOfAll) {
  // The runs last for different times, and each reads the same input.
  write_file(folder / "input", "same");
  write_file(folder / "script",
             "cat; echo >>runs; set 1 600 200; shift $(($(wc -l <runs) - 1)); rough_client steady $1");
  trace("rough_client steady 1");  // Fills the driver's cache.
  EXPECT_EQ(here("cltare trace --repeat 3 -o " + file + " sh script <input").out,
            "samedone\nsamedone\nsamedone\n");
  report = report_on(file);
  ASSERT_EQ(report["repeats"].size(), 3);
  std::vector<Nanos> walls;
  for (const json& run : report["repeats"]) walls.push_back(run["wall_ns"]);
  std::ranges::sort(walls);
  EXPECT_EQ(report["total"]["wall_ns"], walls[1]);
  EXPECT_EQ(here("ls *.cltare").out, "trace.cltare\n");
  EXPECT_THAT(here("cltare trace --repeat 0 true").err, HasSubstr("from 1 to"));
}

TEST_F(TraceFiles, APipeThatWasReadIsNotRepeatedEmpty) {
  const std::string traced = " | cltare trace --repeat 3 -o " + file + " sh -c ";
  const Ran ran = here("echo input" + traced + "'cat; rough_client steady 1'");
  EXPECT_EQ(ran.out, "input\ndone\n");
  EXPECT_THAT(ran.err, HasSubstr("which is a pipe"));
  EXPECT_EQ(here("echo unread" + traced + "'rough_client steady 1'").out, "done\ndone\ndone\n");
}

TEST_F(TraceFiles, RepeatsEndWithARunThatGoesAnotherWay) {
  const auto second_run = [&](const std::string& ending) {
    return trace("sh -c 'rough_client steady 1; mkdir " + folder / "once" + " || " + ending + "'",
                 "rm -rf " + folder / "once" + ";", "--repeat 5");
  };
  EXPECT_EQ(second_run("exit 7").status, 7);
  EXPECT_EQ(report["repeats"].size(), 1);
  EXPECT_EQ(report["exit_status"], 0);
  const Ran crashed = second_run("kill -KILL $$");
  EXPECT_EQ(crashed.out, "done\ndone\n");
  EXPECT_EQ(report["exit_status"], 137);
}

}  // namespace
}  // namespace cltare
