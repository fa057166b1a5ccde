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
  int rounds = 7;
  std::vector<DeviceInfo> listing;
};

/// Runs the plan as the product does, but with the default tilings. Throws Failure unless it was verified.
Recording record(Session& session, const Plan& plan);
Steady steady_of(Session& session, const Plan& plan);

double median_of(std::vector<double> values);

// Each prints a line for `settings.job`.

void multiply(const Settings& settings);
void pipeline(const Settings& settings);
void split(const Settings& settings);
void memory(const Settings& settings);

}  // namespace cltare::bench
