// The text of the .cl files in this folder.
#pragma once

#include <string_view>

namespace cltare::kernels {

extern const std::string_view prelude;
extern const std::string_view gemm_naive;
extern const std::string_view gemm_tiled;
extern const std::string_view gemm_gpu;
extern const std::string_view gemm_cpu;

}  // namespace cltare::kernels
