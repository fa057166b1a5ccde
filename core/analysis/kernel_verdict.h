// What limits an inspected kernel, and which changes are worth making in the program.
#pragma once

#include "core/analysis/kernel_causes.h"
#include "core/model/inspection.h"

namespace cltare {

/// One that is timed well enough by a single run.
constexpr Nanos long_launch = 100 * millisecond;

struct KernelFinding {
  enum class Kind : std::uint8_t {
    swap,
    local_size,
    optimiser,
    single_constants,
    relaxed_maths,
    other_device,
    counted  ///< No experiment has tested it.
  };

  Kind kind = Kind::swap;
  const Experiment* experiment = nullptr;  ///< Null if it is only counted.
  std::optional<KernelCause> cause;
  const CountedLine* line = nullptr;  ///< Null for a change that concerns the whole kernel.
  /// Over the whole program, if all the kernel's launches gain as much. None if that can't be known. Without
  /// an experiment, it is the roofline's bound.
  std::optional<Nanos> saving;
  bool needs_resident_data = false;  ///< Its transfers would eat up the gain.
};

constexpr std::string_view relaxed_maths_option = "-cl-fast-relaxed-math";
constexpr std::string_view single_constants_option = "-cl-single-precision-constant";

/// Borrows the inspection.
struct KernelVerdict {
  enum class Limit : std::uint8_t { memory, arithmetic, too_little_work, none };

  Nanos time = 0;                    ///< Of the source that was counted.
  std::optional<Roofline> roofline;  ///< None without counts, or without the device's limits.
  Limit limit = Limit::none;
  std::vector<KernelFinding> findings;  ///< The largest gain first.
  const Experiment* best = nullptr;  ///< On the same device, and perhaps with several changes. Null if none.
  const Experiment* edited = nullptr;
};

constexpr auto words_of(KernelVerdict::Limit /*tag*/) {
  return word_list("memory", "arithmetic", "too-little-work", "none");
}

/// None for several changes together, and for an edited source.
std::optional<KernelFinding::Kind> kind_of(const Experiment& experiment);

/// Whether an equal result says that the same work was done.
bool is_checked(const Inspection& inspection);

/// By a tenth in the finals. A slow kernel may leave no time for those, and then by half.
bool is_clearly_faster(const Experiment& experiment, const Experiment& original);

KernelVerdict verdict_of(const Inspection& inspection);

}  // namespace cltare
