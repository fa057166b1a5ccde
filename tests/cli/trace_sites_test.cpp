// The lines and loops of real programs.
#include <set>

#include "tests/cli/trace_fixture.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::EndsWith;
using testing::HasSubstr;

/// Of the first line that has the text.
int line_in(const std::string& source, const std::string& text) {
  const std::size_t place = source.find(text);
  EXPECT_NE(place, std::string::npos) << text;
  return 1 + static_cast<int>(std::ranges::count(source.substr(0, place), '\n'));
}

int client_line(const std::string& text, const std::string& file = "sites_client.cpp") {
  return line_in(read_file(SOURCE_FOLDER "/tests/clients/" + file), text);
}

class TracingLines : public Tracing {
 protected:
  /// The first site whose source has the text, or null.
  [[nodiscard]] json site_with(const std::string& text) const {
    for (const json& site : report.at("sites")) {
      if (site.at("source").is_string() &&
          site.at("source").get<std::string>().find(text) != std::string::npos)
        return site;
    }
    return {};
  }

  [[nodiscard]] json main_loop() const { return report.at("loops").at(0); }

  const std::string client = BUILD_FOLDER "/bin/sites_client";
};

TEST_F(TracingLines, AnOptimisedProgramGetsItsLinesItsCallersAndItsLoop) {
  const Ran ran = trace("sites_client stages 50", "", "--full");
  const int line = client_line("clEnqueueWriteBuffer");
  EXPECT_THAT(ran.err, HasSubstr("sites_client.cpp:" + std::to_string(line)));
  ASSERT_EQ(report.at("loops").size(), 1);
  EXPECT_EQ(main_loop().at("iterations"), 50);
  EXPECT_EQ(main_loop().at("site").at("line"), line);
  EXPECT_THAT(main_loop().at("site").at("function").get<std::string>(), HasSubstr("stages"));
  EXPECT_EQ(site_with("clEnqueueReadBuffer").at("calls"), 5);

  std::map<int, int> launches;
  for (const json& site : report.at("sites")) {
    if (site.at("line") == client_line("clEnqueueNDRangeKernel", "device.h"))
      launches[site.at("callers").at(0).at("line")] = site.at("calls");
  }
  EXPECT_EQ(launches,
            (std::map<int, int>{{client_line("launch(blur)"), 50}, {client_line("launch(sharpen)"), 50}}));

  const std::string csv = shell("cltare export --format csv -o - " + file).out;
  EXPECT_THAT(csv, HasSubstr(",count,site,global,local"));
  for (const std::string& text : {csv, shell("cltare export --format perfetto -o - " + file).out})
    EXPECT_THAT(text, HasSubstr("sites_client.cpp:" + std::to_string(line)));
}

TEST_F(TracingLines, TheSourceTellsANestedLoopFromACheck) {
  trace("sites_client nested 10");
  ASSERT_EQ(report.at("loops").size(), 2);
  EXPECT_EQ(main_loop().at("iterations"), 12);
  EXPECT_EQ(report.at("loops").at(1).at("iterations"), 120);
}

TEST_F(TracingLines, OwnCodeIsAsleepOrRunning) {
  trace("sites_client pauses");
  std::map<int, json> gaps;
  for (const json& gap : report.at("own_code")) {
    if (gap.at("from").is_object()) gaps[gap.at("from").at("line")] = gap;
  }
  const json& sleep = gaps.at(client_line("before_sleep ="));
  EXPECT_EQ(sleep.at("to").at("line"), client_line("before_work ="));
  EXPECT_GT(sleep.at("asleep_ns"), 250'000'000);
  EXPECT_GT(sleep.at("device_idle_ns"), 250'000'000);
  EXPECT_GT(gaps.at(client_line("before_work =")).at("running_ns"), 150'000'000);
}

TEST_F(TracingLines, BindingsAreSkippedAndTheirExceptionsStillArrive) {
  EXPECT_EQ(trace("sites_client bindings 30").out, "caught 30\n");
  EXPECT_EQ(site_with("cl::NDRange(8)").at("calls"), 30);
  EXPECT_EQ(entry("findings", "failed-call", "id").at("site").at("line"),
            client_line("enqueueReadBuffer(cl::"));
}

TEST_F(TracingLines, LibrariesThatTakeEachOthersPlaceAreToldApart) {
  ASSERT_EQ(
      trace("sites_client plugins 30", "LD_LIBRARY_PATH=\"$LD_LIBRARY_PATH:" BUILD_FOLDER "/lib\"").status,
      0);
  EXPECT_EQ(site_with("from_first =").at("calls"), 10);
  EXPECT_EQ(site_with("from_second =").at("calls"), 20);
}

TEST_F(TracingLines, AStrippedProgramGetsOffsetsUntilItHasADebugFile) {
  const std::string in_folder = "cd " + folder / "" + " && ";
  ASSERT_EQ(shell(in_folder + "strip -o app " + shell_word(client)).status, 0);
  EXPECT_THAT(trace(folder / "app stages 20").err, HasSubstr(" -g"));
  EXPECT_EQ(main_loop().at("iterations"), 20);
  EXPECT_EQ(main_loop().at("site").at("line"), nullptr);
  EXPECT_THAT(main_loop().at("site").at("module").get<std::string>(), EndsWith("/app"));
  EXPECT_GT(main_loop().at("site").at("offset"), 0);

  ASSERT_EQ(shell(in_folder + "objcopy --only-keep-debug " + shell_word(client) +
                  " app.debug && objcopy --add-gnu-debuglink=app.debug app")
                .status,
            0);
  trace(folder / "app stages 20");
  EXPECT_EQ(main_loop().at("site").at("line"), client_line("clEnqueueWriteBuffer"));

  ASSERT_EQ(shell(in_folder + "rm app app.debug").status, 0);
  EXPECT_EQ(shell("cltare report --json " + file).json(), report) << "the recording needs neither file";
}

TEST_F(TracingLines, EachBuildAndWorkSizeOfOneNameIsApart) {
  const std::string out = trace("sites_client variants").out;
  const bool tells_local_memory = out != "0 0 refused\n";
  EXPECT_TRUE(!tells_local_memory || out == "256 1024 refused\n") << out;
  const int small = tells_local_memory ? 256 : 0;
  std::set<json> variants;
  const json kernel = entry("kernels", "main_step");
  for (const json& one : kernel.at("variants"))
    variants.insert(
        json{one["options"], one["global"][0], one["local"][0], one["count"], one["local_bytes"]});
  EXPECT_EQ(json(variants), (json{{"-DSIZE=256", 16, 8, 1, 4 * small},
                                  {"-DSIZE=64", 16, 8, 2, small},
                                  {"-DSIZE=64", 32, 8, 1, small}}));
  const json failed = entry("builds", "-DSIZE=misspelt", "options");
  EXPECT_EQ(failed.at("failed"), 1);
  EXPECT_THAT(failed.at("log").get<std::string>(), HasSubstr("misspelt"));
  EXPECT_EQ(failed.at("site").at("line"), client_line("program.build(options)"));
  EXPECT_EQ(entry("builds", "-DSIZE=64", "options").at("log"), nullptr);
}

TEST_F(TracingLines, PollingWithoutSleepIsABusyWaitAtItsLine) {
  trace("sites_client polls 0");
  EXPECT_EQ(entry("findings", "busy-wait", "id").at("site").at("line"), client_line("clGetEventInfo"));
  EXPECT_EQ(main_loop().at("iterations"), 30);
  trace("sites_client polls 1");
  EXPECT_EQ(entry("findings", "busy-wait", "id"), nullptr);
}

TEST_F(TracingLines, NoStacksKeepsTheTablesWithoutTheirLines) {
  trace("sites_client stages 20", "", "--no-stacks");
  EXPECT_EQ(report.at("sites"), nullptr);
  EXPECT_EQ(report.at("loops"), nullptr);
  const json download = entry("transfers", "download", "direction");
  EXPECT_EQ(download.at("site"), nullptr);
  EXPECT_EQ(download.at("count"), 2);
}

TEST_F(TracingLines, PythonGetsItsOwnLinesOnEveryThread) {
  SKIP_WITHOUT(pyopencl);
  const std::string script = R"(import threading
import numpy, pyopencl as cl, pyopencl.array
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
def solve(turns):
    queue = cl.CommandQueue(context)
    values = cl.array.zeros(queue, 64, numpy.float32)
    for _ in range(turns):
        values += 1
        last = values.get()
    print(int(last[0]) == turns, flush=True, end="")
solve(1)
both = threading.Barrier(2)  # A thread that begins after another's end would take over its lane.
threads = [threading.Thread(target=lambda n: (solve(n), both.wait()), args=(turns,)) for turns in (20, 30)]
for thread in threads: thread.start()
for thread in threads: thread.join()
)";
  write_file(folder / "größe.py", script);
  EXPECT_EQ(trace("/usr/bin/python3 " + folder / "größe.py").out, "TrueTrueTrue");
  std::set<int> counts;
  for (const json& loop : report.at("loops")) {
    counts.insert(loop.at("iterations").get<int>());
    EXPECT_EQ(loop.at("site").at("file"), folder / "größe.py");
    EXPECT_EQ(loop.at("site").at("function"), "solve");
    EXPECT_EQ(loop.at("site").at("line"), line_in(script, "values += 1"));
  }
  EXPECT_EQ(counts, (std::set{20, 30}));
  EXPECT_EQ(site_with("values.get()").at("line"), line_in(script, "values.get()"));
}

}  // namespace
}  // namespace cltare
