#include "core/layer/capture_notes.h"

#include "core/layer/capture.h"
#include "core/layer/queries.h"

namespace cltare::layer {
namespace {

using Calls = cl_icd_dispatch;

void note(const auto& work) {
  const int programs_errno = errno;
  const std::scoped_lock lock(capture_notes().mutex);
  without_throwing([&] { work(capture_notes()); });
  errno = programs_errno;
}

/// After a success, `Note` gets the notes, the call's result and its arguments.
template <auto Slot, class Note, class Result, class... Arguments>
void follow_as(Result (* /*signature*/)(Arguments...)) {
  layered.*Slot = [](Arguments... arguments) -> Result {
    Result result = (traced.*Slot)(arguments...);
    if (std::is_pointer_v<Result> == (result != Result{}))
      note([&](CaptureNotes& notes) { Note{}(notes, result, arguments...); });
    return result;
  };
}

template <auto Slot, class Note>
void follow(Note /*note*/) {
  if (traced.*Slot != nullptr) follow_as<Slot, Note>(traced.*Slot);
}

std::string text_at(const char* text) {
  return text != nullptr ? text : "";
}

void note_link(CaptureNotes& notes, cl_program made, const char* options,
               std::span<const cl_program> inputs) {
  NotedProgram all{{.form = ProgramText::Form::linked, .link_options = text_at(options)}};
  for (cl_program input : inputs) {
    const auto found = notes.programs.find(input);
    // What is linked from binaries is known only as one.
    if (found == notes.programs.end() || found->second.text.form > ProgramText::Form::linked) {
      notes.programs.erase(made);
      return;
    }
    const auto& [text, headers] = found->second;
    if (text.form == ProgramText::Form::source) all.text.other_parts.push_back({text.source, text.options});
    std::ranges::copy(text.other_parts, std::back_inserter(all.text.other_parts));
    std::ranges::copy(headers, std::back_inserter(all.headers));
  }
  notes.programs[made] = std::move(all);
}

void follow_programs() {
  follow<&Calls::clCreateProgramWithSource>([](CaptureNotes& notes, cl_program made, auto...) {
    notes.programs[made] = {{query_text(below.clGetProgramInfo, made, CL_PROGRAM_SOURCE)}};
  });
  follow<&Calls::clCreateProgramWithBinary>(
      [](CaptureNotes& notes, cl_program made, auto...) { notes.programs.erase(made); });
  follow<&Calls::clCreateProgramWithBuiltInKernels>(
      [](CaptureNotes& notes, cl_program made, auto...) { notes.programs.erase(made); });
  follow<&Calls::clCreateProgramWithIL>(
      [](CaptureNotes& notes, cl_program made, cl_context, const void* code, size_t length, auto...) {
        notes.programs[made] = {{{static_cast<const char*>(code), length}, "", ProgramText::Form::spirv}};
      });
  follow<&Calls::clBuildProgram>(
      [](CaptureNotes& notes, cl_int, cl_program program, cl_uint, auto, const char* options, auto...) {
        notes.programs.try_emplace(program, NotedProgram{{.form = ProgramText::Form::binary}})
            .first->second.text.options = text_at(options);
      });
  follow<&Calls::clCompileProgram>([](CaptureNotes& notes, cl_int, cl_program program, cl_uint, auto,
                                      const char* options, cl_uint count, const cl_program* headers,
                                      const char** names, auto...) {
    if (!notes.programs.contains(program)) return;
    notes.programs[program].text.options = text_at(options);
    for (cl_uint index = 0; index < count; ++index)
      notes.programs[program].headers.push_back({names[index], notes.programs[headers[index]].text.source});
  });
  follow<&Calls::clLinkProgram>([](CaptureNotes& notes, cl_program made, cl_context, cl_uint, auto,
                                   const char* options, cl_uint count, const cl_program* inputs,
                                   auto...) { note_link(notes, made, options, {inputs, count}); });
}

NotedArgument argument_of(const CaptureNotes& notes, size_t size, const void* value) {
  if (value == nullptr) return {{.kind = KernelArgument::Kind::local, .bytes = size}};
  // Only a handle that is alive tells an object from a number of its size.
  void* handle = nullptr;
  if (size == sizeof handle) std::memcpy(static_cast<void*>(&handle), value, size);
  if (notes.memories.contains(static_cast<cl_mem>(handle)))
    return {{.kind = KernelArgument::Kind::memory}, static_cast<cl_mem>(handle)};
  if (const auto sampler = notes.samplers.find(static_cast<cl_sampler>(handle));
      sampler != notes.samplers.end())
    return {sampler->second};
  return {{.value = {static_cast<const char*>(value), size}}};
}

void follow_arguments() {
  follow<&Calls::clSetKernelArg>(
      [](CaptureNotes& notes, cl_int, cl_kernel kernel, cl_uint index, size_t size, const void* value) {
        if (is_kernel_to_capture(kernel))
          notes.kernels[kernel].arguments[index] = argument_of(notes, size, value);
      });
  follow<&Calls::clCloneKernel>([](CaptureNotes& notes, cl_kernel made, cl_kernel original, auto...) {
    if (is_kernel_to_capture(original)) notes.kernels[made] = notes.kernels[original];
  });
  follow<&Calls::clCreateKernel>(
      [](CaptureNotes& notes, cl_kernel made, auto...) { notes.kernels.erase(made); });
  follow<&Calls::clCreateKernelsInProgram>(
      [](CaptureNotes& notes, cl_int, cl_program program, cl_uint room, cl_kernel* made, auto...) {
        const auto count = query<size_t>(below.clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS);
        for (size_t index = 0; made != nullptr && index < std::min<size_t>(count, room); ++index)
          notes.kernels.erase(made[index]);
      });
  follow<&Calls::clSetKernelExecInfo>(
      [](CaptureNotes& notes, cl_int, cl_kernel kernel, cl_uint what, auto...) {
        if (what == CL_KERNEL_EXEC_INFO_SVM_PTRS && is_kernel_to_capture(kernel))
          notes.kernels[kernel].follows_pointers = true;
      });
  const auto sampler = [](CaptureNotes& notes, cl_sampler made, auto...) {
    const auto ask = [&](cl_sampler_info what) { return query<cl_uint>(below.clGetSamplerInfo, made, what); };
    notes.samplers[made] = {.kind = KernelArgument::Kind::sampler,
                            .is_normalised = ask(CL_SAMPLER_NORMALIZED_COORDS) != CL_FALSE,
                            .addressing = ask(CL_SAMPLER_ADDRESSING_MODE),
                            .filter = ask(CL_SAMPLER_FILTER_MODE)};
  };
  follow<&Calls::clCreateSampler>(sampler);
  follow<&Calls::clCreateSamplerWithProperties>(sampler);
}

struct EventCallback {
  void(CL_CALLBACK* function)(cl_event, cl_int, void*);
  void* data;
};

void CL_CALLBACK run_callback(cl_event event, cl_int status, void* data) {
  const EventCallback callback = *static_cast<EventCallback*>(data);
  delete static_cast<EventCallback*>(data);
  const bool was_in_one = std::exchange(is_in_callback, true);
  callback.function(event, status, callback.data);
  is_in_callback = was_in_one;
}

void follow_events() {
  follow<&Calls::clCreateUserEvent>(
      [](CaptureNotes& notes, cl_event made, auto...) { notes.open_user_events.insert(made); });
  follow<&Calls::clSetUserEventStatus>(
      [](CaptureNotes& notes, cl_int, cl_event event, cl_int) { notes.open_user_events.erase(event); });
  layered.clSetEventCallback = [](cl_event event, cl_int status, decltype(EventCallback::function) function,
                                  void* data) {
    auto* callback = function != nullptr ? new (std::nothrow) EventCallback{function, data} : nullptr;
    if (callback == nullptr) return traced.clSetEventCallback(event, status, function, data);
    const cl_int result = traced.clSetEventCallback(event, status, run_callback, callback);
    if (result != CL_SUCCESS) delete callback;
    return result;
  };
}

}  // namespace

CaptureNotes& capture_notes() {
  static auto* const notes = new CaptureNotes;
  return *notes;
}

bool is_kernel_to_capture(cl_kernel kernel) {
  const pool::CaptureOrder& order = control().capture;
  decltype(order.kernel) name{};
  return order.launches_seen < order.launch &&
         below.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size() - 1, name.data(), nullptr) ==
             CL_SUCCESS &&
         std::strncmp(name.data(), order.kernel.data(), name.size()) == 0;
}

void note_allocation_for_capture(const pool::Allocation& allocation) {
  using Kind = pool::Allocation::Kind;
  auto* memory = allocation.kind <= Kind::filled_buffer ? pointer_to<_cl_mem>(allocation.handle) : nullptr;
  note([&](CaptureNotes& notes) {
    if (memory != nullptr) notes.memories.insert(memory);
    if (allocation.kind != Kind::virtual_memory) return;
    // Any that lay there have been freed.
    auto& all = notes.virtual_memory;
    all.erase(all.lower_bound(allocation.handle), all.lower_bound(allocation.handle + allocation.bytes));
    all[allocation.handle] = allocation.bytes;
  });
  const auto forget = [](cl_mem gone, void* /*data*/) {
    note([&](CaptureNotes& notes) { notes.memories.erase(gone); });
  };
  if (memory != nullptr) below.clSetMemObjectDestructorCallback(memory, forget, nullptr);
}

void note_pointer_for_capture(cl_kernel kernel, cl_uint index, const void* pointer) {
  note([&](CaptureNotes& notes) {
    if (!is_kernel_to_capture(kernel)) return;
    notes.kernels[kernel].arguments[index] =
        pointer == nullptr
            ? argument_of(notes, sizeof pointer, static_cast<const void*>(&pointer))
            : NotedArgument{{.kind = KernelArgument::Kind::memory}, nullptr, handle_of(pointer)};
  });
}

void hook_capture_notes() {
  follow_programs();
  follow_arguments();
  follow_events();
}

}  // namespace cltare::layer
