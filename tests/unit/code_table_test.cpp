// The rows of "Your code", and which launches are blamed.
#include "core/report/code_table.h"

#include <gmock/gmock.h>

#include "core/report/answer.h"
#include "core/report/program_tables.h"
#include "core/report/table.h"
#include "tests/support/job_maker.h"
#include "tests/support/program_maker.h"
#include "tests/unit/any.h"
#include "tests/unit/made_up_devices.h"

namespace cltare {
namespace {

TEST(CodeRows, CountHowOftenALineRanNameItsKernelAndAddUpToTheRun) {
  ProgramMaker program({gpu});
  program.call("clGetPlatformIDs", 130 * ms).stack = {};
  for (int turn = 0; turn < 60; ++turn) {
    program.call_from({{.file = "app.c", .line = 7, .source = "run(k);", .source_from = 7}});
    for (int buffer = 0; buffer < 3; ++buffer) program.allocate(64, 10 * us);
    program.enqueue({.length = 2 * ms, .name = "blur"});
    program.call_from_lines({8});
    program.enqueue(
        {.kind = CommandKind::read, .length = ms, .call = 3 * ms, .bytes = 64, .is_blocking = true});
  }
  const Recording recording = program.finished();
  const Analysis analysis = analyse(recording);
  std::vector<std::string> rows;
  Nanos sum = 0;
  for (const CodeRow& row : code_rows({recording, analysis}, analysis)) {
    rows.push_back(row.text + " × " + std::to_string(row.count));
    sum += row.time;
  }
  EXPECT_THAT(rows, testing::IsSupersetOf({"loading the drivers × 1", "launches blur: run(k); × 60"}));
  EXPECT_EQ(sum, analysis.total.overall.wall());
  EXPECT_THAT(transfer_rows({recording, analysis}, analysis).rows.at(0).cells,
              testing::IsSupersetOf({"240 ms", "60.0 ms"}));
}

TEST(CodeRows, OneShortLaunchIsNotBlamedForItsWorkSize) {
  const auto findings_with = [](Nanos rest_of_run) {
    DeviceInfo device = gpu;
    device.compute_units = 64;
    ProgramMaker program({device});
    program.pause(rest_of_run);
    for (int turn = 0; turn < 10; ++turn) {
      program.call_from_lines({5});
      program.enqueue({.length = ms});
      if (turn != 4) continue;
      program.call_from_lines({6});
      program.enqueue({.length = 437 * us,
                       .name = "sum",
                       .size = {{64}, {64}},
                       .variant = KernelVariant{.largest_group = 256, .group_multiple = 32}});
    }
    program.finish();
    return std::ranges::count(analyse(program.finished()).findings, "work-size", &Finding::id);
  };
  EXPECT_EQ(findings_with(0), 1);
  EXPECT_EQ(findings_with(975 * ms), 0);
}

TEST(Shortening, KeepsAPlacesLine) {
  EXPECT_EQ(shortened("a_rather_long_name.cpp:73", 16), "a_rather_lon…:73");
  EXPECT_EQ(shortened("not up to size 1024 at all", 18), "not up to size …");
}

RC_GTEST_PROP(Shortening, NeverCutsThroughAFigure, ()) {
  const std::string number = std::to_string(any_between(10, 100'000));
  const std::string figure = number + std::array{" ms", "%", ".25 GB/s", " MiB"}.at(any_between(0, 4));
  const std::string part = shortened("it took " + figure + " in the end", any_between(2, 30));
  RC_ASSERT(part.find(figure) != std::string::npos || part.find_first_of("0123456789") == std::string::npos);
}

}  // namespace
}  // namespace cltare
