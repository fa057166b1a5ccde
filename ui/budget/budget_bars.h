// Which bars the budget charts show. No widgets, so it is tested on its own.
#pragma once

#include <string>
#include <vector>

#include "ui/run/snapshot.h"

namespace cltare {

struct Bar {
  std::string name;
  Budget budget;

  bool operator==(const Bar&) const = default;
};

/// One chart. The first bar is the whole job's.
struct BarGroup {
  std::string title;
  std::string subtitle;
  std::vector<Bar> bars;

  bool operator==(const BarGroup&) const = default;
};

BarGroup first_run_bars(const Shown& shown);
BarGroup steady_bars(const Shown& shown);

}  // namespace cltare
