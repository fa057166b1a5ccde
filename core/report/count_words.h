// A kernel's counts, and what they say, put into words. All text is printable.
#pragma once

#include "core/analysis/kernel_verdict.h"
#include "core/model/key_figure.h"

namespace cltare {

struct KernelAdvice {
  std::string_view id;
  std::string_view remedy;
  std::string action;
  std::string evidence;
  std::string advice;
  std::string condition;  ///< Empty unless the remedy is assumed.
  std::string saving;     ///< "about 1.4 s", or "2.10× as fast" where the program's gain is not known.
};

/// With no saving.
KernelAdvice advice_for_cause(const Inspection& inspection, const KernelCounts& counts,
                              const KernelCause& cause);

/// "What limits it".
KeyFigure figure_of_limit(const Roofline& roofline, const KernelVerdict& verdict, const DeviceLimits& limits);

/// As many as fit, in the source's order: the blamed ones, and then the busiest. Each takes a row, and so do
/// up to `accesses_each` of its accesses.
std::vector<const CountedLine*> busiest_lines(const KernelCounts& counts, const KernelVerdict& verdict,
                                              std::size_t most_rows, std::size_t accesses_each);

/// "kernels.cl:23", or "line 23".
std::string place_of(const CountedLine& line);
/// "16.8 M".
std::string format_tally(double count);
/// "read and write", or "local read".
std::string describe_kind(const CountedAccess& access);
/// "16.0 KiB apart", "in a row", "one address" or "scattered".
std::string describe_pattern(const CountedAccess& access, const DeviceInfo& device);
/// "13%", "shared", "cached", or for local memory "32 to a bank". Empty where it says nothing.
std::string describe_use(const CountedAccess& access, const KernelCounts& counts, const DeviceInfo& device);
/// "Counted in 64 of 65536 work-groups."
std::string describe_sample(const KernelCounts& counts);

}  // namespace cltare
