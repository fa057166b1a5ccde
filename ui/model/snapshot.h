// Results at one moment. They never change, so threads can share them.
#pragma once

#include <filesystem>
#include <memory>

#include "core/analysis/timeline/lanes.h"
#include "core/report/answer.h"
#include "core/study/result.h"

namespace cltare {

/// A run, with all that the views need.
struct Snapshot {
  Recording recording;
  Analysis analysis;
  std::vector<Lane> lanes;
  std::vector<std::string> notes;  ///< A program's, which take a pass over all its records.

  [[nodiscard]] bool is_program() const { return recording.program() != nullptr; }
  /// Whether any time is known by the program's lines or functions.
  [[nodiscard]] bool has_code() const {
    return !analysis.by_site.sites.empty() || !analysis.own_code.empty();
  }
  [[nodiscard]] AnalysedRun analysed() const { return {recording, analysis}; }
};

using SnapshotPointer = std::shared_ptr<const Snapshot>;

SnapshotPointer make_snapshot(Recording recording);

/// From its first region to its last.
Interval whole_span(const Snapshot& run);

/// What the views show.
struct Shown {
  SnapshotPointer current = make_snapshot({});
  /// The run whose first result is shown: the current one, or the cold run before the slider moved.
  SnapshotPointer first = current;
  bool is_running = false;
  bool is_opened = false;  ///< It comes from a file or an earlier run, and was not measured just now.
  SplitCurve curve;        ///< Of the current run, and of the same job's other runs.
  std::vector<SnapshotPointer>
      dot_runs;  ///< The latest at each of the curve's points that had a run of its own.

  [[nodiscard]] bool has_results() const { return !is_running && current->recording.run; }
  [[nodiscard]] ShownRun analysed() const { return {current->analysed(), first->analysed(), curve}; }
  /// Takes the place of an earlier one at its split. It does nothing unless the run has a point.
  void add_dot_run(const SnapshotPointer& run);
};

/// Takes a saved page apart into its runs.
Shown shown_from(Recording recording);
/// With all that its page shows. Throws Failure.
void save_shown(const std::filesystem::path& path, const Shown& shown);

/// A run that is over, without any others.
Shown shown_alone(const SnapshotPointer& run);

std::vector<KeyFigure> figures_of(const Shown& shown);

/// Whether the user ended it early, which is no fault.
bool was_stopped(const Recording& recording);

/// Why a run that is over is not complete, unless it was stopped. Otherwise empty.
std::string describe_shortfall(const Shown& shown);

/// A study, with what it has found.
struct StudySnapshot {
  Study study;
  StudyResult result = result_of(study);
};

using StudyPointer = std::shared_ptr<const StudySnapshot>;

/// What a file can hold.
using Result = std::variant<SnapshotPointer, StudyPointer>;

inline StudyPointer make_study_snapshot(Study study) {
  return std::make_shared<const StudySnapshot>(StudySnapshot{std::move(study)});
}

}  // namespace cltare
