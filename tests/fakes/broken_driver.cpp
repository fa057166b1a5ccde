// An OpenCL driver that does what BROKEN_DRIVER says when it is listed: "crash" or "hang". Otherwise it
// offers a platform with no devices, and takes its time over that if it is "slow".
#include <CL/cl_icd.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

cl_int platform_info(cl_platform_id /*platform*/, cl_platform_info what, size_t room, void* value,
                     size_t* size) {
  const char* text = what == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                     : what == CL_PLATFORM_VERSION  ? "OpenCL 1.2"
                                                    : "Hollow";
  if (size != nullptr) *size = std::strlen(text) + 1;
  if (value != nullptr) std::strncpy(static_cast<char*>(value), text, room);
  return CL_SUCCESS;
}

cl_int device_ids(cl_platform_id /*platform*/, cl_device_type /*type*/, cl_uint /*room*/,
                  cl_device_id* /*ids*/, cl_uint* count) {
  if (count != nullptr) *count = 0;
  return CL_DEVICE_NOT_FOUND;
}

cl_int platform_ids(cl_uint /*room*/, cl_platform_id* ids, cl_uint* count) {
  const char* chosen = std::getenv("BROKEN_DRIVER");
  const std::string_view behaviour = chosen != nullptr ? chosen : "";
  if (behaviour == "crash") std::raise(SIGSEGV);
  if (behaviour == "hang") sleep(600);
  if (behaviour == "slow") usleep(400'000);
  static cl_icd_dispatch table{.clGetPlatformInfo = platform_info, .clGetDeviceIDs = device_ids};
  static cl_icd_dispatch* platform = &table;
  if (ids != nullptr) *ids = reinterpret_cast<cl_platform_id>(&platform);
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

void* function_named(std::string_view name) {
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(platform_ids);
  return name == "clGetPlatformInfo" ? reinterpret_cast<void*>(platform_info) : nullptr;
}

}  // namespace

extern "C" void* clGetExtensionFunctionAddress(const char* func_name) {
  return function_named(func_name);
}
