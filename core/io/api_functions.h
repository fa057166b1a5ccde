// Every function of OpenCL 3.0, and of the extensions that a loader dispatches on Linux, with its count of
// parameters. A ring names a function by its position here.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// clang-format off
#define CLTARE_API_FUNCTIONS(X) \
  X(clBuildProgram, 6) X(clCloneKernel, 2) X(clCompileProgram, 9) X(clCreateBuffer, 5) \
  X(clCreateBufferWithProperties, 6) X(clCreateCommandQueue, 4) X(clCreateCommandQueueWithProperties, 4) \
  X(clCreateContext, 6) X(clCreateContextFromType, 5) X(clCreateEventFromEGLSyncKHR, 4) \
  X(clCreateEventFromGLsyncKHR, 3) X(clCreateFromEGLImageKHR, 6) X(clCreateFromGLBuffer, 4) \
  X(clCreateFromGLRenderbuffer, 4) X(clCreateFromGLTexture, 6) X(clCreateFromGLTexture2D, 6) \
  X(clCreateFromGLTexture3D, 6) X(clCreateImage, 6) X(clCreateImage2D, 8) X(clCreateImage3D, 10) \
  X(clCreateImageWithProperties, 7) X(clCreateKernel, 3) X(clCreateKernelsInProgram, 4) \
  X(clCreatePipe, 6) X(clCreateProgramWithBinary, 7) X(clCreateProgramWithBuiltInKernels, 5) \
  X(clCreateProgramWithIL, 4) X(clCreateProgramWithSource, 5) X(clCreateSampler, 5) \
  X(clCreateSamplerWithProperties, 3) X(clCreateSubBuffer, 5) X(clCreateSubDevices, 5) \
  X(clCreateSubDevicesEXT, 5) X(clCreateUserEvent, 2) X(clEnqueueAcquireEGLObjectsKHR, 6) \
  X(clEnqueueAcquireGLObjects, 6) X(clEnqueueBarrier, 1) X(clEnqueueBarrierWithWaitList, 4) \
  X(clEnqueueCopyBuffer, 9) X(clEnqueueCopyBufferRect, 13) X(clEnqueueCopyBufferToImage, 9) \
  X(clEnqueueCopyImage, 9) X(clEnqueueCopyImageToBuffer, 9) X(clEnqueueFillBuffer, 9) \
  X(clEnqueueFillImage, 8) X(clEnqueueMapBuffer, 10) X(clEnqueueMapImage, 12) X(clEnqueueMarker, 2) \
  X(clEnqueueMarkerWithWaitList, 4) X(clEnqueueMigrateMemObjects, 7) X(clEnqueueNDRangeKernel, 9) \
  X(clEnqueueNativeKernel, 10) X(clEnqueueReadBuffer, 9) X(clEnqueueReadBufferRect, 14) \
  X(clEnqueueReadImage, 11) X(clEnqueueReleaseEGLObjectsKHR, 6) X(clEnqueueReleaseGLObjects, 6) \
  X(clEnqueueSVMFree, 8) X(clEnqueueSVMMap, 8) X(clEnqueueSVMMemFill, 8) X(clEnqueueSVMMemcpy, 8) \
  X(clEnqueueSVMMigrateMem, 8) X(clEnqueueSVMUnmap, 5) X(clEnqueueTask, 5) X(clEnqueueUnmapMemObject, 6) \
  X(clEnqueueWaitForEvents, 3) X(clEnqueueWriteBuffer, 9) X(clEnqueueWriteBufferRect, 14) \
  X(clEnqueueWriteImage, 11) X(clFinish, 1) X(clFlush, 1) X(clGetCommandQueueInfo, 5) \
  X(clGetContextInfo, 5) X(clGetDeviceAndHostTimer, 3) X(clGetDeviceIDs, 5) X(clGetDeviceInfo, 5) \
  X(clGetEventInfo, 5) X(clGetEventProfilingInfo, 5) X(clGetExtensionFunctionAddress, 1) \
  X(clGetExtensionFunctionAddressForPlatform, 2) X(clGetGLContextInfoKHR, 5) X(clGetGLObjectInfo, 3) \
  X(clGetGLTextureInfo, 5) X(clGetHostTimer, 2) X(clGetImageInfo, 5) X(clGetKernelArgInfo, 6) \
  X(clGetKernelInfo, 5) X(clGetKernelSubGroupInfo, 8) X(clGetKernelSubGroupInfoKHR, 8) \
  X(clGetKernelWorkGroupInfo, 6) X(clGetMemObjectInfo, 5) X(clGetPipeInfo, 5) X(clGetPlatformIDs, 3) \
  X(clGetPlatformInfo, 5) X(clGetProgramBuildInfo, 6) X(clGetProgramInfo, 5) X(clGetSamplerInfo, 5) \
  X(clGetSupportedImageFormats, 6) X(clLinkProgram, 9) X(clReleaseCommandQueue, 1) \
  X(clReleaseContext, 1) X(clReleaseDevice, 1) X(clReleaseDeviceEXT, 1) X(clReleaseEvent, 1) \
  X(clReleaseKernel, 1) X(clReleaseMemObject, 1) X(clReleaseProgram, 1) X(clReleaseSampler, 1) \
  X(clRetainCommandQueue, 1) X(clRetainContext, 1) X(clRetainDevice, 1) X(clRetainDeviceEXT, 1) \
  X(clRetainEvent, 1) X(clRetainKernel, 1) X(clRetainMemObject, 1) X(clRetainProgram, 1) \
  X(clRetainSampler, 1) X(clSVMAlloc, 4) X(clSVMFree, 2) X(clSetCommandQueueProperty, 4) \
  X(clSetContextDestructorCallback, 3) X(clSetDefaultDeviceCommandQueue, 3) X(clSetEventCallback, 4) \
  X(clSetKernelArg, 4) X(clSetKernelArgSVMPointer, 3) X(clSetKernelExecInfo, 4) \
  X(clSetMemObjectDestructorCallback, 3) X(clSetProgramReleaseCallback, 3) \
  X(clSetProgramSpecializationConstant, 4) X(clSetUserEventStatus, 2) X(clUnloadCompiler, 0) \
  X(clUnloadPlatformCompiler, 1) X(clWaitForEvents, 2)
// clang-format on

namespace cltare {

#define CLTARE_ENUMERATOR(name, count) name,
// NOLINTNEXTLINE(readability-identifier-naming): these are OpenCL's names.
enum class ApiFunction : std::uint8_t { CLTARE_API_FUNCTIONS(CLTARE_ENUMERATOR) };
#undef CLTARE_ENUMERATOR

#define CLTARE_NAME(name, count) #name,
constexpr auto api_function_names = std::to_array<std::string_view>({CLTARE_API_FUNCTIONS(CLTARE_NAME)});
#undef CLTARE_NAME

}  // namespace cltare
