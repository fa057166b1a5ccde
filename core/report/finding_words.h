// A finding's evidence, put into words.
#pragma once

#include <list>

#include "core/analysis/analysis.h"

namespace cltare {

struct FindingWords {
  using Value =
      std::variant<std::nullptr_t, bool, std::int64_t, double, std::string, std::vector<std::string>>;
  using Facts = std::list<std::pair<std::string_view, Value>>;

  // The texts are printable.
  std::string title;    ///< A few plain words.
  std::string message;  ///< What was seen, in numbers.
  std::string advice;
  Facts evidence;  ///< The same figures for scripts, with their names in JSON. A device is given by its id.
  std::string condition;  ///< Under which the advice is safe, or empty.

  [[nodiscard]] std::string advice_with_condition() const {
    return condition.empty() ? advice : advice + " " + condition;
  }
};

FindingWords words_for(const AnalysedRun& run, const Finding& finding);

}  // namespace cltare
