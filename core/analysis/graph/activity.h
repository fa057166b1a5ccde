#pragma once

#include "core/model/category.h"
#include "core/model/time.h"

namespace cltare {

struct Activity {
  Interval span;
  Category category = Category::unexplained;
  bool inferred = false;

  bool operator==(const Activity&) const = default;
};

}  // namespace cltare
