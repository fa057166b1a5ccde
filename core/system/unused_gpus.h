// Finds the GPUs on the PCI bus that no OpenCL driver exposes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/model/device.h"

namespace cltare {

/// A sentence for each maker whose GPUs are not all among `listed`, with the package or the permission
/// that they need. `root` is where sys, dev and usr are.
std::vector<std::string> describe_unused_gpus(const std::vector<DeviceInfo>& listed,
                                              const std::filesystem::path& root = "/");

}  // namespace cltare
