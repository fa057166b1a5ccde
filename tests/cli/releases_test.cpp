// What each release in tests/fixtures offered is still offered, and what it wrote still opens.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <regex>
#include <set>

#include "core/model/text.h"
#include "tests/support/program.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using Names = std::set<std::string>;

/// Such as "/devices/[]/id". A value that was known must stay of its type, so that is a name too.
void add_fields(Names& names, const json& value, const std::string& path) {
  names.insert(path);
  if (value.is_structured()) {
    for (const auto& [key, part] : value.items())
      add_fields(names, part, path + "/" + (value.is_array() ? "[]" : key));
  } else if (!value.is_null()) {
    names.insert(path + " is a " + value.type_name());
  }
}

/// The flags in a help text, the fields of a JSON document, or else the lines.
Names names_in(const std::string& command, const std::string& output) {
  Names names;
  if (command.ends_with("--help")) {
    const std::regex flag("[ ,\n](--?[a-z][a-z-]*)");
    return {std::sregex_token_iterator(output.begin(), output.end(), flag, 1), {}};
  }
  if (command.find("--json") == std::string::npos) {
    for (const std::string_view line : split(output, '\n')) names.emplace(line);
    return names;
  }
  add_fields(names, json::parse(output), "");
  // A new run has other findings, candidates and experiments, and other values that are unknown.
  if (!command.starts_with("cltare report")) {
    std::erase_if(names, [](const std::string& name) {
      return std::regex_search(
          name, std::regex("^/(findings|problems|experiments|notes)/|/rejected/|^/(?!schema).* is a "));
    });
  }
  return names;
}

struct Offer {
  std::string command;
  std::string output;
};

class Release : public testing::TestWithParam<const char*> {
 protected:
  Release() { fs::copy(release, folder.path()); }

  [[nodiscard]] std::vector<Offer> offers() const {
    std::vector<Offer> all;
    const std::string text = read_file(release / "offered.txt");
    for (const std::string_view line : split(text, '\n')) {
      if (line.starts_with("$ ")) {
        all.push_back({std::string(line.substr(2)), ""});
      } else if (!line.empty()) {
        all.back().output.append(line) += '\n';
      }
    }
    return all;
  }

  [[nodiscard]] std::string run(const std::string& command, const std::string& variables = "") const {
    const Ran ran =
        shell("cd " + shell_word(folder.path()) + " && export XDG_CACHE_HOME=$PWD && " + variables + command);
    EXPECT_EQ(ran.status, 0) << command << "\n" << ran.err;
    return ran.out;
  }

  const fs::path release = release_folder(GetParam());
  const TestFolder folder;
};

TEST_P(Release, EveryFlagFieldColumnAndPictureIsStillThere) {
  ASSERT_GT(offers().size(), 30);
  for (const auto& [command, output] : offers()) {
#ifndef HAS_WINDOW
    if (command.starts_with("cltare-gui")) continue;
#endif
    const std::string now = run(command);
    if (command.starts_with("cltare export")) {
      EXPECT_THAT(now, testing::StartsWith(output.substr(0, output.find_first_of("\r\n")))) << command;
      continue;
    }
    Names gone = names_in(command, output);
    for (const std::string& name : names_in(command, now)) gone.erase(name);
    // PoCL's figure was the same for every kernel. docs/changelog.md has the step.
    gone.erase("/kernels/[]/variants/[]/private_bytes is a number");
    EXPECT_THAT(gone, testing::IsEmpty()) << command;
  }
}

TEST_P(Release, ItsRecordingsOpenWhole) {
  int opened = 0;
  for (const auto& [command, output] : offers()) {
    if (!command.starts_with("cltare report") || command.ends_with("--help")) continue;
    const json then = json::parse(output).flatten();
    const json now = json::parse(run(command)).flatten();
    // What was measured stays, though its analysis may improve.
    const std::regex measured(
        "^/(job|counts|complete|verified)|^/points/.*/(x|median_ns|runs)$|^/(total|first|steady)/wall_ns|"
        "^/(kernel|global|traced_ns|flops)(/|$)|^/experiments/.*/result$|^/lines/.*/executions$");
    for (const auto& [path, value] : then.items()) {
      if (std::regex_search(path, measured)) {
        EXPECT_EQ(now.value(path, json()), value) << command << ": " << path;
      }
    }
    ++opened;
  }
  EXPECT_EQ(opened, std::ranges::count_if(fs::directory_iterator(release), [](const fs::path& file) {
              return file.extension() == ".cltare";
            }));
}

TEST_P(Release, ItsTuningIsUsed) {
  const std::string with_any_vectors = with_faults("FAULT_LANES=16") + " ";
  const std::string path =
      json::parse(run("cltare tune --json --size 16 --seconds 0.1", with_any_vectors))["devices"][0]["file"];
  // The file names the machine that it was made on. A search this short keeps the default, so that is
  // changed.
  json stored = json::parse(read_file(release / "tuning.json"));
  for (const char* key : {"device", "driver"}) stored[key] = json::parse(read_file(path))[key];
  json& tiling = stored["tilings"]["small"];
  tiling["tile_rows"] = 24;
  write_file(path, stored.dump());
  const json used = json::parse(
      run("cltare run --json --device cpu --size 50x70x140", with_any_vectors))["devices"][0]["tiling"];
  tiling.emplace("design", "general");
  EXPECT_EQ(used, tiling);
}

INSTANTIATE_TEST_SUITE_P(Each, Release, testing::ValuesIn(releases),
                         [](const auto& one) { return replaced(one.param, ".", "_"); });

}  // namespace
}  // namespace cltare
