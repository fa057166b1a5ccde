// Feeds any bytes to the reader, and whatever it accepts to the analysis and the reports.
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <utility>

#include "core/analysis/timeline/lanes.h"
#include "core/io/capture_file.h"
#include "core/io/frames.h"
#include "core/io/recording_file.h"
#include "core/io/wire.h"
#include "core/report/brief_report.h"
#include "core/report/comparison_report.h"
#include "core/report/event_export.h"
#include "core/report/flame_graph.h"
#include "core/report/inspection_report.h"
#include "core/report/json_report.h"
#include "core/report/study_report.h"
#include "core/report/text_report.h"
#include "core/workload/capture/launch_shape.h"
#include "core/workload/capture/source_text.h"
#include "core/workload/capture/source_words.h"

namespace cltare {
namespace {

void check_adds_up(const Budgets& budgets) {
  for (const Budget& budget : budgets.devices) {
    if (budget.wall() != budgets.overall.wall()) std::abort();
    for (const Category category : all_categories) {
      if (budget[category] < 0) std::abort();
    }
  }
}

void check_printable(const std::string& text) {
  if (text.find('\x1b') != std::string::npos) std::abort();
}

void report(const Recording& recording) {
  const Analysis analysis = analyse(recording);
  check_adds_up(analysis.total);
  make_lanes(recording, analysis);
  const auto ignore = [](std::string_view /*text*/) {};
  write_events_csv({recording, analysis}, ',', ignore);
  write_perfetto({recording, analysis}, ignore);
  write_folded_stacks({recording, analysis},
                      [](std::string_view text) { check_printable(std::string(text)); });
  check_printable(comparison_text(compare({recording, analysis}, {recording, analysis})));
  const ShownRun run({recording, analysis});
  run_json(run, recording.error());
  check_printable(run_text(run));
  check_printable(brief_text(run, ""));
  for (const Recording& earlier : recording.earlier_runs) report(earlier);
}

void report(const Inspection& inspection) {
  inspection_json(inspection, nullptr);
  check_printable(inspection_text(inspection));
}

/// As each kind of study, since a mutation would seldom make one kind's runs out of another's.
void report(const StudyRecords& records) {
  Study study = make_study(records);
  for (std::size_t kind = 0; kind <= words_of(StudyKind{}).size(); ++kind) {
    study.info.kind = static_cast<StudyKind>(kind);
    const StudyResult result = result_of(study);
    study_json(study, result, study.error());
    check_printable(study_text(study, result));
    write_study_csv(result, ',', [](std::string_view /*text*/) {});
  }
}

/// A capture is read by seeking, and so needs a file. It is in the working folder.
std::filesystem::path fresh_path() {
  const std::filesystem::path path = "fuzzed-" + std::to_string(getpid()) + ".cltare";
  std::filesystem::remove(path);
  return path;
}

/// As far as a replay goes before it needs a device.
void use_capture(const std::filesystem::path& path) try {
  const CaptureFile file(path);
  const Capture& capture = file.capture();
  report(inspection_of(capture));
  for (std::size_t memory = 0; memory < capture.launch.memories.size(); ++memory)
    std::ignore = file.read_after(memory, 0);
  const LaunchShape shape(capture.launch, {.swaps_dimensions = true});
  std::ignore =
      std::tuple(shape.macros(true, false), shape.groups_per_row(), shape.grid_of(0, shape.rows(), true));
  const std::string source = with_includes({capture.program.source, capture.program.options}, "",
                                           capture.folder, stored_files(capture));
  numbered_lines(source);
  std::ignore = SourceWords(source, capture.program.options, capture.launch.kernel).parameters();
} catch (const Failure&) {
  return;
}

/// Mutations seldom get through a description's compression, so this takes the bytes as its last fields.
void use_as_description(std::string_view bytes) try {
  const std::array<std::byte, 4> memory{};
  const Capture least{.launch = {.kernel = "k", .grid = {.global = {1}}, .memories = {{memory.size()}}}};
  const auto capture = wire::decode<Capture>(wire::encode(least) + std::string(bytes));
  OutputFile file(fresh_path(), {file_kinds::capture});
  CaptureWriter writer(file);
  for (const bool is_after : {false, true}) writer.add(0, is_after, memory);
  writer.finish(capture);
  use_capture(file.path());
} catch (const Failure&) {
  return;
}

void use(std::string bytes) {
  if (file_kinds::is_capture(bytes)) {
    const std::filesystem::path path = fresh_path();
    std::ofstream(path, std::ios::binary) << bytes;
    use_capture(path);
    return;
  }
  FileContent content;
  try {
    content = read_stream([&] { return std::exchange(bytes, {}); });
  } catch (const Failure&) {
    return;
  }
  std::visit([](const auto& held) { report(held); }, content);
}

/// With the checksums made right, since mutations would otherwise never get past them.
std::string repaired(std::string_view bytes) {
  constexpr std::size_t head = 12;
  // The input keeps its own header, which says whether it is upgraded from an earlier format.
  std::string stream(bytes.substr(0, stream_header().size()));
  bytes.remove_prefix(std::min(bytes.size(), stream.size()));
  while (bytes.size() >= head) {
    const std::size_t length =
        static_cast<unsigned char>(bytes[0]) + 256U * static_cast<unsigned char>(bytes[1]);
    const std::string_view payload = bytes.substr(head, length);
    stream += frame(payload);
    bytes.remove_prefix(head + payload.size());
  }
  return stream;
}

}  // namespace
}  // namespace cltare

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  cltare::use({data, size});
  cltare::use(cltare::repaired({data, size}));
  cltare::use_as_description({data, size});
  return 0;
}
