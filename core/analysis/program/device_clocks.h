#pragma once

#include "core/analysis/device_log.h"
#include "core/analysis/program/program_calls.h"

namespace cltare {

/// Checks a traced program's stamps and maps the good ones to the host's clock, queue by queue, since
/// contexts need not share a clock. Gives each device's log with its timer and those commands, and tells
/// `calls` where they are.
std::vector<DeviceLog> place_commands(const Trace& trace, ProgramCalls& calls);

}  // namespace cltare
