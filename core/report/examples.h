// A few lines of code that show a remedy. Each comes from resources/examples/NAME.c.diff or NAME.py.diff,
// whose before and after tests/cli/examples_test.cpp runs. In those files, a line that begins with '.' runs
// on both sides but is not shown, and code between backticks runs but is shown as "…".
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cltare {

struct Example {
  const char* language = "";  ///< "C" or "Python".
  /// Each line begins with '-' if the remedy takes it out, '+' if it adds it, and otherwise with a space.
  std::string change;

  [[nodiscard]] std::string before() const { return without('+'); }
  [[nodiscard]] std::string after() const { return without('-'); }

 private:
  [[nodiscard]] std::string without(char mark) const;
};

/// In C if it has no version in Python. None for an empty or unknown name.
std::optional<Example> example_named(std::string_view name, bool prefers_python);

}  // namespace cltare
