// Which line gets which time, on made-up programs.
#include <gmock/gmock.h>

#include <numeric>

#include "core/io/recording_file.h"
#include "core/symbols/libraries.h"
#include "tests/support/job_maker.h"
#include "tests/support/program.h"
#include "tests/support/program_maker.h"
#include "tests/unit/findings.h"

namespace cltare {
namespace {

using nlohmann::json;

class Sites : public testing::Test {
 protected:
  /// The entry of `sites` at that line, which must be the only one.
  [[nodiscard]] json site_at(int line) const {
    std::vector<json> found;
    const json report = report_of(maker.finished());
    for (const json& site : report.at("sites")) {
      if (site.at("line") == line) found.push_back(site);
    }
    EXPECT_EQ(found.size(), 1) << line;
    return found.at(0);
  }

  ProgramMaker maker{{fake_device(DeviceType::gpu, "G")}};
};

TEST_F(Sites, TheInnermostOwnLineIsShownWithItsCallers) {
  const Frame library{"cl::finish", "/usr/include/CL/opencl.hpp", 9000, true};
  maker.call_from({{"main", "app.c", 7}, {"step", "step.c", 20}, library});
  maker.finish(ms);
  const json site = site_at(20);
  EXPECT_EQ(site.at("file"), "step.c");
  EXPECT_EQ(site.at("function"), "step");
  ASSERT_EQ(site.at("callers").size(), 1);
  EXPECT_EQ(site.at("callers").at(0).at("line"), 7);

  maker.call_from({{"run", "/usr/include/other.h", 5, true}, library});
  maker.finish(ms);
  EXPECT_EQ(site_at(9000).at("calls"), 1) << "with no own frame, the innermost is shown";
}

TEST_F(Sites, AStrippedProgramsExportedMainDoesNotGetAllItsCalls) {
  const Frame filter{"run_filter", "", 0, true};
  maker.call_from({{"main"}, filter});
  maker.finish(2 * ms);
  maker.call_from({{"main"}, {}, filter});
  maker.finish(ms);
  const json sites = report_of(maker.finished()).at("sites");
  EXPECT_EQ(sites.at(0).at("function"), "main");
  EXPECT_EQ(sites.at(1).at("function"), "run_filter");
}

TEST_F(Sites, AStoredTraceHasItsLinesWithoutTheProgram) {
  const json report = report_of(load_recording(fixture("format-2-trace")));
  EXPECT_EQ(report.at("loops").at(0).at("iterations"), 20);
  EXPECT_EQ(report.at("loops").at(0).at("site").at("line"), 32);
  EXPECT_THAT(report.at("sites").dump(), testing::HasSubstr("diffuse(inside, now, next, side);"));
}

TEST_F(Sites, AKernelsTimeGoesToItsLaunchAndNotToTheWait) {
  for (int turn = 0; turn < 2; ++turn) {
    maker.call_from_lines({10});
    maker.enqueue({.length = 30 * ms, .call = ms});
    maker.pause(4 * ms);
    maker.call_from_lines({11});
    maker.enqueue({.kind = CommandKind::read, .length = 5 * ms, .bytes = 1000, .is_blocking = true});
  }
  const json launch = site_at(10);
  EXPECT_EQ(launch.at("calls"), 2);
  EXPECT_EQ(launch.at("total_ns"), 2 * ms);
  EXPECT_EQ(launch.at("device_ns"), 60 * ms);
  EXPECT_EQ(launch.at("budget_ns").at("compute"), 60 * ms);
  const json read = site_at(11);
  EXPECT_EQ(read.at("total_ns"), 62 * ms);
  EXPECT_EQ(read.at("device_ns"), 10 * ms);
  EXPECT_EQ(read.at("host_before_ns"), 8 * ms);
  EXPECT_EQ(read.at("budget_ns").at("compute"), 0);
  EXPECT_EQ(read.at("budget_ns").at("download"), 10 * ms);

  json transfer = report_of(maker.finished()).at("transfers").at(0);
  EXPECT_EQ(transfer.at("site").at("line"), 11);
  transfer.erase("site");
  EXPECT_EQ(transfer, R"({"direction": "download", "command": "read", "count": 2, "bytes": 2000,
                          "total_ns": 10000000, "blocking": true})"_json);
}

TEST_F(Sites, ACallThatWaitsForRoomInTheQueueIsNotCountedBesideItsKernels) {
  maker.call_from_lines({10});
  for (int turn = 0; turn < 20; ++turn) maker.enqueue({.length = 30 * ms, .call = turn < 4 ? 0 : 30 * ms});
  maker.call_from_lines({11});
  maker.finish();
  EXPECT_EQ(site_at(10).at("budget_ns").at("compute"), 600 * ms);
  EXPECT_EQ(site_at(10).at("budget_ns").at("launch"), 0);
}

TEST_F(Sites, AGapLiesBetweenTwoLinesAndTellsSleepFromWork) {
  maker.call_from_lines({10});
  maker.enqueue({.length = 20 * ms});
  maker.pause(5 * ms);
  maker.call("clSetKernelArg", ms);
  maker.sleep(44 * ms);
  maker.call_from_lines({12});
  maker.finish();
  const json gap = report_of(maker.finished()).at("own_code").at(0);
  EXPECT_EQ(gap.at("from").at("line"), 10);
  EXPECT_EQ(gap.at("to").at("line"), 12);
  EXPECT_EQ(gap.at("total_ns"), 49 * ms);
  EXPECT_EQ(gap.at("running_ns"), 5 * ms);
  EXPECT_EQ(gap.at("asleep_ns"), 44 * ms);
  EXPECT_EQ(gap.at("device_idle_ns"), 30 * ms);
}

TEST_F(Sites, ARecursionIsFoldedAndALongListIsCutWithAWord) {
  // Each bit of a path chooses between two lines. They are the same at each depth only in a recursion.
  const auto report_on_paths = [](std::uint32_t lines_per_level) {
    constexpr std::uint32_t depth = 10;
    ProgramMaker program({fake_device(DeviceType::gpu, "G")});
    for (std::uint32_t path = 0; path < 1U << depth; ++path) {
      std::vector<std::uint32_t> lines(50);
      std::iota(lines.begin(), lines.end(), 100);
      for (std::uint32_t level = 0; level < depth; ++level)
        lines.push_back(10 + level * lines_per_level + (path >> level & 1));
      lines.push_back(5);
      program.call_from_lines(lines);
      program.finish(us);
    }
    return report_of(program.finished());
  };
  const json folded = report_on_paths(0);
  int calls = 0;
  for (const json& site : folded.at("sites")) {
    calls += site.at("calls").get<int>();
    EXPECT_EQ(site.at("line"), 5);
    EXPECT_EQ(site.at("callers").back().at("line"), 100);
  }
  EXPECT_EQ(calls, 1024);
  EXPECT_LT(folded.at("sites").size(), 20);
  EXPECT_THAT(report_on_paths(2).at("notes").dump(),
              testing::ContainsRegex("`sites` has only the longest [0-9]+ of its 1024"));
}

TEST_F(Sites, AreNullWhereNoStacksWereRecorded) {
  maker.enqueue({.length = ms});
  maker.records().run->subject = Program{{"from release 0.1.0"}};
  const json report = report_of(maker.finished());
  for (const char* field : {"sites", "own_code", "loops", "transfers", "builds", "prediction"})
    EXPECT_EQ(report.at(field), nullptr) << field;
  EXPECT_EQ(report.at("kernels").at(0).at("variants"), nullptr);
}

TEST(Libraries, AreToldByTheirFolderOrNamespace) {
  for (const Frame& frame : {Frame{"f", "/usr/include/viennacl/ocl/enqueue.hpp"},
                             {"f", "/home/a/env/lib/python3.12/site-packages/reikna/core.py"},
                             {"f", "/home/a/app/third_party/CL/opencl.hpp"},
                             {"_ZNK2cl12CommandQueue6finishEv", "/home/a/app/all.h"},
                             {"_ZN2cv3ocl6Kernel3runEiPmS2_b"}})
    EXPECT_TRUE(is_in_library(frame)) << frame.function << frame.file;
  for (const Frame& frame : {Frame{"main", "/home/a/lib/solver.c"},
                             {"<module>", "<string>"},
                             {"_Z2clv", "/home/a/app.cpp"},
                             {"_ZN5cloud4stepEv", "/usr/local/src/app.cpp"}})
    EXPECT_FALSE(is_in_library(frame)) << frame.function << frame.file;
}

}  // namespace
}  // namespace cltare
