// Feeds any bytes to the reader, and whatever it accepts to the analysis and the reports.
#include <cstdlib>
#include <utility>

#include "core/analysis/timeline/lanes.h"
#include "core/io/frames.h"
#include "core/io/recording_file.h"
#include "core/report/brief_report.h"
#include "core/report/comparison_report.h"
#include "core/report/event_export.h"
#include "core/report/flame_graph.h"
#include "core/report/inspection_report.h"
#include "core/report/json_report.h"
#include "core/report/study_report.h"
#include "core/report/text_report.h"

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

void use(std::string bytes) {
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
  return 0;
}
