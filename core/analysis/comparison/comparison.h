// Two runs of a job, or two traces, side by side.
#pragma once

#include "core/analysis/analysis.h"
#include "core/analysis/comparison/noise.h"

namespace cltare {

struct Change {
  enum class Kind : std::uint8_t { wall, category, kernel, call, function };

  Kind kind = Kind::wall;
  std::string name;
  Nanos before = 0;  ///< In one iteration of a job, or in all of a trace.
  Nanos after = 0;
  std::optional<Nanos> noise;       ///< The true change lies within this distance of the measured one.
  std::optional<bool> significant;  ///< Whether it is outside the noise. None if that can't be told.
  // Of calls, launches or iterations.
  std::optional<std::int64_t> before_count;
  std::optional<std::int64_t> after_count;

  [[nodiscard]] bool exceeds(double percent) const {
    return 100 * static_cast<double>(after - before) > percent * static_cast<double>(before);
  }
};
constexpr auto words_of(Change::Kind /*tag*/) {
  return word_list("wall", "category", "kernel", "call", "function");
}

// The names of a trace's wall time without loading drivers and compiling, and of that time for each unit of
// work.
constexpr std::string_view without_start_up = "work";
constexpr std::string_view pace = "pace";

/// Something that a trace does more or less often than the other, which no noise can cause.
struct CountChange {
  enum class Kind : std::uint8_t { launches, uploaded_bytes, downloaded_bytes, builds, buffers };

  Kind kind = Kind::launches;
  double before = 0;  ///< In all, or between time windows in each unit of work.
  double after = 0;
};
constexpr auto words_of(CountChange::Kind /*tag*/) {
  return word_list("launches", "uploaded-bytes", "downloaded-bytes", "builds", "buffers");
}

struct Comparison {
  std::string obstacle;  ///< Why they can't be compared, as a sentence. Then there are no changes.
  std::vector<std::string> job_differences;
  bool is_same_work = true;
  /// By kind, with the largest first. The very first is the steady wall time, or a trace's total.
  std::vector<Change> changes;
  std::vector<CountChange> counts;
  std::string unit_of_pace;  ///< For time windows, the function or kernel that stands for a unit of work.
  bool has_repeats = false;  ///< Whether the noise is from several runs of a program.

  /// The wall time that a verdict goes by: a job's iteration, a time window's pace, or else a trace's time
  /// without loading drivers and compiling.
  [[nodiscard]] const Change& judged() const;
  /// Whether that grew by more than `percent`, and not within the noise.
  [[nodiscard]] bool is_regression(double percent) const {
    return !changes.empty() && judged().significant != false && judged().exceeds(percent);
  }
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

}  // namespace cltare
