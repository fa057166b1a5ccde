#include "ui/model/snapshot.h"

#include "core/io/recording_file.h"
#include "core/model/large_vector.h"
#include "core/report/program_summary.h"
#include "core/report/summary.h"

namespace cltare {

SnapshotPointer make_snapshot(Recording recording) {
  Analysis analysis = analyse(recording);
  if (launch_policy(recording) == std::launch::async) return_freed_memory();
  auto future_notes = std::async(launch_policy(recording), [&] {
    return recording.program() != nullptr ? program_notes({recording, analysis}, Notes::that_matter)
                                          : std::vector<std::string>{};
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

void Shown::add_dot_run(const SnapshotPointer& run) {
  const auto dot_of = [&](const SnapshotPointer& one) {
    const Recording& recording = one->recording;
    const bool has_dot = recording.job() != nullptr && recording.devices.size() == 2 && recording.complete();
    return has_dot ? curve.at(first_share(*recording.job())) : nullptr;
  };
  const SplitPoint* dot = dot_of(run);
  if (dot == nullptr) return;
  // A search has drawn its dots anew, and an earlier run no longer has their times.
  const auto is_outdated = [&](const SnapshotPointer& old) {
    const SplitPoint* own = dot_of(old);
    return own == nullptr || own == dot ||
           (run->recording.split_choice && own->age == SplitPoint::Age::in_search);
  };
  std::erase_if(dot_runs, is_outdated);
  dot_runs.push_back(run);
}

Shown shown_alone(const SnapshotPointer& run) {
  Shown shown{.current = run, .is_opened = true, .curve = SplitCurve(run->analysed())};
  shown.add_dot_run(run);
  return shown;
}

Shown shown_from(Recording recording) {
  const bool has_cold_run = recording.cold_run() != nullptr;
  std::vector<Recording> earlier = std::exchange(recording.earlier_runs, {});
  Shown shown = shown_alone(make_snapshot(std::move(recording)));
  for (std::size_t index = 0; index < earlier.size(); ++index) {
    const SnapshotPointer run = make_snapshot(std::move(earlier[index]));
    if (has_cold_run && index == 0) {
      shown.first = run;
    } else if (run->recording.devices.size() == 2) {
      shown.dot_runs.push_back(run);
    }
  }
  return shown;
}

void save_shown(const std::filesystem::path& path, const Shown& shown) {
  SavedPage page = shown.curve.to_save();
  page.has_cold_run = shown.first != shown.current;
  if (!page.has_cold_run && page.points.size() < 2) {
    save_recording(path, shown.current->recording);
    return;
  }
  std::vector<const Recording*> runs{&shown.current->recording};
  if (page.has_cold_run) runs.push_back(&shown.first->recording);
  for (const SnapshotPointer& run : shown.dot_runs) {
    if (run != shown.current) runs.push_back(&run->recording);
  }
  save_page(path, page, runs);
}

std::vector<KeyFigure> figures_of(const Shown& shown) {
  std::vector<KeyFigure> figures = key_figures(shown.analysed());
  if (!shown.current->is_program() && shown.is_running && !shown.first->analysis.first)
    figures.front().caption = "First result, so far";
  return figures;
}

bool was_stopped(const Recording& recording) {
  return recording.error() != nullptr && recording.error()->code == ErrorCode::interrupted;
}

std::string describe_shortfall(const Shown& shown) {
  const Recording& recording = shown.current->recording;
  const bool has_begun = recording.run || recording.outcome;
  return !shown.is_running && !recording.complete() && has_begun && !was_stopped(recording)
             ? describe_outcome(recording)
             : "";
}

}  // namespace cltare
