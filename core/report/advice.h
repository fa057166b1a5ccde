// What to change, as people see it: one entry for all the findings that count the same time.
#pragma once

#include "core/report/finding_words.h"
#include "core/report/shown_run.h"

namespace cltare {

/// All its text is printable.
struct Advice {
  Finding finding;
  std::string action;  ///< "Copy from pinned memory".
  std::string cause;   ///< A few plain words.
  /// "1.4 s", "up to 1.4 s", for a job "3.10 ms each" or "1.11 s once", or "not predicted". Empty if it is
  /// not about time.
  std::string saving;
  std::vector<std::string> evidence;  ///< Its own, and then that of the findings within it.
  std::string remedy;                 ///< How to do it in a program, and under what condition.
  std::optional<JobChange> change;
  std::optional<Nanos> saving_each;  ///< In each of a job's iterations.
  std::optional<Example> example;
  std::string condition;         ///< Also part of the remedy.
  std::string command;           ///< To type next, or empty.
  bool is_on_first_run = false;  ///< It was found in the shown run's `first`.
};

/// Views show the code of this many at once.
constexpr std::size_t leading_advice = 3;

/// Failures first, and then by saving. For a job, what saves time in each iteration comes before what saves
/// it once. As soon as its curve has a best split, no advice names another.
std::vector<Advice> advice_for(const ShownRun& run);

/// "saves 1.40 s", or "gain not predicted".
std::string describe_gain(const Advice& advice);

/// What to say where there is no advice.
std::string describe_lack_of_advice(const AnalysedRun& run);

}  // namespace cltare
