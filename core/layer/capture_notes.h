// What a capture must remember as the program goes, since OpenCL can't be asked for it later.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "core/layer/hook.h"
#include "core/model/capture.h"

namespace cltare::layer {

/// Its text continues "The launch can't be captured:".
struct Refusal {
  std::string reason;
};

struct NotedProgram {
  ProgramText text;
  std::vector<IncludedFile> headers;
};

struct NotedArgument {
  KernelArgument argument;
  cl_mem memory = nullptr;
  std::optional<std::uintptr_t> pointer;  ///< Into shared memory.
};

struct NotedKernel {
  std::map<cl_uint, NotedArgument> arguments;
  bool follows_pointers = false;
};

struct CaptureNotes {
  std::recursive_mutex mutex;  ///< A driver can call back on the thread that holds it.
  std::map<cl_program, NotedProgram> programs;
  std::map<cl_kernel, NotedKernel> kernels;  ///< Only those of the wanted name.
  std::set<cl_mem> memories;
  std::map<cl_sampler, KernelArgument> samplers;
  std::map<std::uintptr_t, std::uint64_t> virtual_memory;  ///< Each allocation's bytes, by its address.
  std::set<cl_event> open_user_events;
};

/// Never destroyed, since threads go on calling while the process exits.
CaptureNotes& capture_notes();

/// The tracing hooks, which those of a capture pass each call on to.
inline cl_icd_dispatch traced{};
inline constinit thread_local bool is_in_callback = false;

void hook_capture_notes();
bool is_kernel_to_capture(cl_kernel kernel);

}  // namespace cltare::layer
