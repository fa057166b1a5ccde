// The sentences that the window, the text report and the exported pictures share. All are printable.
#pragma once

#include <string>

#include "core/analysis/analysis.h"

namespace cltare {

/// The job, or a traced program's command line.
std::string describe_subject(const Recording& recording);

/// "cold start: a new process with empty driver caches".
std::string describe_start(Start start);

/// "Plain CPU: 50%, 512 rows; Host CPU (host, OpenBLAS)", with no share if it is not a job's.
std::string describe_device(const Recording& recording, DeviceIndex device);

/// "70% on H100, 30% on Plain CPU", or only the names if it is not a job.
std::string describe_shares(const Recording& recording);

/// "12.5%".
std::string format_share(double percent);

/// "10 iterations, which took 18.1 ms to 20.4 ms", and whether that is noisy.
std::string describe_steady(const Steady& steady);

/// What an unprofiled iteration takes, and what profiling adds to it.
std::string describe_unprofiled(const Unprofiled& unprofiled);

/// The tuned kernel's compute time against the job's kernel's. Empty unless both were measured.
std::string describe_tuned(const Plan& plan, const Analysis& analysis);

/// What the search for the best split tried and found. Empty unless there was one.
std::string describe_split_choice(const Recording& recording);

/// The plan of a job's first run, which an auto split gives equal shares.
Plan first_plan(const Recording& recording);

/// The shares of `first`'s first run, if they are not those of `job`'s iterations. Otherwise empty.
std::string describe_first_shares(const Recording& first, const Recording& job);

/// Whether the result was checked, and how the run ended.
std::string describe_outcome(const Recording& recording);

}  // namespace cltare
