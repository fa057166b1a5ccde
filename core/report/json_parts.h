// What the JSON reports share. Only their own files include this, since the library is slow to compile.
#pragma once

#include <nlohmann/json.hpp>

#include "core/analysis/budgets/budget.h"
#include "core/model/error.h"
#include "core/model/plan.h"
#include "core/model/statistics.h"

namespace cltare {

using Json = nlohmann::ordered_json;

constexpr int json_schema = 1;

/// ASCII only, so that no control character in a name reaches a terminal. Broken UTF-8 is replaced.
std::string dump(const Json& document);

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}
Json or_null(const std::string& text);

Json to_json(const Error& error);
Json to_json(const Budget& budget);
Json to_json(const Spread& spread);
Json to_json(const Tiling& tiling);
/// Null if all are 0.
Json to_json(const Grid::Sides& sides);
Json to_json(const Agreement& agreement);
Json to_json(const Plan& plan);

}  // namespace cltare
