// What the samples say, by stack and by function.
#pragma once

#include "core/analysis/graph/host_threads.h"
#include "core/analysis/sites/site_table.h"

namespace cltare {

/// With fewer samples, a time is wrong by more than a third too often.
constexpr std::int64_t least_trusted_samples = 8;

/// The samples with one stack and one state.
struct SampleTotal {
  SiteId site{};  ///< The innermost. None if it was not seen.
  Sample::State state = Sample::State::running;
  bool is_helpers = false;
  std::int64_t count = 0;  ///< A wait is timed exactly, so it counts as one for each period.
  Nanos time = 0;
  std::int64_t short_waits = 0;  ///< The waits among them that were short enough to be missed.
};

class SampleCounter {
 public:
  void add(const SampleTotal& more);
  /// As far as `span` has any length.
  void add(const SiteTable& sites, const Sample& sample, Interval span, bool is_helpers);
  [[nodiscard]] std::vector<SampleTotal> totals() const;

 private:
  std::map<std::tuple<SiteId, Sample::State, bool>, SampleTotal> totals_;
};

/// Of all threads' own code, as far as it lies within `range`. A wait counts only for a thread that makes
/// calls, and only as far as no helper ran meanwhile.
std::vector<SampleTotal> total_samples(const HostThreads& threads, const SiteTable& sites, Interval range);

/// The time in the system whose line is not known, since an ordinary user's samples can't always tell it.
Nanos unplaced_system_time(std::span<const SampleTotal> samples);

/// Lets the short waits that were seen stand for those that were missed.
void place_short_waits(std::vector<SampleTotal>& samples);

/// A time, by what the thread was doing.
struct StateTimes {
  std::array<Nanos, static_cast<std::size_t>(Sample::State::input) + 1> by_state{};
  Nanos of_helpers = 0;  ///< Of the time on a core.

  [[nodiscard]] Nanos operator[](Sample::State state) const {
    return by_state.at(static_cast<std::size_t>(state));
  }
  [[nodiscard]] Nanos on_core() const { return bounded_sum(by_state[0], by_state[1]); }
  [[nodiscard]] Nanos all() const;
  void add(const SampleTotal& more);
};

/// What is charged to a function, or to one of its lines.
struct Charge {
  std::vector<SiteId> sites;  ///< The heaviest first.
  SiteId callee{};            ///< The function of a library that has most of the time, if one does.
  std::int64_t count = 0;
  StateTimes times;
  std::vector<Charge> lines;  ///< Of a function, the longest first.

  /// Its hottest line.
  [[nodiscard]] SiteId site() const { return lines.empty() ? sites.front() : lines.front().site(); }
};

/// The functions that have enough samples to trust, the longest first.
std::vector<Charge> charge_functions(const SiteTable& sites, std::span<const SampleTotal> samples);

/// A function's time on a core.
struct FunctionTotal {
  SiteId site{};      ///< Its hottest line.
  Nanos self = 0;     ///< What is charged to it.
  Nanos total = 0;    ///< With all that it calls, but for OpenCL.
  Nanos waiting = 0;  ///< Charged to it, but off a core.
};

/// Those that have enough samples, with the most time of their own first.
std::vector<FunctionTotal> total_functions(const SiteTable& sites, std::span<const SampleTotal> samples,
                                           std::int64_t least_samples = least_trusted_samples);

}  // namespace cltare
