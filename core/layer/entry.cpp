// What a loader calls. The library exports nothing else.
#include <CL/cl_layer.h>
#include <dlfcn.h>

#include <cstdlib>

#include "core/layer/capture.h"
#include "core/layer/crash_note.h"
#include "core/layer/hook.h"
#include "core/layer/python_stacks.h"

#define CLTARE_EXPORT extern "C" __attribute__((visibility("default")))

namespace cltare::layer {
namespace {

constexpr cl_uint table_entries = sizeof(cl_icd_dispatch) / sizeof(void*);

/// ocl-icd cuts the list at its first colon in place, so the program's children would lose this layer.
void restore_layer_list() {
  const char* whole = std::getenv(pool::layers_variable);
  const char* seen = std::getenv("OPENCL_LAYERS");
  if (whole == nullptr || seen == nullptr) return;
  const std::string_view list(whole);
  if (list != seen && list.substr(0, list.find(':')) == seen) setenv("OPENCL_LAYERS", whole, 1);
}

/// The layer collects events after the program's last call, so a dlclose must leave the code below in place.
void keep_loaded(void* code) {
  Dl_info library{};
  if (dladdr(code, &library) != 0) dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void note_second_loader() {
  const Nanos now = host_time();
  if (Journal* journal = Journal::of_this_thread())
    journal->write({.type = pool::Type::untraced, .begin = now, .end = now});
}

cl_int initialise(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                  const cl_icd_dispatch** own) {
  if (target == nullptr || own_entries == nullptr || own == nullptr) return CL_INVALID_VALUE;
  *own_entries = std::min(entries, table_entries);
  restore_layer_list();
  // There is one table, so a second loader in the process gets its own functions back.
  static std::atomic<bool> is_in_use = false;
  const bool is_second = is_in_use.exchange(true);
  if (is_second || !attach_to_cltare()) {
    // If this layer is merely listed twice, the calls do pass through it.
    if (is_second && layered.clFinish != nullptr && target->clFinish != layered.clFinish)
      note_second_loader();
    auto* copy = new cl_icd_dispatch{};
    std::memcpy(copy, target, *own_entries * sizeof(void*));
    *own = copy;
    return CL_SUCCESS;
  }
  std::memcpy(&below, target, *own_entries * sizeof(void*));
  keep_loaded(reinterpret_cast<void*>(below.clGetEventInfo));
  if (control().wants_stacks) find_python();
  layered = below;
  hook_all_plainly();
  hook_objects();
  hook_programs();
  hook_events();
  hook_queues();
  hook_commands();
  hook_fetching();
  hook_capture();
  note_crashes();
  *own = &layered;
  return CL_SUCCESS;
}

}  // namespace
}  // namespace cltare::layer

CLTARE_EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                                    size_t* param_value_size_ret) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  constexpr std::string_view name("cltare", sizeof "cltare");
  if (param_name != CL_LAYER_API_VERSION && param_name != CL_LAYER_NAME) return CL_INVALID_VALUE;
  const std::string_view bytes =
      param_name == CL_LAYER_NAME ? name
                                  : std::string_view(reinterpret_cast<const char*>(&version), sizeof version);
  if (param_value != nullptr && param_value_size < bytes.size()) return CL_INVALID_VALUE;
  if (param_value != nullptr) bytes.copy(static_cast<char*>(param_value), bytes.size());
  if (param_value_size_ret != nullptr) *param_value_size_ret = bytes.size();
  return CL_SUCCESS;
}

CLTARE_EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                                 cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch) {
  return cltare::layer::initialise(num_entries, target_dispatch, num_entries_ret, layer_dispatch);
}

/// The newest loaders call this one instead.
CLTARE_EXPORT cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                                               cl_uint* num_entries_ret,
                                               const cl_icd_dispatch** layer_dispatch_ret,
                                               const cl_properties* /*properties*/) {
  return cltare::layer::initialise(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}
