#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/analysis/device_log.h"

namespace cltare {

struct CallTotal {
  std::string name;
  std::int64_t count = 0;
  Nanos time = 0;
  std::int64_t failed = 0;
};

struct KernelTotal {
  std::string name;
  DeviceIndex device = no_device;
  std::int64_t count = 0;
  std::optional<Nanos> time;  ///< None without a usable timer.
};

// Over all records, measured steps or not, with the longest first.

std::vector<CallTotal> total_calls(const Trace& trace, const std::vector<DeviceLog>& logs);
std::vector<KernelTotal> total_kernels(const Trace& trace, const std::vector<DeviceLog>& logs);

}  // namespace cltare
