#pragma once

#include <optional>
#include <vector>

#include "core/model/error.h"
#include "core/model/subject.h"

namespace cltare {

/// Throws Failure if a device lacks the plan's cores, precision or local size, or if it or the host lacks the
/// memory. `devices` is the whole listing, in which the host device tells how much memory is free.
void check_plan(const Plan& plan, const std::vector<DeviceInfo>& devices);

/// What that would throw, or for a probe what its core limit would.
std::optional<Error> refusal_of(const EngineTask& task, const std::vector<DeviceInfo>& devices);

}  // namespace cltare
