// The raw facts of a study: what was asked, and the runs that were made. Each run's plan tells which point it
// belongs to, so the points and the answer are all derived.
#pragma once

#include "core/model/inspection.h"
#include "core/model/recording.h"

namespace cltare {

enum class StudyKind : std::uint8_t { calls, transfer, size, split, cores, devices };
constexpr auto words_of(StudyKind /*tag*/) {
  return word_list("calls", "transfer", "size", "split", "cores", "devices");
}

/// The others probe the device itself.
constexpr bool runs_jobs(StudyKind kind) {
  return kind != StudyKind::calls && kind != StudyKind::transfer;
}

struct StudyInfo {
  StudyKind kind = StudyKind::calls;
  Plan job;  ///< Without shares. Each run changes some of it.
  std::vector<DeviceInfo> devices;
  std::int64_t largest = 0;  ///< The size at which the user's range ends, or 0.
  Nanos time_allowed = 0;    ///< After this, no point is measured again.
  std::string version;
  std::int64_t unix_time = 0;

  bool operator==(const StudyInfo&) const = default;
};

/// A frame that belongs to no run. A study's file begins with `info` and ends with `outcome`, and a saved
/// page's begins with `page`. An inspection's is that one frame, and a capture's begins with `is_capture`.
struct FileNote {
  std::optional<StudyInfo> info;
  std::optional<Outcome> outcome;
  std::optional<SavedPage> page;
  std::optional<Inspection> inspection;
  bool is_capture = false;
};

struct StudyRecords {
  StudyInfo info;
  std::vector<Recording> runs;
  std::optional<Outcome> outcome;  ///< None in a cut-off file.
};

}  // namespace cltare
