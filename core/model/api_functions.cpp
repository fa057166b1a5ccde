#include "core/model/api_functions.h"

#include <algorithm>

namespace cltare {
namespace {

#define CLTARE_ROW(name, count, category, role, object) \
  {#name, ApiFunction::name, Category::category, FunctionRole::role, ObjectKind::object},

constexpr auto function_table = std::to_array<FunctionInfo>({
    CLTARE_ALL_FUNCTIONS(CLTARE_ROW){},
    {loading_openblas, ApiFunction::unlisted, Category::startup},
    {waiting_for_drivers, ApiFunction::unlisted, Category::startup},
});

}  // namespace

const FunctionInfo& function_info(ApiFunction id) {
  return function_table[static_cast<std::size_t>(std::min(id, ApiFunction::unlisted))];
}

const FunctionInfo& function_info(std::string_view name) {
  const auto* const row = std::ranges::find(function_table, name, &FunctionInfo::name);
  return row != function_table.end() ? *row : function_info(ApiFunction::unlisted);
}

std::string_view release_function(ObjectKind kind) {
  return std::ranges::find_if(
             function_table,
             [&](const FunctionInfo& row) { return row.role == FunctionRole::release && row.object == kind; })
      ->name;
}

}  // namespace cltare
