#include "core/model/contender.h"

#include "core/model/statistics.h"

namespace cltare {

Nanos Contender::best_estimate() const {
  return finals.empty() ? time : spread_of(finals).median;
}

bool Contender::beats(const Contender& holder) const {
  const std::size_t rounds = std::min(finals.size(), holder.finals.size());
  std::size_t losses = 0;
  for (std::size_t round = 0; round < rounds; ++round)
    losses += finals[round] >= holder.finals[round] ? 1 : 0;
  return rounds >= least_rounds && 7 * losses <= rounds &&
         fraction(best_estimate(), holder.best_estimate()) < 0.98;
}

void run_finals(const std::vector<Contender*>& leaders, const std::function<bool()>& has_time,
                const std::function<std::optional<Nanos>(std::size_t)>& measure) {
  constexpr std::size_t most_rounds = 9;
  for (std::size_t round = 0; round < most_rounds && leaders.size() > 1; ++round) {
    for (std::size_t turn = 0; turn < leaders.size(); ++turn) {
      if (!has_time()) return;
      const std::size_t position = round % 2 == 0 ? turn : leaders.size() - 1 - turn;
      Contender& one = *leaders[position];
      if (const auto time = one.rejection ? std::nullopt : measure(position)) one.finals.push_back(*time);
    }
  }
}

}  // namespace cltare
