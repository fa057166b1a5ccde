#include "core/job/device_choice.h"

#include <algorithm>

#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {
namespace {

using Devices = std::vector<DeviceInfo>;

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

}  // namespace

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
