// The last job that the user chose, kept from one start to the next. Devices are stored by id.
#pragma once

#include "core/job/job_options.h"

namespace cltare {

JobOptions load_job_settings();
void save_job_settings(const JobOptions& options);

}  // namespace cltare
