// OpenCL's result codes, spelled out so that reading a file needs no OpenCL headers. In capitals and after
// "CL_", each name is OpenCL's own.
#pragma once

#include <cstdint>
#include <string>

// clang-format off
#define CLTARE_RESULT_CODES(X) \
  X(success, 0) X(device_not_found, -1) X(device_not_available, -2) X(compiler_not_available, -3) \
  X(mem_object_allocation_failure, -4) X(out_of_resources, -5) X(out_of_host_memory, -6) \
  X(profiling_info_not_available, -7) X(mem_copy_overlap, -8) X(image_format_mismatch, -9) \
  X(image_format_not_supported, -10) X(build_program_failure, -11) X(map_failure, -12) \
  X(misaligned_sub_buffer_offset, -13) X(exec_status_error_for_events_in_wait_list, -14) \
  X(compile_program_failure, -15) X(linker_not_available, -16) X(link_program_failure, -17) \
  X(device_partition_failed, -18) X(kernel_arg_info_not_available, -19) X(invalid_value, -30) \
  X(invalid_device_type, -31) X(invalid_platform, -32) X(invalid_device, -33) X(invalid_context, -34) \
  X(invalid_queue_properties, -35) X(invalid_command_queue, -36) X(invalid_host_ptr, -37) \
  X(invalid_mem_object, -38) X(invalid_image_format_descriptor, -39) X(invalid_image_size, -40) \
  X(invalid_sampler, -41) X(invalid_binary, -42) X(invalid_build_options, -43) X(invalid_program, -44) \
  X(invalid_program_executable, -45) X(invalid_kernel_name, -46) X(invalid_kernel_definition, -47) \
  X(invalid_kernel, -48) X(invalid_arg_index, -49) X(invalid_arg_value, -50) X(invalid_arg_size, -51) \
  X(invalid_kernel_args, -52) X(invalid_work_dimension, -53) X(invalid_work_group_size, -54) \
  X(invalid_work_item_size, -55) X(invalid_global_offset, -56) X(invalid_event_wait_list, -57) \
  X(invalid_event, -58) X(invalid_operation, -59) X(invalid_gl_object, -60) X(invalid_buffer_size, -61) \
  X(invalid_mip_level, -62) X(invalid_global_work_size, -63) X(invalid_property, -64) \
  X(invalid_image_descriptor, -65) X(invalid_compiler_options, -66) X(invalid_linker_options, -67) \
  X(invalid_device_partition_count, -68) X(invalid_pipe_size, -69) X(invalid_device_queue, -70) \
  X(invalid_spec_id, -71) X(max_size_restriction_exceeded, -72) X(platform_not_found_khr, -1001)
// clang-format on

namespace cltare {

#define CLTARE_ENUMERATOR(name, code) name = (code),
// NOLINTNEXTLINE(performance-enum-size): a driver can return any number.
enum class ResultCode : std::int32_t { CLTARE_RESULT_CODES(CLTARE_ENUMERATOR) };
#undef CLTARE_ENUMERATOR

/// A result by name and number: "CL_OUT_OF_RESOURCES (-5)".
std::string describe_result(std::int32_t code);

}  // namespace cltare
