// What the parts of cltare-bench share. docs/performance.md has their methods.
#pragma once

#include "core/analysis/analysis.h"
#include "core/job/job_options.h"
#include "core/session/session.h"

namespace cltare::bench {

struct Settings {
  JobOptions job;
  std::vector<std::string> sizes;
  std::vector<std::string> without;  ///< Peers to leave out.
  std::vector<double> shares{100};   ///< Percentages of the rows.
  int rounds = 7;
  int turn_ms = 150;
  std::size_t shapes = 64;  ///< In the sweep.
  std::uint32_t seed = 1;
  std::vector<DeviceInfo> listing;

  [[nodiscard]] Nanos a_turn() const { return turn_ms * millisecond; }
};

/// The job, all on its first device.
Plan job_alone(const Settings& settings);

/// Runs the plan as the product does, but with no unprofiled iterations. Throws Failure unless it was
/// verified.
Recording record(Session& session, const Plan& plan);
Steady steady_of(Session& session, const Plan& plan);

double median_of(std::vector<double> values);

// Each prints a line for `settings.job`.

void multiply(const Settings& settings);
void pipeline(const Settings& settings);
void split(const Settings& settings);
void memory(const Settings& settings);

/// Prints a line for each of its own shapes, and their mean.
void sweep(const Settings& settings);

}  // namespace cltare::bench
