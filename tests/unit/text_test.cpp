#include "core/model/text.h"

#include <gmock/gmock.h>

#include "core/tracing/typed_command.h"
#include "tests/support/job_maker.h"

namespace cltare {
namespace {

TEST(Text, FormatsTimesAndShares) {
  EXPECT_EQ(format_duration(999), "999 ns");
  EXPECT_EQ(format_duration(999'700), "1.00 ms");
  EXPECT_EQ(format_duration(3'650'000'000), "3.65 s");
  EXPECT_EQ(format_percent(0.001), "<1%");
  EXPECT_EQ(format_percent(0.999), ">99%");
}

TEST(Text, LetsNothingSteerATerminal) {
  EXPECT_EQ(printable("é\x1b[2J\xc2\x9b\xff\n"), "é\uFFFD[2J\uFFFD\uFFFD\uFFFD");
  EXPECT_EQ(printable_lines("a\n\tb\r"), "a\n\tb\uFFFD");
}

TEST(Words, SplitAsInAShell) {
  EXPECT_THAT(split_words(R"( a  'b "c' "d\"\e" f\ g '' $H*)").value(),
              testing::ElementsAre("a", "b \"c", "d\"\\e", "f g", "", "$H*"));
}

TEST(TypedCommand, HasVariablesAHomeAndAnInputAsInAShell) {
  Launch launch;
  add_typed_words(launch, R"(MODE=fast ~/bin/sim -n 5 '~' "<" a=b <in.txt)", "program");
  EXPECT_THAT(launch.program.arguments,
              testing::ElementsAre(with_home("~") + "/bin/sim", "-n", "5", "~", "<", "a=b"));
  EXPECT_EQ(launch.environment.at("MODE"), "fast");
  EXPECT_EQ(launch.input, "in.txt");
  EXPECT_THAT(failure_of([&] { add_typed_words(launch, "sim | tee log", "program"); }),
              testing::HasSubstr("needs a shell"));
}

}  // namespace
}  // namespace cltare
