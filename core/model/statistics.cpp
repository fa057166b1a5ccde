#include "core/model/statistics.h"

#include <algorithm>
#include <utility>

namespace cltare {

Spread spread_of(std::vector<Nanos> samples) {
  if (samples.empty()) return {};
  const std::size_t last = samples.size() - 1;
  const auto [low, high] = std::ranges::minmax(samples);
  // From the top down, each within what the one before left below it.
  auto end = samples.end();
  const auto ranked = [&](std::size_t rank) {
    const auto place = samples.begin() + static_cast<std::ptrdiff_t>(rank);
    std::nth_element(samples.begin(), place, std::exchange(end, place + 1));
    return *place;
  };
  const Nanos upper_quartile = ranked(last - last / 4);
  const Nanos median = ranked(last / 2);
  return {samples.size(), low, ranked(last / 4), median, upper_quartile, high};
}

}  // namespace cltare
