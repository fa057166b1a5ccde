// The result in a few large figures, with which the window, the pictures and the text report open.
#pragma once

#include "core/model/key_figure.h"
#include "core/report/shown_run.h"

namespace cltare {

KeyFigure first_result_figure(const AnalysedRun& job);
std::string later_caption(const Recording& job);
KeyFigure later_figure(const AnalysedRun& job);
/// Whether the second of two devices helps, by the verdict of `curve`. For any other count of
/// devices, the job's speed.
KeyFigure second_device_figure(const AnalysedRun& job, const SplitCurve& curve);

/// Those three for a job. For a program: what comes before its loop, an iteration, and its wall
/// time. Without a loop, its wall time, its compute and its overhead. The prediction takes the place of
/// the third, and what the program's own events say is a fourth.
std::vector<KeyFigure> key_figures(const ShownRun& run);

/// Only the captions, for before a program has run.
std::vector<KeyFigure> blank_program_figures();

/// The same figures as sentences.
std::string headline(const ShownRun& run);

/// "35% faster", "12% slower", "3.40× as long" or "the same".
std::string describe_change(Nanos before, Nanos after);

/// Its split, its time and its spread, on two lines.
std::string describe_point(const SplitPoint& point);

/// "H100 alone", or "70% on H100".
std::string describe_split(const Recording& job, double percent);

/// "mostly hidden compile (inferred)", or "60% upload and 30% own code".
std::string describe_parts(const Budget& budget);

}  // namespace cltare
