// The code that is shown beside advice. Both sides of each example run, after a prelude from tests/examples.
#include "core/report/examples.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <regex>
#include <sstream>

#include "core/model/text.h"
#include "resources/example_files.h"
#include "tests/support/program.h"

namespace cltare {
namespace {

/// The examples of one language, with a file for each side of each, and one that does nothing.
class ExampleSides {
 public:
  explicit ExampleSides(std::string_view ending) {
    add("nothing", "");
    for (const auto& [file, text] : example_files) {
      if (!file.ends_with(ending)) continue;
      const std::string& name = names_.emplace_back(file.substr(0, file.find('.')));
      const Example whole{.change = replaced(std::string(text), "`", "")};
      add(name + "_before", whole.before());
      add(name + "_after", whole.after());
    }
  }

  void run_in_c(const std::string& variables) const {
    std::string functions;
    std::string calls;
    for (const std::string& side : sides_) {
      functions += "static void " + side + "(void) {\n#include \"" + side + "\"\n}\n";
      calls += "run(\"" + side + "\", " + side + ");\n";
    }
    write_file(folder_ / "main.c", functions + "static void run_all(void) {\n" + calls + "}\n");
    // GNU C has raw strings, which hold the kernels.
    compare("gcc -std=gnu11 -Wall -Wno-unused-variable -Werror -include \"$examples/prelude.c\" main.c " +
            shell_word(LINKED_LOADER) + " && " + variables + " timeout 120 ./a.out \"$kernels\"");
  }

  void run_in_python(const std::string& variables) const {
    compare(variables +
            " PYOPENCL_NO_CACHE=1 timeout 120 /usr/bin/python3 \"$examples/prelude.py\" \"$kernels\" " +
            join(sides_, " "));
  }

 private:
  void add(const std::string& side, const std::string& code) {
    sides_.push_back(side);
    write_file(folder_ / side, code + "\n");
  }

  void compare(const std::string& command) const {
    const Ran ran = shell("examples=" + shell_word(SOURCE_FOLDER "/tests/examples") +
                          " && kernels=$(cat \"$examples/kernels.cl\") && cd " + shell_word(folder_.path()) +
                          " && " + command);
    ASSERT_EQ(ran.status, 0) << ran.out << ran.err;
    EXPECT_THAT(ran.err, testing::Not(testing::ContainsRegex(oclgrind_complaints)));
    std::map<std::string, std::string> checksums;
    std::istringstream lines(ran.out);
    for (std::string side; lines >> side;) lines >> checksums[side];
    ASSERT_EQ(checksums.size(), sides_.size()) << ran.out;
    for (const std::string& name : names_) {
      EXPECT_EQ(checksums[name + "_after"], checksums[name + "_before"]) << name;
      EXPECT_NE(checksums[name + "_after"], checksums["nothing"]) << name;
    }
  }

  TestFolder folder_;
  std::vector<std::string> names_;
  std::vector<std::string> sides_;
};

/// PoCL then compiles each kernel once, whatever the size of its groups.
constexpr const char* with_few_compiles = "POCL_WORK_GROUP_SPECIALIZATION=0";

TEST(Examples, InCKeepTheirResults) {
  ExampleSides(".c").run_in_c(with_few_compiles);
}

TEST(Examples, InPythonKeepTheirResults) {
  SKIP_WITHOUT(pyopencl);
  ExampleSides(".py").run_in_python(with_few_compiles);
}

TEST(Examples, InCAreCleanUnderOclgrind) {
  SKIP_WITHOUT(oclgrind);
  ExampleSides(".c").run_in_c(under_oclgrind);
}

TEST(Examples, InPythonAreCleanUnderOclgrind) {
  SKIP_WITHOUT(oclgrind);
  SKIP_WITHOUT(pyopencl);
  ExampleSides(".py").run_in_python(under_oclgrind);
}

TEST(Examples, HaveEachCallCheckedForErrors) {
  const std::string prelude = read_file(SOURCE_FOLDER "/tests/examples/prelude.c");
  const std::regex call(R"(\bcl[A-Z]\w+\()");
  for (const auto& [file, text] : example_files) {
    for (std::cregex_iterator found(text.data(), text.data() + text.size(), call), end; found != end; ++found)
      EXPECT_NE(prelude.find("#define " + found->str()), std::string::npos) << file << ": " << found->str();
  }
}

// Without a flush, polling ends on PoCL but never on Oclgrind. This says why.
TEST(Examples, FlushBeforeTheyPoll) {
  for (const auto& [file, text] : example_files) {
    const std::size_t poll = std::min(text.find("clGetEventInfo"), text.find("command_execution_status"));
    if (poll == std::string_view::npos) continue;
    EXPECT_LT(lower_case(text).find("flush("), poll) << file;
  }
}

TEST(Examples, FitTheSidePanel) {
  for (const auto& [file, text] : example_files) {
    const auto example = example_named(file.substr(0, file.find('.')), file.ends_with(".py"));
    ASSERT_TRUE(example) << file;
    EXPECT_NE(example->before(), example->after()) << file;
    const std::string change = replaced(example->change, "…", ".");
    EXPECT_LE(split(change, '\n').size(), 10) << file;
    for (const std::string_view line : split(change, '\n'))
      EXPECT_THAT(std::string(line), testing::MatchesRegex("[-+ ].{1,43}")) << file;
  }
}

TEST(Examples, AreShownWithoutWhatIsHiddenOrElided) {
  EXPECT_EQ(example_named("copy_on_device", false)->after(), "clEnqueueCopyBuffer(q, from, to, …);");
  EXPECT_EQ(example_named("binary", true)->before(), "p = cl.Program(context, source).build()");
}

TEST(Examples, AreInCUnlessPythonIsPreferredAndExists) {
  EXPECT_STREQ(example_named("flush", false)->language, "C");
  EXPECT_STREQ(example_named("flush", true)->language, "Python");
  EXPECT_STREQ(example_named("unroll", true)->language, "C");
  EXPECT_FALSE(example_named("", true));
  EXPECT_FALSE(example_named("unknown", false));
}

}  // namespace
}  // namespace cltare
