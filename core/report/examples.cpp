#include "core/report/examples.h"

#include <algorithm>

#include "core/model/text.h"
#include "resources/example_files.h"

namespace cltare {
namespace {

std::optional<Example> example_in_file(const std::string& name, const char* language) {
  const auto* file = std::ranges::find(example_files, name, &ExampleFile::name);
  if (file == std::end(example_files)) return std::nullopt;
  std::vector<std::string> lines;
  for (const std::string_view line : split(file->text, '\n')) {
    if (line.empty() || line.front() == '.') continue;
    std::string& shown = lines.emplace_back();
    bool is_elided = false;
    for (const std::string_view part : split(line, '`')) {
      shown += is_elided ? "…" : part;
      is_elided = !is_elided;
    }
  }
  // What lies in a hidden block is shown without that block's indent.
  while (!lines.empty() &&
         std::ranges::all_of(lines, [](const std::string& line) { return line[1] == ' '; })) {
    for (std::string& line : lines) line.erase(1, 1);
  }
  return Example{language, join(lines, "\n")};
}

}  // namespace

std::string Example::without(char mark) const {
  std::vector<std::string> lines;
  for (const std::string_view line : split(change, '\n')) {
    if (!line.empty() && line.front() != mark) lines.emplace_back(line.substr(1));
  }
  return join(lines, "\n");
}

std::optional<Example> example_named(std::string_view name, bool prefers_python) {
  const auto in_python = prefers_python ? example_in_file(std::string(name) + ".py", "Python") : std::nullopt;
  return in_python ? in_python : example_in_file(std::string(name) + ".c", "C");
}

}  // namespace cltare
