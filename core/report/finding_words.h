// A finding, put into words.
#pragma once

#include <list>

#include "core/analysis/analysis.h"
#include "core/report/examples.h"

namespace cltare {

/// The settings with which a job follows a piece of advice. The others stay as they are.
struct JobChange {
  std::optional<double> split;  ///< The first device's percentage.
  std::optional<Transfer> transfer;
  std::optional<std::uint32_t> cores;
  bool searches = false;  ///< For the best split.

  bool operator==(const JobChange&) const = default;
};

struct RemedyWords {
  std::string action;  ///< "Copy from pinned memory".
  std::string advice;
  std::string_view example;  ///< Its name in resources/examples, or empty.
  std::string condition;     ///< What cltare can't see, and the remedy needs. Empty unless it is assumed.
  std::optional<JobChange> change;
  std::string command;  ///< To type next, or empty. It is never wrapped, so that it can be copied.

  [[nodiscard]] std::string advice_with_condition() const {
    return condition.empty() ? advice : advice + " " + condition;
  }
};

/// Its texts are printable.
struct FindingWords {
  using Value =
      std::variant<std::nullptr_t, bool, std::int64_t, double, std::string, std::vector<std::string>>;
  using Facts = std::list<std::pair<std::string_view, Value>>;

  std::string title;    ///< A few plain words.
  std::string message;  ///< What was seen, in numbers.
  Facts evidence;  ///< The same figures for scripts, with their names in JSON. A device is given by its id.
  RemedyWords remedy;
};

FindingWords words_for(const AnalysedRun& run, const Finding& finding);

/// In the traced program's language. None for a job, and for a remedy that no code shows.
std::optional<Example> example_for(const AnalysedRun& run, const Finding& finding, const RemedyWords& remedy);

/// The first gap as a clause, such as "from 2.10 s on, the recording was full".
std::string describe_first_gap(const evidence::UnseenWork& seen);

}  // namespace cltare
