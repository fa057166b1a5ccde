// What a terminal gets by default.
#include <gmock/gmock.h>

#include "core/model/text.h"
#include "tests/support/program.h"

namespace cltare {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

void expect_one_screen(const std::string& text) {
  EXPECT_LE(std::ranges::count(text, '\n'), 40) << text;
}

TEST(BriefReport, FitsAScreenAndSaysHowToSeeMore) {
  for (const char* file :
       {"docs/recordings/heat.cltare", "docs/recordings/multiply.cltare", "resources/sample.cltare"}) {
    const std::string command = "cd '" SOURCE_FOLDER "' && cltare report " + std::string(file);
    const std::string brief = shell(command).out;
    expect_one_screen(brief);
    EXPECT_THAT(brief, AllOf(HasSubstr("What to change"), HasSubstr(std::string(file) + " --full"),
                             Not(HasSubstr("What was run"))));
    EXPECT_THAT(shell(command + " --full").out, HasSubstr("What was run"));
    EXPECT_THAT(shell(command + " --sort count").out, HasSubstr("What was run"));
  }
  expect_one_screen(shell("cltare run --size 64").out);
}

TEST(BriefReport, HasOnlyTheNotesThatMatter) {
  const std::string command = "cltare report '" SOURCE_FOLDER "/docs/recordings/mended.cltare'";
  EXPECT_THAT(shell(command).out,
              AllOf(HasSubstr("heat_mended.cpp:"), HasSubstr("Kernels"), Not(HasSubstr("Note:"))));
  EXPECT_THAT(shell(command + " --full").out, HasSubstr("Note:"));
}

TEST(BriefReport, ASecondTraceSaysWhatHasChanged) {
  const TestFolder folder;
  const auto trace = [&](const std::string& build) {
    return shell("cd " + folder.path().string() + " && ln -sf '" BUILD_FOLDER "/bin/" + build +
                 "' heat && cltare trace -- ./heat")
        .err;
  };
  EXPECT_THAT(trace("heat"), Not(HasSubstr("Since the run before")));
  write_file(folder / "failing", "#!/bin/sh\n'" BUILD_FOLDER "/bin/heat_mended'; exit 1\n");
  EXPECT_EQ(shell("cd " + folder.path().string() +
                  " && chmod +x failing && ln -sf failing heat && cltare trace -- ./heat")
                .status,
            1);
  const std::string again = trace("heat_mended");
  // The remedies stand in the order of their savings, which a slow compile changes, and wrap where they fall.
  EXPECT_THAT(
      replaced(again, "\n  ", " "),
      AllOf(testing::ContainsRegex("Since the run before: .* → .*; predicted "),
            testing::ContainsRegex("No longer needed: [^.]*“Upload it once”"), HasSubstr("cltare compare")));
  expect_one_screen(again);
}

}  // namespace
}  // namespace cltare
