#include "ui/model/snapshot.h"

#include "core/report/program_summary.h"
#include "core/report/summary.h"

namespace cltare {

SnapshotPointer make_snapshot(Recording recording) {
  Analysis analysis = analyse(recording);
  auto future_notes = std::async(policy_for(recording), [&] {
    return recording.program() != nullptr ? program_notes(recording, analysis) : std::vector<std::string>{};
  });
  std::vector<Lane> lanes = make_lanes(recording, analysis);
  std::vector<std::string> notes = future_notes.get();
  return std::make_shared<const Snapshot>(
      Snapshot{std::move(recording), std::move(analysis), std::move(lanes), std::move(notes)});
}

Interval whole_span(const Snapshot& run) {
  const std::vector<Region>& regions = run.analysis.regions;
  return regions.empty() ? Interval{} : Interval{regions.front().span.begin, regions.back().span.end};
}

Shown shown_alone(const SnapshotPointer& run) {
  return {.current = run, .is_opened = true, .curve = SplitCurve(run->analysed())};
}

std::vector<KeyFigure> figures_of(const Shown& shown) {
  const AnalysedRun run = shown.current->analysed();
  if (shown.current->is_program()) return key_figures(run);
  KeyFigure first = first_result_figure(shown.first->analysed());
  if (shown.is_running && !shown.first->analysis.first) first.caption = "First result, so far";
  return {first, later_figure(run), second_device_figure(run, shown.curve)};
}

std::string describe_shortfall(const Shown& shown) {
  const Recording& recording = shown.current->recording;
  return !shown.is_running && !recording.complete() && (recording.run || recording.outcome)
             ? describe_outcome(recording)
             : "";
}

}  // namespace cltare
