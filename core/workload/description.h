// A plan in words and figures. These take any plan, also one from a damaged file or a later version.
#pragma once

#include "core/workload/workload.h"

#include "core/model/recording.h"

namespace cltare {

WorkloadFacts facts_of(const Plan& plan);

/// Zero for an unknown workload.
RowCost row_cost_of(const Plan& plan);

/// "1024×1024×1024", or a vector's length.
std::string format_size(const Plan& plan);

/// "512 rows", or "512 elements".
std::string format_rows(const Plan& plan, std::int64_t rows);

/// "1024×1024×1024 multiply".
std::string describe_work(const Plan& plan);

/// "1024×1024×1024 multiply, f32, tuned kernel, pageable transfers".
std::string describe_job(const Plan& plan);
/// All of that but the work itself.
std::string describe_settings(const Plan& plan);

/// "dimensions swapped, groups of 32×8".
std::string describe_change(const LaunchChange& change);

/// Quoted so that a shell would give the same words, but for secrets, which are masked.
std::string format_command_line(const Program& program);

}  // namespace cltare
