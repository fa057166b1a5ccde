// What OpenCL C's built-in functions do, going by their names.
#pragma once

#include "core/model/kernel_counts.h"

namespace cltare {

/// Of vload4, vstorea_half3_rte and their like.
struct VectorAccess {
  bool is_store = false;
  bool is_half = false;
  int lanes = 1;
  int pitch = 1;  ///< The elements from one index to the next.
};
std::optional<VectorAccess> vector_access_of(std::string_view function);

bool is_atomic(std::string_view function);
/// For each lane of its first argument, if that is floating point.
int flops_of(std::string_view function);
std::optional<CostlyOperation::Kind> cost_of(std::string_view name);

/// Of a vector's single component, such as "y" or "s7". 0 for anything else.
std::size_t lane_of(std::string_view component);

}  // namespace cltare
