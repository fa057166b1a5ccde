#include "core/analysis/statistics.h"

#include <algorithm>

namespace cltare {

Spread spread_of(std::vector<Nanos> samples) {
  if (samples.empty()) return {};
  std::ranges::sort(samples);
  const std::size_t last = samples.size() - 1;
  return {samples.size(),           samples[0],   samples[last / 4], samples[last / 2],
          samples[last - last / 4], samples[last]};
}

}  // namespace cltare
