#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/words.h"

namespace cltare {

enum class DeviceType : std::uint8_t { other, gpu, cpu, host };
constexpr auto words_of(DeviceType /*tag*/) {
  return word_list("other", "gpu", "cpu", "host");
}

/// From the bits of CL_DEVICE_TYPE, of which a simulator sets all.
constexpr DeviceType type_from(bool is_gpu, bool is_cpu) {
  if (is_gpu) return DeviceType::gpu;
  return is_cpu ? DeviceType::cpu : DeviceType::other;
}

// As on the PCI bus.
constexpr std::uint32_t nvidia_vendor = 0x10de;
constexpr std::uint32_t amd_vendor = 0x1002;
constexpr std::uint32_t intel_vendor = 0x8086;

/// With profiling on, Mesa's driver waits for each command before it submits the next, and holds the
/// command's event locked meanwhile.
constexpr std::string_view rusticl_platform = "rusticl";

struct DeviceInfo {
  std::string id;  ///< Unique on this machine, and the same from one listing to the next.
  std::string name;
  DeviceType type = DeviceType::other;
  std::string platform;
  std::string platform_version;
  std::string driver_version;  ///< For the host device, the family of kernels that OpenBLAS chose.
  std::string library;         ///< The driver's file. Empty for the host device.
  std::uint32_t twin = 0;      ///< How many earlier devices of its platform have the same name.
  std::uint32_t vendor_id = 0;
  std::uint32_t compute_units = 0;
  std::uint32_t clock_mhz = 0;
  std::uint32_t float_lanes = 0;   ///< Floats in one native vector.
  std::uint64_t memory_bytes = 0;  ///< For the host device, what was free when it was listed.
  std::uint64_t largest_buffer_bytes = 0;
  std::uint64_t local_memory_bytes = 0;
  std::vector<std::uint64_t> largest_group_sides;
  std::uint64_t largest_group = 0;
  std::uint64_t timer_resolution_ns = 0;
  bool has_f64 = false;
  bool shares_host_memory = false;
  bool may_drive_display = false;
  bool can_limit_cores = false;
  /// f32 multiply-adds a cycle in one compute unit. 0 where it is not known.
  std::uint32_t lanes_per_unit = 0;
  std::uint32_t compute_capability = 0;  ///< NVIDIA's, as 90 for 9.0. 0 for other devices.

  /// Whether it computes on the machine's own cores.
  [[nodiscard]] bool is_processor() const { return type == DeviceType::cpu || type == DeviceType::host; }
  /// A sub-device's id goes on from its parent's.
  [[nodiscard]] bool is_or_is_part_of(const DeviceInfo& other) const {
    return id == other.id || id.starts_with(other.id + "/sub-");
  }
  bool operator==(const DeviceInfo&) const = default;
};

struct DeviceList {
  std::vector<DeviceInfo> devices;
  std::vector<std::string> problems;  ///< Each says what is missing or broken, and what to do about it.
};

/// "pocl/pthread-haswell", from the platform's ICD suffix or name. Twins add their number.
std::string id_stem(std::string_view platform, std::string_view name);

/// The printable name, numbered if the platform has several devices of that name.
std::string label(const DeviceInfo& device);

/// "name (type, platform)".
std::string full_label(const DeviceInfo& device);

/// Null if there is none.
const DeviceInfo* first_of_type(const std::vector<DeviceInfo>& devices, DeviceType type);

}  // namespace cltare
