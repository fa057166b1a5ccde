// How far a time can differ between two runs of the same code. There are three ways to tell:
//
// - A program that was traced several times shows it directly, and gets Student's interval.
// - A job's iterations are all alike. A whole run can be as lucky as its middle half, so that gives the
//   interval.
// - A single trace has neither, since its iterations can differ by design. So both traces are cut at the same
//   places of their work, and each part is divided by its twin. What the design or a regression does to that
//   ratio changes seldom or slowly, while noise changes it from one part to the next. A whole run is taken to
//   be as lucky or unlucky as one part can be.
#pragma once

#include <optional>
#include <vector>

#include "core/model/time.h"

namespace cltare {

/// A time, with whichever samples tell its noise.
struct Measure {
  Nanos time = 0;
  std::int64_t count = 0;
  std::vector<Nanos> runs;
  std::vector<Nanos> iterations;
  /// How much of the time had passed, at even steps through a trace's work.
  std::vector<Nanos> progress;
  Nanos unseen_noise = 0;  ///< What to allow for a part of a single trace that `progress` can't show.
};

/// The change lies within this distance of the measured one. None if there are too few samples to tell.
std::optional<Nanos> noise_between(const Measure& before, const Measure& after);

/// Whether a change is outside that noise. None also if it is too large to be put down to noise, however wide
/// that is.
std::optional<bool> is_significant(Nanos before, Nanos after, std::optional<Nanos> noise);

/// The same for the medians of two jobs' iterations.
std::optional<bool> differs(const std::vector<Nanos>& before, const std::vector<Nanos>& after);

/// The mean, with the slowest of four or more counted as the next slowest, since a disturbance only adds
/// time.
Nanos usual_time(std::vector<Nanos> runs);

}  // namespace cltare
