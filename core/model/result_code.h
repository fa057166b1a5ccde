#pragma once

#include <cstdint>
#include <string>

namespace cltare {

/// An OpenCL result code by name and number: "CL_OUT_OF_RESOURCES (-5)".
std::string describe_result(std::int32_t code);

}  // namespace cltare
