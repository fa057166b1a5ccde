#pragma once

#include "core/model/device.h"
#include "core/workload/devices.h"

namespace cltare {

/// Call it while the process has one thread, because it sets environment variables.
void configure_openblas();

// The first of these to be called loads OpenBLAS. They throw Failure if it is missing.

void load_openblas();
DeviceInfo describe_host_device();
void limit_openblas(std::uint32_t threads);
void openblas_multiply(const Shape& shape, Precision precision, const Operands& operands);

}  // namespace cltare
