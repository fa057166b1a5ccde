// A capture and its inspection, put into words. All text is printable.
#pragma once

#include "core/report/count_words.h"

namespace cltare {

KernelAdvice advice_for(const Inspection& inspection, const KernelFinding& finding);
/// What to say where there is none.
std::string describe_lack_of_advice(const Inspection& inspection);

/// "launch 512 of 1023, from solver.cpp:359 · 4096×4096 work-items · 128 MiB of buffers".
std::string describe_launch(const CapturedLaunch& launch);
/// "Dimensions swapped".
std::string name_of(const Experiment& experiment);
/// "same result", "result within 2e-07", or what differs or failed.
std::string describe_result(const Experiment& experiment);
/// A sentence. Without `has_changed_memory`, the same result says little.
std::string describe_agreement(const Agreement& agreement, bool has_changed_memory);

/// An `edit` that was measured later is held against the original of that time, since machines drift.
std::vector<KeyFigure> key_figures(const Inspection& inspection, const Inspection* edit = nullptr);
std::vector<std::string> notes_on(const Inspection& inspection);

/// Why the launch or its edited source didn't run, or null.
const Error* error_of(const Inspection& inspection);

}  // namespace cltare
