#include "core/engine/opencl_listing.h"

#include <dlfcn.h>
#include <fmt/format.h>

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#include <CL/opencl.hpp>
#include <algorithm>
#include <map>

#include "core/engine/library_file.h"
#include "core/model/error.h"
#include "core/model/result_code.h"
#include "core/model/text.h"

namespace cltare {
namespace {

void check(cl_int result, std::string_view call) {
  if (result == CL_SUCCESS) return;
  throw Failure(ErrorCode::driver_error, fmt::format("{} returned {}", call, describe_result(result)));
}

template <class Value, class Object>
Value query(const Object& object, cl_uint what) {
  Value value{};
  check(object.getInfo(what, &value),
        std::is_same_v<Object, cl::Device> ? "clGetDeviceInfo" : "clGetPlatformInfo");
  return value;
}

template <class Object>
std::string query_text(const Object& object, cl_uint what) {
  return std::string(trimmed(query<std::string>(object, what)));
}

/// For what a driver may lack.
template <class Value, class Object>
Value query_or(const Object& object, cl_uint what, const Value& fallback) {
  Value value{};
  return object.getInfo(what, &value) == CL_SUCCESS ? value : fallback;
}

std::uint32_t compute_capability(const cl::Device& device) {
  return 10 * query_or<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 0) +
         query_or<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, 0);
}

/// Only for the architectures whose width is certain from what the driver tells.
std::uint32_t lanes_per_unit(const cl::Device& device, std::string_view name) {
  if (name.starts_with("gfx94") || name.starts_with("gfx95")) return 128;  // AMD's MI300 and MI350.
  if (name.starts_with("gfx8") || name.starts_with("gfx9")) return 64;     // Its GCN and earlier CDNA.
  const std::uint32_t capability = compute_capability(device);
  switch (capability / 10) {
    case 3: return 192;
    case 6:
    case 8: return capability % 10 == 0 ? 64 : 128;
    case 7: return 64;
    case 5:
    case 9:
    case 10:
    case 12: return 128;
    default: return 0;
  }
}

bool can_partition_by_counts(const cl::Device& device) {
  const auto ways =
      query_or<std::vector<cl_device_partition_property>>(device, CL_DEVICE_PARTITION_PROPERTIES, {});
  return std::ranges::find(ways, CL_DEVICE_PARTITION_BY_COUNTS) != ways.end() &&
         query_or<cl_uint>(device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES, 0) > 1;
}

DeviceInfo describe(const cl::Platform& platform, const cl::Device& device, const std::string& library) {
  const std::string name = query_text(device, CL_DEVICE_NAME);
  const std::string platform_name = query_text(platform, CL_PLATFORM_NAME);
  const auto bits = query<cl_device_type>(device, CL_DEVICE_TYPE);
  const DeviceType type = type_from((bits & CL_DEVICE_TYPE_GPU) != 0, (bits & CL_DEVICE_TYPE_CPU) != 0);
  const auto sides = query<std::vector<std::size_t>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  return {
      .id = id_stem(query_or(platform, CL_PLATFORM_ICD_SUFFIX_KHR, platform_name), name),
      .name = name,
      .type = type,
      .platform = platform_name,
      .platform_version = query_text(platform, CL_PLATFORM_VERSION),
      .driver_version = query_text(device, CL_DRIVER_VERSION),
      .library = library,
      .vendor_id = query<cl_uint>(device, CL_DEVICE_VENDOR_ID),
      .compute_units = query<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
      .clock_mhz = query_or<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY, 0),
      .float_lanes = query_or<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, 1),
      .memory_bytes = query<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
      .largest_buffer_bytes = query<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .local_memory_bytes = query<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE),
      .largest_group_sides = {sides.begin(), sides.end()},
      .largest_group = query<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
      .timer_resolution_ns = query_or<std::size_t>(device, CL_DEVICE_PROFILING_TIMER_RESOLUTION, 0),
      .has_f64 = query_or<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG, 0) != 0,
      .shares_host_memory = type == DeviceType::cpu ||
                            query_or<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY, CL_FALSE) != CL_FALSE,
      // Only NVIDIA says whether a watchdog runs, so every other GPU is taken to have one.
      .may_drive_display = type == DeviceType::gpu &&
                           query_or<cl_bool>(device, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, CL_TRUE) != CL_FALSE,
      .can_limit_cores = type == DeviceType::cpu && can_partition_by_counts(device),
      .lanes_per_unit = type == DeviceType::gpu ? lanes_per_unit(device, name) : 0,
      .compute_capability = compute_capability(device),
  };
}

/// By platform, its version, and the device's name. Skipped devices count too, since the engine finds a
/// device by its place among all.
using Twins = std::map<std::array<std::string, 3>, std::uint32_t>;

void add_devices(const cl::Platform& platform, const std::string& library, Twins& twins, DeviceList& list) {
  const std::string name = in_quotes(query_text(platform, CL_PLATFORM_NAME));
  std::vector<cl::Device> devices;
  const cl_int result = platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
  if (result != CL_DEVICE_NOT_FOUND) check(result, "clGetDeviceIDs");
  if (devices.empty())
    list.problems.push_back(fmt::format("The platform {} has no devices, so it was skipped.", name));
  for (const cl::Device& device : devices) {
    try {
      const std::uint32_t twin =
          twins[{name, query_text(platform, CL_PLATFORM_VERSION), query_text(device, CL_DEVICE_NAME)}]++;
      DeviceInfo info = describe(platform, device, library);
      info.twin = twin;
      if (query<cl_bool>(device, CL_DEVICE_AVAILABLE) == CL_FALSE) {
        throw Failure(ErrorCode::driver_error, "its driver says that " + label(info) + " is not available");
      }
      list.devices.push_back(std::move(info));
    } catch (const Failure& failure) {
      list.problems.push_back(
          fmt::format("A device of the platform {} was skipped: {}.", name, failure.what()));
    }
  }
}

/// The loader skips a driver in silence, so this finds out why.
std::string reason_for_no_platform(const std::string& library) {
  if (dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL) != nullptr)
    return "it offers no platform on this machine";
  return fmt::format("it doesn't load ({}). Install it again, or remove its .icd file", printable(dlerror()));
}

}  // namespace

DeviceList list_opencl_devices(const std::string& library) {
  DeviceList list;
  const auto skip = [&](std::string_view reason) {
    list.problems.push_back(fmt::format("The driver {} was skipped: {}.", in_quotes(library), reason));
  };
  std::vector<cl::Platform> platforms;
  const cl_int result = cl::Platform::get(&platforms);
  if (result != CL_SUCCESS && result != CL_PLATFORM_NOT_FOUND_KHR) {
    skip("clGetPlatformIDs returned " + describe_result(result));
  } else if (platforms.empty()) {
    skip(reason_for_no_platform(library));
  }
  Twins twins;
  for (const cl::Platform& platform : platforms) {
    try {
      add_devices(platform, file_of_library(library), twins, list);
    } catch (const Failure& failure) {
      skip(failure.what());
    }
  }
  return list;
}

}  // namespace cltare
