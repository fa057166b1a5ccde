// Where a job stands, in a few words.
#pragma once

#include "ui/common/status.h"
#include "ui/model/snapshot.h"

namespace cltare {

/// Before any run, it is a hint about the `chosen` devices.
Status job_status(const Shown& shown, bool is_stale, const std::vector<DeviceInfo>& chosen);

/// The share of the job's results that are in.
double progress_of(const Snapshot& run);

}  // namespace cltare
