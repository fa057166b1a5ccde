// The functions of real programs' own code.
#include <sstream>

#include "tests/cli/trace_fixture.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Sampling : public Tracing {
 protected:
  void SetUp() override { SKIP_WITHOUT(perf_events); }

  /// In milliseconds, or 0 if the function is not listed.
  [[nodiscard]] double time_of(const std::string& name, const char* field = "self_ns") const {
    const json found = entry("functions", name, "function");
    return found.is_null() ? 0 : found.at(field).get<double>() / 1e6;
  }

  [[nodiscard]] double share_of(const std::string& name) const {
    return time_of(name) * 1e6 / report.at("samples").at("cpu_ns").get<double>();
  }
};

TEST_F(Sampling, FunctionsHaveTheirPlantedSharesAndTheirLines) {
  const Ran ran = trace("sh -c 'sampled_client planted 2000; true'", "", "--full");
  EXPECT_EQ(report.at("functions").at(0).at("function"), "client::compare_results");
  EXPECT_NEAR(share_of("client::make_input"), 0.3, 0.05);
  EXPECT_NEAR(share_of("client::prepare_step"), 0.1, 0.05);
  EXPECT_NEAR(share_of("client::compare_results"), 0.6, 0.05);
  EXPECT_GT(time_of("client::planted", "total_ns"), 0.9 * time_of("client::compare_results") / 0.6);
  EXPECT_THAT(entry("functions", "client::make_input", "function").at("source").get<std::string>(),
              HasSubstr("tgamma"));
  EXPECT_THAT(
      report.at("findings").dump(),
      ContainsRegex("% is client::compare_results .sampled_client.cpp:[0-9]+., after the last kernel"));
  EXPECT_THAT(ran.err, ContainsRegex("client::make_input: .* mostly in tgamma"));
  EXPECT_THAT(ran.err, Not(HasSubstr("perf events")));

  const std::string folded = folder / "stacks.txt";
  for (int turn = 0; turn < 2; ++turn)
    EXPECT_EQ(shell("cltare export --format folded -o " + folded + " " + file).status, 0);
  EXPECT_THAT(read_file(folded), ContainsRegex(";main;.*client::planted;client::compare_results [0-9]+\n"));
  EXPECT_THAT(read_file(folded),
              ContainsRegex("client::planted;.*clEnqueueNDRangeKernel;kernel nothing [0-9]+\n"));
  EXPECT_THAT(shell("cltare export --format perfetto -o - " + file).json().dump(),
              HasSubstr(R"("name":"client::make_input")"));
}

TEST_F(Sampling, AWaitHasItsKindAndItsPlaceAndNoSignalEndsIt) {
  const Ran ran = trace("sampled_client waits", "", "--full");
  EXPECT_EQ(ran.status, 0);
  EXPECT_GT(time_of("client::take_a_nap", "waiting_ns"), 450);
  EXPECT_GT(time_of("client::await_input", "waiting_ns"), 450);
  EXPECT_THAT(ran.err, ContainsRegex("client::take_a_nap: .* asleep"));
  EXPECT_THAT(ran.err, ContainsRegex("client::await_input: .* waiting for input"));
  EXPECT_THAT(ran.err, ContainsRegex("client::prepare_step: .* running elsewhere"));
  EXPECT_THAT(shell("cltare export --format folded -o - " + file).out,
              ContainsRegex(";main;[^\n]*client::await_input"));
}

TEST_F(Sampling, ADriversThreadsAndItsLoadingAreNotOwnCode) {
  const Ran ran = trace("sampled_client kernels 20", "", "--full");
  EXPECT_LT(report.at("samples").at("cpu_ns"), time_in("compute") / 4);
  EXPECT_THAT(report.at("functions").dump(), Not(HasSubstr("pocl")));
  std::istringstream stacks(
      shell("cltare export --format folded -o - " + file + " | sed -n 's/^the program;(blocked) //p'").out);
  std::int64_t blocked_microseconds = 0;
  stacks >> blocked_microseconds;
  EXPECT_LT(blocked_microseconds * 1000, time_in("compute") / 2)
      << "The layer's own thread sleeps meanwhile.";
  EXPECT_GT(report.at("total").at("inferred_ns").at("startup"), 0);
  EXPECT_THAT(ran.err, Not(HasSubstr("loading was not measured")));
}

TEST_F(Sampling, AnOrdinaryUserGetsTheSystemsTimeToo) {
  trace("sampled_client faults 800", "sampled_client as-user 0");
  EXPECT_EQ(report.at("samples").at("state"), "on");
  EXPECT_GT(share_of("client::touch_pages"), 0.8);
  EXPECT_GT(time_of("client::touch_pages"), 600);
}

TEST_F(Sampling, TimesStayTrueAroundALoopThatChangesThePace) {
  for (const char* rights : {"", "sampled_client as-user 0"}) {
    std::istringstream printed(trace("sampled_client round-trips 600", rights).out);
    double waits = 0;
    printed >> waits;
    // Samples explain wall time, and so may include what a virtual machine's host has taken.
    const auto own_time_of = [&](const std::string& function) {
      double stolen = 0;
      printed >> stolen;
      return std::clamp(600.0, time_of(function) - stolen, time_of(function));
    };
    const double before = own_time_of("client::make_input");
    EXPECT_NEAR(own_time_of("client::compare_results") / before, 1, 0.2) << rights << "\n" << printed.str();
    EXPECT_THAT(report.at("functions").dump(), Not(HasSubstr("cltare::")));
  }
}

TEST_F(Sampling, PythonsFunctionsAreReadFromOutside) {
  SKIP_WITHOUT(pyopencl);
  write_file(folder / "work.py", R"(import threading, time, numpy, pyopencl
def größe(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        total = sum(range(20000))
def sort(seconds):
    end = time.thread_time() + seconds
    data = numpy.random.rand(200000)
    while time.thread_time() < end:
        numpy.sort(data)
queue = pyopencl.CommandQueue(pyopencl.create_some_context(False))
größe(0.9)
helper = threading.Thread(target=sort, args=[0.6])
helper.start()
helper.join()
queue.finish()
)");
  trace("/usr/bin/python3 " + folder / "work.py");
  EXPECT_EQ(entry("functions", "größe", "function").at("line"), 5);
  EXPECT_EQ(entry("functions", "sort", "function").at("line"), 10);
  EXPECT_NEAR(time_of("größe") / time_of("sort"), 1.5, 0.3);
}

TEST_F(Sampling, AComparisonNamesTheFunctionThatChanged) {
  trace("sampled_client planted 100");
  std::filesystem::rename(file, folder / "before.cltare");
  trace("sampled_client planted 1000");
  const std::string both = folder / "before.cltare" + " " + file;
  EXPECT_THAT(shell("cltare compare --json " + both).json().at("headline").get<std::string>(),
              HasSubstr("The function client::compare_results went from"));
  trace("sampled_client planted 1000", "", "--no-samples");
  EXPECT_THAT(shell("cltare compare --json " + both).out, Not(HasSubstr("\"function\"")));
}

TEST_F(Tracing, WherePerfEventsAreRefusedOneSentenceSaysSoIfItMatters) {
  const std::string forbidden = "sampled_client as-user " + std::to_string(EACCES);
  EXPECT_THAT(trace("sampled_client planted 2000", forbidden, "--full").err,
              HasSubstr("kernel.perf_event_paranoid=2"));
  EXPECT_EQ(report.at("samples").at("state"), "forbidden");
  EXPECT_EQ(report.at("functions"), nullptr);
  EXPECT_THAT(report.at("notes").dump(), HasSubstr("loading was not measured"));
  EXPECT_EQ(report.at("loops").at(0).at("iterations"), 10);
  EXPECT_THAT(trace("sampled_client kernels 30", forbidden, "--full").err, Not(HasSubstr("perf")));
  trace("sampled_client planted 2000", "sampled_client as-user " + std::to_string(EPERM));
  EXPECT_THAT(report.at("notes").dump(), HasSubstr("container"));
}

TEST_F(Tracing, EitherFlagTurnsSamplingOff) {
  for (const char* flag : {"--no-samples", "--no-stacks"}) {
    EXPECT_THAT(trace("sampled_client planted 400", "", std::string("--full ") + flag).err,
                Not(HasSubstr("perf events")));
    EXPECT_EQ(report.at("samples").at("state"), "off");
    EXPECT_EQ(report.at("functions"), nullptr);
  }
  EXPECT_THAT(shell("cltare export --format folded -o - " + file).err, HasSubstr("no call stacks"));
}

TEST_F(Tracing, ProcessesHaveTheirCommandsAndRanks) {
  const Ran ran = trace(
      "sh -c 'PMI_RANK=0 sampled_client kernels 20 & OMPI_COMM_WORLD_RANK=1 sampled_client kernels 21; wait'",
      "", "--full");
  std::map<int, json> commands;
  for (const json& process : report.at("processes")) {
    commands[process.at("rank")] = process.at("command");
    EXPECT_GT(process.at("budget_ns").at("compute"), 0);
    EXPECT_LE(process.at("wall_ns"), report.at("total").at("wall_ns"));
  }
  EXPECT_EQ(commands, (std::map<int, json>{{0, {"sampled_client", "kernels", "20"}},
                                           {1, {"sampled_client", "kernels", "21"}}}));
  EXPECT_THAT(ran.err, ContainsRegex("rank 1 .* sampled_client kernels 21"));
}

}  // namespace
}  // namespace cltare
