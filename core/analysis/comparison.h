// Two runs of a job, or two traces, side by side.
#pragma once

#include "core/analysis/analysis.h"

namespace cltare {

struct Change {
  enum class Kind : std::uint8_t { wall, category, kernel, call };

  Kind kind = Kind::wall;
  std::string name;
  Nanos before = 0;  ///< In one iteration of a job, or in all of a trace.
  Nanos after = 0;
  std::optional<bool> significant;  ///< Whether it is outside the noise. None with too few samples to tell.
  // Of calls, launches or iterations.
  std::optional<std::int64_t> before_count;
  std::optional<std::int64_t> after_count;
};
constexpr auto words_of(Change::Kind /*tag*/) {
  return word_list("wall", "category", "kernel", "call");
}

/// The name of a trace's wall time from its first loop's second iteration to the end of its last loop, plus
/// what its devices do outside that.
constexpr std::string_view without_start_up = "work";

struct Comparison {
  std::string obstacle;  ///< Why they can't be compared, as a sentence. Then there are no changes.
  std::vector<std::string> job_differences;
  bool is_same_work = true;
  /// By kind, with the largest first. The very first is the steady wall time, or a trace's total.
  std::vector<Change> changes;

  /// The wall time that a verdict goes by: the first, or for traces with loops the one without start-up.
  [[nodiscard]] const Change& judged() const;
  /// Whether that grew by more than `percent`, and not within the noise.
  [[nodiscard]] bool is_regression(double percent) const;
};

/// A fact about how a run was made, in which another run may differ.
struct Circumstance {
  std::string_view name;
  std::string value;

  bool operator==(const Circumstance&) const = default;
};

/// The same names for all jobs, and for all programs. The first says what is computed. Its devices get names
/// that tell them from the others `among` these.
std::vector<Circumstance> circumstances_of(const Recording& recording, std::span<const DeviceInfo> among);

Comparison compare(const AnalysedRun& before, const AnalysedRun& after);

/// A change counts if the middle halves lie apart, the medians differ by 2%, and ranks would lean that far
/// by chance about once in a hundred times. None if it is not clear and a side has under eight samples.
std::optional<bool> differs(std::vector<Nanos> before, std::vector<Nanos> after);

}  // namespace cltare
