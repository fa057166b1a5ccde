#pragma once

#include <string>

#include "core/model/plan.h"

namespace cltare {

/// The name under which a tuning result is stored, for the jobs that do best with the same tiling. It is
/// "small", "medium" or "large" for the device, or a thin share's default tile, as in "thin 16×256". On a
/// GPU, "unaligned " goes before it if the rows can't be read as vectors, and "tensor " for the tensor cores.
std::string size_class(const Plan& plan, const Share& share);

}  // namespace cltare
