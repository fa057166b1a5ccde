#pragma once

#include "core/engine/cl_context.h"

namespace cltare {

/// Builds the file as it is, so the driver's log has the user's own line numbers, and takes its kernel
/// `gemm` or its only one. Throws Failure (build_failed) if there is no kernel that fits.
LoadedKernel& build_users_kernel(const Caller& caller, Context& context, const KernelFile& file);

/// An included file may have changed though this one has not. Only between runs, since launches and records
/// point to the kernel.
void forget_if_it_includes(Context& context, const KernelFile& file);

}  // namespace cltare
