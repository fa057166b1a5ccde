#include "core/model/device.h"

#include <algorithm>

#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {
namespace {

using Devices = std::vector<DeviceInfo>;

const DeviceInfo* first_of_type(const Devices& devices, DeviceType type) {
  const auto found = std::ranges::find(devices, type, &DeviceInfo::type);
  return found == devices.end() ? nullptr : &*found;
}

template <class Test>
std::string listing(const Devices& devices, Test included) {
  std::string lines;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    if (!included(devices[index])) continue;
    lines += "\n  " + std::to_string(index) + "  " + devices[index].id + "  " + full_label(devices[index]);
  }
  return lines;
}

[[noreturn]] void reject_unknown(const Devices& devices, std::string_view selector) {
  throw Failure(ErrorCode::bad_argument,
                "No device fits " + in_quotes(selector) +
                    ". Give the index, id, type or part of the name of one of these:" +
                    listing(devices, [](const DeviceInfo&) { return true; }));
}

const DeviceInfo& select_by_name(const Devices& devices, std::string_view selector, std::string_view part) {
  const auto fits = [&](const DeviceInfo& device) {
    return !part.empty() && lower_case(device.name).find(part) != std::string::npos;
  };
  const auto found = std::ranges::find_if(devices, fits);
  if (found == devices.end()) reject_unknown(devices, selector);
  if (std::ranges::count_if(devices, fits) > 1) {
    throw Failure(ErrorCode::bad_argument, "Several devices fit " + in_quotes(selector) +
                                               ". Give the index or id of one:" + listing(devices, fits));
  }
  return *found;
}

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

const DeviceInfo& select_device(const Devices& devices, std::string_view selector) {
  const std::string wanted = lower_case(trimmed(selector));
  constexpr std::string_view name_prefix = "name:";
  if (wanted.starts_with(name_prefix)) {
    return select_by_name(devices, selector, std::string_view(wanted).substr(name_prefix.size()));
  }
  for (std::size_t index = 0; index < devices.size(); ++index) {
    if (wanted == devices[index].id || wanted == std::to_string(index)) return devices[index];
  }
  if (const auto type = from_word<DeviceType>(wanted); type && type != DeviceType::other) {
    if (const DeviceInfo* device = first_of_type(devices, *type)) return *device;
    reject_unknown(devices, selector);
  }
  if (wanted.find_first_not_of("0123456789") == std::string::npos) reject_unknown(devices, selector);
  return select_by_name(devices, selector, wanted);
}

Devices default_devices(const Devices& devices) {
  Devices chosen;
  for (const DeviceType type : {DeviceType::gpu, DeviceType::cpu, DeviceType::host}) {
    const DeviceInfo* device = first_of_type(devices, type);
    if (device != nullptr && chosen.size() < 2) chosen.push_back(*device);
  }
  return chosen;
}

}  // namespace cltare
