// The manual, the man pages and the completion stay true to the programs.
#include <gmock/gmock.h>

#include <regex>
#include <set>

#include "core/analysis/findings/finding.h"
#include "core/model/study.h"
#include "core/model/text.h"
#include "core/report/totals_table.h"
#include "core/workload/built_in.h"
#include "tests/support/program.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Words = std::vector<std::string>;

#ifdef HAS_WINDOW
constexpr bool has_window = true;
#else
constexpr bool has_window = false;
#endif

std::string source(const std::string& path) {
  return read_file(SOURCE_FOLDER "/" + path);
}

Words pages() {
  Words paths{"README.md"};
  for (const auto& entry : fs::directory_iterator(SOURCE_FOLDER "/docs")) {
    if (entry.path().extension() == ".md") paths.push_back("docs" / entry.path().filename());
  }
  std::ranges::sort(paths);
  return paths;
}

/// The first group of each match.
Words all_matches(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

/// Of the fenced blocks in that language.
Words lines_in(const std::string& page, const std::string& language) {
  const std::string text = source(page);
  Words lines;
  bool is_inside = false;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("```")) {
      is_inside = line == "```" + language;
    } else if (is_inside) {
      lines.emplace_back(line);
    }
  }
  return lines;
}

/// The other commands build and install, which tests/install covers.
Words commands_in(const std::string& page) {
  Words commands;
  for (const std::string& line : lines_in(page, "sh")) {
    const std::string command = replaced(line.substr(0, line.find(" #")), "build/bin/", "");
    if (command.starts_with("cltare ") || (has_window && command.starts_with("cltare-gui ")))
      commands.push_back(command);
  }
  return commands;
}

Words pages_with_commands() {
  Words paths = pages();
  std::erase_if(paths, [](const std::string& page) { return commands_in(page).empty(); });
  return paths;
}

class ManualPage : public testing::TestWithParam<std::string> {};

TEST_P(ManualPage, ItsCommandsRun) {
  const TestFolder folder;
  write_file(folder / "mine.cl", join(lines_in(GetParam(), "c"), "\n"));
  fs::create_symlink(BUILD_FOLDER "/bin/clblast_client", folder / "program");
  for (const std::string name :
       {"heat", "heat_mended", "ripple", "ripple.cl", "ripple_mended", "ripple_mended.cl"})
    fs::create_symlink(BUILD_FOLDER "/bin/" + name, folder / name);
  for (std::string command : commands_in(GetParam())) {
    // The tests have no GPU, and little time.
    command = replaced(command, "--device gpu", "--device cpu");
    if (command.starts_with("cltare study") || command.starts_with("cltare tune") ||
        command.starts_with("cltare inspect"))
      command = std::regex_replace(command, std::regex(" --seconds [0-9]+"), "") + " --seconds 0.1";
    std::set statuses{0};
    if (command.find("--fail-above") != std::string::npos) statuses.insert(3);
    // A window would stay open, also for a file that it can't read.
    if (command.starts_with("cltare-gui") && command.find("--export-png") == std::string::npos)
      command += " --export-png shown";
    const Ran ran = shell("cd " + folder.path().string() + " && " + command);
    EXPECT_THAT(statuses, testing::Contains(ran.status)) << command << "\n" << ran.err;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, ManualPage, testing::ValuesIn(pages_with_commands()),
                         [](const auto& page) { return replaced(fs::path(page.param).stem(), "-", "_"); });

TEST(Manual, ItQuotesWhatItsRecordingsReport) {
  std::string reports;
  for (const auto& entry : fs::directory_iterator(SOURCE_FOLDER "/docs/recordings"))
    reports += shell("cltare report " + shell_word(entry.path()) + "; cltare report --full " +
                     shell_word(entry.path()))
                   .out;
  reports += shell("cd '" SOURCE_FOLDER
                   "/docs/recordings' && cltare compare heat.cltare mended.cltare; cltare compare "
                   "ripple.cltare swapped.cltare")
                 .out;
  for (const char* page : {"README.md", "docs/walkthrough.md"}) {
    const Words quoted = lines_in(page, "text");
    EXPECT_FALSE(quoted.empty()) << page;
    for (const std::string& line : quoted)
      EXPECT_TRUE(line == "…" || reports.find(line + "\n") != std::string::npos) << line;
  }
}

TEST(Manual, ItsLinksLeadSomewhere) {
  for (const std::string& page : pages()) {
    for (const std::string& link : all_matches(source(page), R"(\]\(([^)]+)\))")) {
      const auto parts = split(link, '#');
      const fs::path target = parts[0].empty() ? fs::path(page) : fs::path(page).parent_path() / parts[0];
      EXPECT_TRUE(fs::exists(SOURCE_FOLDER / target)) << page << ": " << link;
      if (parts.size() == 1) continue;
      Words anchors = all_matches(source(target), "\n#+ (.*)");
      for (std::string& anchor : anchors)
        anchor = replaced(std::regex_replace(lower_case(anchor), std::regex("[^a-z0-9 -]"), ""), " ", "-");
      EXPECT_THAT(anchors, testing::Contains(parts[1])) << page << ": " << link;
    }
  }
}

Words flags_of(const std::string& command) {
  Words flags = all_matches(shell(command + " --help").out, "\n +(?:-., ?)?(--[a-z-]+)");
  std::erase(flags, "--help");
  return flags;
}

Words subcommands() {
  return all_matches(shell("cltare --help").out, "\n  ([a-z]+)  ");
}

TEST(Manual, TheReferenceAndTheManPagesNameEveryFlag) {
  const std::string man_pages =
      replaced(source("packaging/cltare.1") + source("packaging/cltare-gui.1"), "\\-", "-");
  Words commands = subcommands();
  ASSERT_THAT(commands, testing::Contains("export"));
  for (std::string& command : commands) command.insert(0, "cltare ");
  if (has_window) commands.emplace_back("cltare-gui");
  for (const std::string& command : commands) {
    for (const std::string& flag : flags_of(command)) {
      EXPECT_THAT(man_pages, testing::ContainsRegex("(Fl|\\|) " + flag.substr(1) + "[ \n]")) << command;
      EXPECT_NE(source("docs/command-line.md").find(flag), std::string::npos) << flag;
    }
  }
}

/// What Tab offers at the end of `line`.
Words completions(const std::string& line, const fs::path& folder = "/") {
  const Ran ran = shell("cd " + folder.string() + " && bash -c " + shell_word(R"(
    . /usr/share/bash-completion/bash_completion && . "$0"
    COMP_LINE=$1 COMP_POINT=${#1}
    read -ra COMP_WORDS <<<"$1"
    [[ $1 != *' ' ]] || COMP_WORDS+=('')
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _cltare
    printf '%s\n' "${COMPREPLY[@]}")") +
                        " '" SOURCE_FOLDER "/packaging/completion.bash' " + shell_word(line));
  return all_matches(ran.out, "(.+)");
}

template <class Enum>
Words words_for() {
  const auto words = words_of(Enum{});
  return {words.begin(), words.end()};
}

template <class... Kinds>
Words ids_of_findings(const std::variant<Kinds...>& /*evidence*/) {
  return {std::string(Kinds::id)...};
}

/// The words that those pages set as code.
Words terms_in(const Words& names) {
  std::string text;
  for (const std::string& name : names) text += source("docs/" + name + ".md");
  return all_matches(text, "`([a-z][a-z_0-9-]*)`");
}

std::string code_in(const std::string& folder) {
  std::string code;
  for (const auto& entry : fs::recursive_directory_iterator(SOURCE_FOLDER "/" + folder))
    code += entry.is_regular_file() ? read_file(entry.path()) : "";
  return code;
}

void expect_in(const std::string& page, const Words& words) {
  const Words terms = terms_in({page});
  for (const std::string& word : words) EXPECT_NE(std::ranges::count(terms, word), 0) << page << ": " << word;
}

TEST(Manual, ItsTablesHaveEveryWordOfTheProgram) {
  expect_in("findings", ids_of_findings(Finding{}.evidence));
  expect_in("findings", words_for<evidence::HostBound::Cause>());
  expect_in("findings", words_for<evidence::ProgramFailure::Cause>());
  expect_in("json", words_for<Remedy>());
  expect_in("budget", words_for<Category>());
  expect_in("tracing", words_for<Gap::Cause>());
  expect_in("studies", words_for<StudyKind>());
  expect_in("job", words_for<Transfer>());
  expect_in("job", all_matches(join(workload_names(), " "), "([^ ]+)"));
}

TEST(Manual, ItsTablesHaveEveryFieldOfTheJson) {
  const Words terms = terms_in({"json", "findings"});
  const std::string offered = read_file(release_folder(releases.back()) / "offered.txt");
  Words fields = all_matches(offered, "\n\"([a-z_0-9]+)\": ");
  // Only the source has the evidence of all the findings.
  for (const std::string& call : all_matches(code_in("core/report"), R"(\bfacts\(("[^{};]*)\),)"))
    std::ranges::copy(all_matches(call, R"re((?:^|, |\n +)"([a-z_]+)",)re"), std::back_inserter(fields));
  ASSERT_THAT(fields, testing::IsSupersetOf({"headline", "headroom_ns"}));
  for (const std::string& field : std::set(fields.begin(), fields.end()))
    EXPECT_TRUE(std::ranges::count(terms, field) > 0 || std::ranges::count(words_for<Category>(), field) > 0)
        << field;
}

TEST(Manual, ItsTablesHaveNoWordThatTheProgramLacks) {
  const std::string code = code_in("core") + code_in("app");
  const std::set<std::string> from_elsewhere{"null", "pow", "sin", "sudo"};
  for (const std::string& term :
       terms_in({"json", "findings", "kernel-lines", "budget", "tracing", "studies"}))
    EXPECT_TRUE(from_elsewhere.contains(term) || code.find('"' + term + '"') != std::string::npos) << term;
}

TEST(Completion, OffersEveryCommandFlagAndWord) {
  using testing::ElementsAre;
  using testing::UnorderedElementsAreArray;
  EXPECT_THAT(completions("cltare "), UnorderedElementsAreArray(subcommands()));
  EXPECT_THAT(completions("cltare run --"), testing::IsSupersetOf(flags_of("cltare run")));
  EXPECT_THAT(completions("cltare study "), UnorderedElementsAreArray(words_for<StudyKind>()));
  EXPECT_THAT(completions("cltare study --size 8 co"), ElementsAre("cores"));
  EXPECT_THAT(completions("cltare study cores "), testing::Contains("--size"));
  EXPECT_THAT(completions("cltare-gui --workload "), UnorderedElementsAreArray(workload_names()));
  EXPECT_THAT(completions("cltare run --transfer "), UnorderedElementsAreArray(words_for<Transfer>()));
  EXPECT_THAT(completions("cltare report --sort "), UnorderedElementsAreArray(words_for<TotalsColumn>()));
  EXPECT_THAT(completions("cltare trace --cold -- clinf"), testing::Contains("clinfo"));
  const TestFolder folder;
  for (const char* name : {"a b.cltare", "a.txt"}) write_file(folder / name, "");
  EXPECT_THAT(completions("cltare report a", folder.path()), ElementsAre("a b.cltare"));
}

}  // namespace
}  // namespace cltare
