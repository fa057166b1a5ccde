#pragma once

#include "tests/support/job_maker.h"

namespace cltare {

inline const DeviceInfo gpu = fake_device(DeviceType::gpu, "G");
inline const DeviceInfo cpu = fake_device(DeviceType::cpu, "C");

}  // namespace cltare
