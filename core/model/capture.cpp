#include "core/model/capture.h"

#include <algorithm>

#include "core/model/text.h"

namespace cltare {

bool CapturedLaunch::has_changed_memory() const {
  return std::ranges::any_of(memories, &CapturedMemory::was_changed);
}

double CapturedLaunch::bytes() const {
  double all = 0;
  for (const CapturedMemory& memory : memories) all += static_cast<double>(memory.bytes);
  return all;
}

bool CapturedLaunch::ran_on(const DeviceInfo& other) const {
  return device.is_or_is_part_of(other) && device.driver_version == other.driver_version;
}

bool CapturedLaunch::swap_keeps_local_size() const {
  const auto& [global, local] = grid;
  return local[0] == local[1] || (!uses_groups && local[0] > 0 && local[1] > 0 && global[1] % local[0] == 0 &&
                                  global[0] % local[1] == 0);
}

std::string format_sides(const Grid::Sides& sides) {
  std::vector<std::string> parts;
  for (const std::size_t side : sides) {
    if (side > 0) parts.push_back(std::to_string(side));
  }
  return join(parts, "×");
}

}  // namespace cltare
