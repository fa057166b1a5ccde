// The one table of what each OpenCL function is. Its first part has all of OpenCL 3.0, and the extensions
// that a loader dispatches on Linux. Its second has those that a program fetches from the driver by name. A
// row is the name, the count of parameters, and then the fields of a FunctionInfo.
#pragma once

#include <array>
#include <string_view>

#include "core/model/category.h"

// clang-format off
#define CLTARE_API_FUNCTIONS(X) \
  X(clGetCommandQueueInfo, 5, api, query, none) X(clGetContextInfo, 5, api, query, none) \
  X(clGetDeviceAndHostTimer, 3, api, query, none) X(clGetDeviceIDs, 5, startup, query, none) \
  X(clGetDeviceInfo, 5, api, query, none) X(clGetEventInfo, 5, api, query, none) \
  X(clGetEventProfilingInfo, 5, api, query, none) X(clGetExtensionFunctionAddress, 1, api, query, none) \
  X(clGetExtensionFunctionAddressForPlatform, 2, api, query, none) \
  X(clGetGLContextInfoKHR, 5, api, query, none) X(clGetGLObjectInfo, 3, api, query, none) \
  X(clGetGLTextureInfo, 5, api, query, none) X(clGetHostTimer, 2, api, query, none) \
  X(clGetImageInfo, 5, api, query, none) X(clGetKernelArgInfo, 6, api, query, none) \
  X(clGetKernelInfo, 5, api, query, none) X(clGetKernelSubGroupInfo, 8, api, query, none) \
  X(clGetKernelSubGroupInfoKHR, 8, api, query, none) X(clGetKernelWorkGroupInfo, 6, api, query, none) \
  X(clGetMemObjectInfo, 5, api, query, none) X(clGetPipeInfo, 5, api, query, none) \
  X(clGetPlatformIDs, 3, startup, query, none) X(clGetPlatformInfo, 5, api, query, none) \
  X(clGetProgramBuildInfo, 6, api, query, none) X(clGetProgramInfo, 5, api, query, none) \
  X(clGetSamplerInfo, 5, api, query, none) X(clGetSupportedImageFormats, 6, api, query, none) \
  X(clCreateKernelsInProgram, 4, compile, other, none) X(clCreateSubDevices, 5, startup, other, none) \
  X(clCreateSubDevicesEXT, 5, startup, other, none) X(clReleaseDevice, 1, api, other, none) \
  X(clReleaseDeviceEXT, 1, api, other, none) X(clRetainDevice, 1, api, other, none) \
  X(clRetainDeviceEXT, 1, api, other, none) X(clSetCommandQueueProperty, 4, api, other, none) \
  X(clSetContextDestructorCallback, 3, api, other, none) \
  X(clSetDefaultDeviceCommandQueue, 3, api, other, none) X(clSetEventCallback, 4, api, other, none) \
  X(clSetKernelArg, 4, launch, other, none) X(clSetKernelArgSVMPointer, 3, launch, other, none) \
  X(clSetKernelExecInfo, 4, launch, other, none) X(clSetMemObjectDestructorCallback, 3, api, other, none) \
  X(clSetProgramReleaseCallback, 3, api, other, none) \
  X(clSetProgramSpecializationConstant, 4, api, other, none) X(clUnloadCompiler, 0, api, other, none) \
  X(clUnloadPlatformCompiler, 1, api, other, none) X(clCloneKernel, 2, compile, make, kernel) \
  X(clCreateBuffer, 5, allocate, make, memory) X(clCreateBufferWithProperties, 6, allocate, make, memory) \
  X(clCreateCommandQueue, 4, startup, make, queue) \
  X(clCreateCommandQueueWithProperties, 4, startup, make, queue) \
  X(clCreateContext, 6, startup, make, context) X(clCreateContextFromType, 5, startup, make, context) \
  X(clCreateEventFromEGLSyncKHR, 4, api, make, event) X(clCreateEventFromGLsyncKHR, 3, api, make, event) \
  X(clCreateFromEGLImageKHR, 6, allocate, make, memory) X(clCreateFromGLBuffer, 4, allocate, make, memory) \
  X(clCreateFromGLRenderbuffer, 4, allocate, make, memory) \
  X(clCreateFromGLTexture, 6, allocate, make, memory) X(clCreateFromGLTexture2D, 6, allocate, make, memory) \
  X(clCreateFromGLTexture3D, 6, allocate, make, memory) X(clCreateImage, 6, allocate, make, memory) \
  X(clCreateImage2D, 8, allocate, make, memory) X(clCreateImage3D, 10, allocate, make, memory) \
  X(clCreateImageWithProperties, 7, allocate, make, memory) X(clCreateKernel, 3, compile, make, kernel) \
  X(clCreatePipe, 6, allocate, make, memory) X(clCreateProgramWithBinary, 7, compile, make, program) \
  X(clCreateProgramWithBuiltInKernels, 5, compile, make, program) \
  X(clCreateProgramWithIL, 4, compile, make, program) \
  X(clCreateProgramWithSource, 5, compile, make, program) X(clCreateSampler, 5, api, make, sampler) \
  X(clCreateSamplerWithProperties, 3, api, make, sampler) X(clCreateSubBuffer, 5, allocate, make, memory) \
  X(clCreateUserEvent, 2, api, make, event) X(clLinkProgram, 9, compile, make, program) \
  X(clSVMAlloc, 4, allocate, make, memory) X(clRetainCommandQueue, 1, api, retain, queue) \
  X(clRetainContext, 1, api, retain, context) X(clRetainEvent, 1, api, retain, event) \
  X(clRetainKernel, 1, api, retain, kernel) X(clRetainMemObject, 1, api, retain, memory) \
  X(clRetainProgram, 1, api, retain, program) X(clRetainSampler, 1, api, retain, sampler) \
  X(clReleaseCommandQueue, 1, startup, release, queue) X(clReleaseContext, 1, startup, release, context) \
  X(clReleaseEvent, 1, api, release, event) X(clReleaseKernel, 1, api, release, kernel) \
  X(clReleaseMemObject, 1, allocate, release, memory) X(clReleaseProgram, 1, api, release, program) \
  X(clReleaseSampler, 1, api, release, sampler) X(clSVMFree, 2, allocate, release, memory) \
  X(clBuildProgram, 6, compile, build, none) X(clCompileProgram, 9, compile, build, none) \
  X(clEnqueueAcquireEGLObjectsKHR, 6, launch, enqueue, none) \
  X(clEnqueueAcquireGLObjects, 6, launch, enqueue, none) X(clEnqueueBarrier, 1, launch, enqueue, none) \
  X(clEnqueueBarrierWithWaitList, 4, launch, enqueue, none) X(clEnqueueCopyBuffer, 9, launch, enqueue, none) \
  X(clEnqueueCopyBufferRect, 13, launch, enqueue, none) \
  X(clEnqueueCopyBufferToImage, 9, launch, enqueue, none) X(clEnqueueCopyImage, 9, launch, enqueue, none) \
  X(clEnqueueCopyImageToBuffer, 9, launch, enqueue, none) X(clEnqueueFillBuffer, 9, launch, enqueue, none) \
  X(clEnqueueFillImage, 8, launch, enqueue, none) X(clEnqueueMapBuffer, 10, launch, enqueue, none) \
  X(clEnqueueMapImage, 12, launch, enqueue, none) X(clEnqueueMarker, 2, launch, enqueue, none) \
  X(clEnqueueMarkerWithWaitList, 4, launch, enqueue, none) \
  X(clEnqueueMigrateMemObjects, 7, launch, enqueue, none) \
  X(clEnqueueNDRangeKernel, 9, launch, enqueue, none) X(clEnqueueNativeKernel, 10, launch, enqueue, none) \
  X(clEnqueueReadBuffer, 9, launch, enqueue, none) X(clEnqueueReadBufferRect, 14, launch, enqueue, none) \
  X(clEnqueueReadImage, 11, launch, enqueue, none) \
  X(clEnqueueReleaseEGLObjectsKHR, 6, launch, enqueue, none) \
  X(clEnqueueReleaseGLObjects, 6, launch, enqueue, none) X(clEnqueueSVMFree, 8, launch, enqueue, none) \
  X(clEnqueueSVMMap, 8, launch, enqueue, none) X(clEnqueueSVMMemFill, 8, launch, enqueue, none) \
  X(clEnqueueSVMMemcpy, 8, launch, enqueue, none) X(clEnqueueSVMMigrateMem, 8, launch, enqueue, none) \
  X(clEnqueueSVMUnmap, 5, launch, enqueue, none) X(clEnqueueTask, 5, launch, enqueue, none) \
  X(clEnqueueUnmapMemObject, 6, launch, enqueue, none) X(clEnqueueWaitForEvents, 3, launch, enqueue, none) \
  X(clEnqueueWriteBuffer, 9, launch, enqueue, none) X(clEnqueueWriteBufferRect, 14, launch, enqueue, none) \
  X(clEnqueueWriteImage, 11, launch, enqueue, none) X(clFlush, 1, launch, flush, none) \
  X(clFinish, 1, api, finish, none) X(clWaitForEvents, 2, api, wait, none) \
  X(clSetUserEventStatus, 2, api, signal, none)

#define CLTARE_FETCHED_FUNCTIONS(X) \
  X(clCreateCommandQueueWithPropertiesKHR, 4, startup, make, queue) \
  X(clCreateProgramWithILKHR, 4, compile, make, program) \
  X(clCreateBufferWithPropertiesINTEL, 6, allocate, make, memory) \
  X(clHostMemAllocINTEL, 5, allocate, make, memory) X(clDeviceMemAllocINTEL, 6, allocate, make, memory) \
  X(clSharedMemAllocINTEL, 6, allocate, make, memory) X(clMemFreeINTEL, 2, allocate, release, memory) \
  X(clMemBlockingFreeINTEL, 2, allocate, release, memory) X(clGetMemAllocInfoINTEL, 6, api, query, none) \
  X(clSetKernelArgMemPointerINTEL, 3, launch, other, none) X(clEnqueueMemcpyINTEL, 8, launch, enqueue, none) \
  X(clEnqueueMemFillINTEL, 8, launch, enqueue, none) X(clEnqueueMemsetINTEL, 7, launch, enqueue, none) \
  X(clEnqueueMigrateMemINTEL, 7, launch, enqueue, none) X(clEnqueueMemAdviseINTEL, 7, launch, enqueue, none) \
  X(clEnqueueAcquireVA_APIMediaSurfacesINTEL, 6, launch, enqueue, none) \
  X(clEnqueueReleaseVA_APIMediaSurfacesINTEL, 6, launch, enqueue, none) \
  X(clEnqueueAcquireExternalMemObjectsKHR, 6, launch, enqueue, none) \
  X(clEnqueueReleaseExternalMemObjectsKHR, 6, launch, enqueue, none) \
  X(clCreateCommandBufferKHR, 4, launch, other, none) X(clCommandNDRangeKernelKHR, 12, launch, other, none) \
  X(clFinalizeCommandBufferKHR, 1, launch, other, none) X(clEnqueueCommandBufferKHR, 6, launch, enqueue, none)
// clang-format on

namespace cltare {

/// The pool holds these numbers. Files hold the names instead, so the table's order is free.
#define CLTARE_ENUMERATOR(name, ...) name,
#define CLTARE_ALL_FUNCTIONS(X) CLTARE_API_FUNCTIONS(X) CLTARE_FETCHED_FUNCTIONS(X)
// NOLINTNEXTLINE(readability-identifier-naming): these are OpenCL's names.
enum class ApiFunction : std::uint8_t { CLTARE_ALL_FUNCTIONS(CLTARE_ENUMERATOR) unlisted };
#undef CLTARE_ENUMERATOR

enum class FunctionRole : std::uint8_t {
  other,
  query,
  make,  ///< Exactly one object, so not clCreateKernelsInProgram.
  retain,
  release,
  build,
  enqueue,
  flush,
  finish,  ///< Waits for a whole queue.
  wait,    ///< Waits for a list of events.
  signal,  ///< Sets a user event's status.
};

enum class ObjectKind : std::uint8_t { memory, event, kernel, program, queue, context, sampler, none };
constexpr auto words_of(ObjectKind /*tag*/) {
  return word_list("buffer", "event", "kernel", "program", "queue", "context", "sampler");
}

struct FunctionInfo {
  std::string_view name = "unknown";
  ApiFunction id = ApiFunction::unlisted;
  Category category = Category::api;  ///< Of a call that neither waits nor has a command to go by.
  FunctionRole role = FunctionRole::other;
  ObjectKind object = ObjectKind::none;  ///< What it makes, retains or releases.

  [[nodiscard]] bool migrates() const {
    return id == ApiFunction::clEnqueueMigrateMemObjects || id == ApiFunction::clEnqueueSVMMigrateMem ||
           id == ApiFunction::clEnqueueMigrateMemINTEL;
  }
  [[nodiscard]] bool builds() const {
    return role == FunctionRole::build || id == ApiFunction::clLinkProgram;
  }
  [[nodiscard]] bool launches() const {
    return id == ApiFunction::clEnqueueNDRangeKernel || id == ApiFunction::clEnqueueTask;
  }
  /// Until a device has done some work.
  [[nodiscard]] bool may_wait() const {
    return role == FunctionRole::finish || role == FunctionRole::wait ||
           (role == FunctionRole::enqueue && !launches());
  }
  [[nodiscard]] bool flushes() const {
    return role == FunctionRole::flush || id == ApiFunction::clReleaseCommandQueue;
  }
};

// The engine records these two waits as calls, though they are not OpenCL's.
constexpr const char* loading_openblas = "load OpenBLAS";
constexpr const char* waiting_for_drivers = "wait for drivers to load";

constexpr bool is_query(ApiFunction function) {
#define CLTARE_IS_QUERY(name, count, category, role, object) FunctionRole::role == FunctionRole::query,
  return std::array{CLTARE_ALL_FUNCTIONS(CLTARE_IS_QUERY) false}[static_cast<std::size_t>(function)];
#undef CLTARE_IS_QUERY
}

/// Whether each of its calls gets a call stack: it enqueues, waits, builds, or makes something that is
/// costly.
constexpr bool has_call_site(ApiFunction function) {
  using enum FunctionRole;
  constexpr auto has = [](Category category, FunctionRole role) {
    return role == enqueue || role == finish || role == wait || role == build ||
           (role == make && category != Category::api);
  };
#define CLTARE_HAS_SITE(name, count, category, role, object) has(Category::category, role),
  constexpr std::array table{CLTARE_ALL_FUNCTIONS(CLTARE_HAS_SITE) false};
#undef CLTARE_HAS_SITE
  return table[static_cast<std::size_t>(function)];
}

// Both give a default row for a function that the table lacks.
const FunctionInfo& function_info(ApiFunction id);
const FunctionInfo& function_info(std::string_view name);

/// "clReleaseEvent" for events.
std::string_view release_function(ObjectKind kind);

}  // namespace cltare
