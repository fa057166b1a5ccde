// Each study is a file that says which points to measure, and what they mean.
#pragma once

#include "core/study/bench.h"
#include "core/study/result.h"

namespace cltare::studies {

struct Kind {
  std::string_view question;
  Nanos time_per_device;  ///< By default.
  /// Measures each point once. The bench then repeats them.
  void (*explore)(Bench& bench);
  /// `measured` is not empty.
  StudyResult (*conclude)(const Study& study, const std::vector<Measured>& measured);
};

extern const Kind calls;
extern const Kind transfer;
extern const Kind size;
extern const Kind split;
extern const Kind cores;
extern const Kind devices;

/// Null for a later version's study.
const Kind* find_kind(StudyKind kind);

// What they share.

using Series = std::vector<const Measured*>;

/// The points that have `device` first, in the order of their first runs.
Series series_of(const std::vector<Measured>& measured, const DeviceInfo& device);

/// A time against `x`, which opens the typical run.
Dot time_dot(double x, const Measured& point, const std::string& text);
Cell time_cell(const Measured& point);

Axis time_axis(const std::string& title, bool is_log);

/// Of points that are not clearly apart: "within the noise of each other", or that they have too few runs.
std::string describe_tie(const Series& points);

/// The clauses with semicolons between them, and a full stop.
std::string sentence_of(const std::vector<std::string>& clauses);

}  // namespace cltare::studies
