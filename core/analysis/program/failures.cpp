#include "core/analysis/program/failures.h"

namespace cltare {

bool is_harmless_query(const Trace& trace, const Call& call) {
  constexpr std::int32_t device_not_found = -1;
  constexpr std::int32_t no_argument_info = -19;
  constexpr std::int32_t invalid_value = -30;
  constexpr std::int32_t invalid_device_type = -31;
  constexpr std::int32_t invalid_platform = -32;
  constexpr std::int32_t invalid_operation = -59;
  const std::string_view name = trace.name(call.name);
  const std::int32_t code = call.result;
  if (name == "clGetPlatformIDs") return code != invalid_value;
  if (name == "clGetDeviceIDs" || name == "clCreateContextFromType") {
    return code == device_not_found || code == invalid_device_type || code == invalid_platform;
  }
  // Asking for something that this driver doesn't have.
  return name.starts_with("clGet") && (code == invalid_value || code == invalid_operation ||
                                       code == no_argument_info || code == invalid_platform);
}

const Call* first_failure(const Trace& trace, const ProgramAnalysis& program) {
  const Call* probe = nullptr;
  for (const Call& call : program.calls.all()) {
    if (call.result == 0) continue;
    if (!is_harmless_query(trace, call)) return &call;
    if (probe == nullptr) probe = &call;
  }
  return probe;
}

}  // namespace cltare
