// A finding's evidence, put into words.
#pragma once

#include <list>

#include "core/analysis/findings/finding.h"

namespace cltare {

struct FindingWords {
  using Value =
      std::variant<std::nullptr_t, bool, std::int64_t, double, std::string, std::vector<std::string>>;
  using Facts = std::list<std::pair<std::string_view, Value>>;

  // These three are printable.
  std::string title;    ///< A few plain words.
  std::string message;  ///< What was seen, in numbers.
  std::string advice;
  Facts evidence;  ///< The same figures for scripts, with their names in JSON. A device is given by its id.
};

FindingWords words_for(const Recording& recording, const Finding& finding);

}  // namespace cltare
