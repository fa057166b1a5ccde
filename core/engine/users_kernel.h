#pragma once

#include "core/engine/cl_context.h"

namespace cltare {

/// Builds the file as it is, so the driver's log has the user's own line numbers, and takes its kernel
/// `gemm` or its only one. Throws Failure (build_failed) if there is no kernel that fits.
LoadedKernel& build_users_kernel(const Caller& caller, Context& context, const KernelFile& file);

}  // namespace cltare
