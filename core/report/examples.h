// A few lines of code that show a remedy.
#pragma once

#include "core/analysis/analysis.h"

namespace cltare {

struct Example {
  const char* language = "";  ///< "C" or "Python".
  /// Each line begins with '-' if the remedy takes it out, '+' if it adds it, and otherwise with a space.
  std::string_view change;

  [[nodiscard]] std::string before() const { return without('+'); }
  [[nodiscard]] std::string after() const { return without('-'); }

 private:
  [[nodiscard]] std::string without(char mark) const;
};

/// In the traced program's language. None for a job, and for a remedy that no code shows.
std::optional<Example> example_for(const AnalysedRun& run, const Finding& finding);

}  // namespace cltare
