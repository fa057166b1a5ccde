#include "core/model/device.h"

#include <algorithm>

#include "core/model/text.h"

namespace cltare {
namespace {

/// Lower-case letters and digits, with a hyphen for each run of anything else.
std::string slug(std::string_view text) {
  std::string result;
  for (const char letter : lower_case(text)) {
    if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) {
      result += letter;
    } else if (!result.empty() && result.back() != '-') {
      result += '-';
    }
  }
  if (result.ends_with('-')) result.pop_back();
  return result.empty() ? "unnamed" : result;
}

}  // namespace

std::string id_stem(std::string_view platform, std::string_view name) {
  return slug(platform) + "/" + slug(name);
}

std::string label(const DeviceInfo& device) {
  return printable(device.name) + (device.twin > 0 ? " #" + std::to_string(device.twin + 1) : "");
}

std::string full_label(const DeviceInfo& device) {
  return label(device) + " (" + std::string(word(device.type)) + ", " + printable(device.platform) + ")";
}

const DeviceInfo* first_of_type(const std::vector<DeviceInfo>& devices, DeviceType type) {
  const auto found = std::ranges::find(devices, type, &DeviceInfo::type);
  return found == devices.end() ? nullptr : &*found;
}

}  // namespace cltare
