#pragma once

#include <CL/cl_icd.h>

/// Makes the driver compile NVIDIA's f64 `mma` instructions, as OpenCL C that follows the PTX manual's
/// layouts.
void emulate_tensor_cores(cl_icd_dispatch& layered);
