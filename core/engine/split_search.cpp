#include "core/engine/split_search.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "core/model/statistics.h"

namespace cltare {
namespace {

/// A device's time as a line in its rows.
struct Cost {
  double fixed = 0;
  double per_row = 0;
};

struct Tried {
  Split split;
  SplitTimes times;
  /// The runs that decide. The first one picked this split, so it may have been lucky.
  std::vector<Nanos> confirmed;

  [[nodiscard]] Nanos time() const { return confirmed.empty() ? times.wall : spread_of(confirmed).median; }
  [[nodiscard]] bool is_split() const { return split.devices_used() > 1; }
};

/// The rows with which all finish together. A device whose fixed cost alone is longer gets none, as does
/// one without a cost.
std::vector<double> balance(const std::vector<std::optional<Cost>>& costs, double all_rows) {
  std::vector<double> rows(costs.size());
  double early = 0;
  auto late = static_cast<double>(latest_time);
  for (int halving = 0; halving < 100; ++halving) {
    const double end = (early + late) / 2;
    double sum = 0;
    for (std::size_t device = 0; device < costs.size(); ++device) {
      const auto& cost = costs[device];
      rows[device] = cost ? std::max(end - cost->fixed, 0.0) / cost->per_row : 0;
      sum += rows[device];
    }
    (sum < all_rows ? early : late) = end;
  }
  return rows;
}

bool is_same_team(const Split& a, const Split& b) {
  const auto has_rows = [](std::int64_t rows) { return rows > 0; };
  return a.cores == b.cores && std::ranges::equal(a.rows, b.rows, {}, has_rows, has_rows);
}

class Search {
 public:
  Search(const Plan& plan, const MeasureSplit& measure) : plan_(plan), measure_(measure) {}

  SplitChoice run() {
    const Split given = split_of(plan_);
    const Tried* start = attempt(given);
    if (start == nullptr) return {given};
    try_standing_splits(given);
    try_each_alone(*start);
    converge(*start, std::nullopt);
    try_fewer_devices();
    try_neighbours();
    try_a_spare_core();
    SplitChoice choice{confirm().split};
    for (const Tried& one : tried_)
      choice.trials.push_back(
          {one.split, one.confirmed.empty() ? std::vector{one.times.wall} : one.confirmed});
    return choice;
  }

 private:
  static Split split_of(const Plan& plan) {
    Split split{.cores = plan.cores};
    for (const Share& share : plan.shares) split.rows.push_back(share.rows);
    return split;
  }

  [[nodiscard]] Split in_proportion(const std::vector<double>& weights, const Split& like) const {
    return {split_of(share_out(plan_, devices_, weights)).rows, like.cores};
  }

  /// Runs it unless one that is nearly the same has been run.
  const Tried* attempt(Split split) {
    if (split.devices_used() == 1) split.cores = plan_.cores;
    const auto is_close = [](std::int64_t a, std::int64_t b) {
      return 40 * std::abs(a - b) <= std::min(a, b);
    };
    for (const Tried& one : tried_) {
      if (one.split.cores == split.cores && std::ranges::equal(one.split.rows, split.rows, is_close))
        return &one;
    }
    const auto times = measure_(split);
    return times ? &tried_.emplace_back(Tried{split, *times}) : nullptr;
  }

  /// Comes back towards `from` while the devices can't hold it.
  const Tried* attempt_towards(std::vector<double> rows, const Split& from) {
    for (int halving = 0; halving < 8; ++halving) {
      if (const Tried* found = attempt(in_proportion(rows, from))) return found;
      for (std::size_t device = 0; device < rows.size(); ++device)
        rows[device] = (rows[device] + static_cast<double>(from.rows[device])) / 2;
    }
    return nullptr;
  }

  /// The fastest first.
  [[nodiscard]] std::vector<Tried*> ranking(bool of_splits) {
    std::vector<Tried*> ranked;
    for (Tried& one : tried_) {
      if (one.is_split() == of_splits) ranked.push_back(&one);
    }
    std::ranges::stable_sort(ranked, {}, &Tried::time);
    return ranked;
  }

  [[nodiscard]] bool is_within(Nanos time, double factor) const {
    return fraction(time, std::ranges::min_element(tried_, {}, &Tried::time)->time()) <= factor;
  }

  /// Null unless a split is close enough to the lead to be worth improving.
  const Tried* promising_split() {
    const auto splits = ranking(true);
    return !splits.empty() && is_within(splits[0]->time(), 1.3) ? splits[0] : nullptr;
  }

  void try_standing_splits(const Split& like) {
    for (const double percent : plan_.standing_splits) {
      const Tried* tried =
          devices_.size() == 2 ? attempt(in_proportion({percent, 100 - percent}, like)) : nullptr;
      if (standing_best_ == nullptr) standing_best_ = tried;
    }
  }

  void try_each_alone(const Tried& start) {
    std::vector<std::size_t> order(devices_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t device) { return start.times.busy[device]; });
    for (const std::size_t device : order) {
      // One that is far too slow with a part of the rows would only take long to lose.
      if (!is_within(start.times.busy[device], 2)) continue;
      std::vector<double> weights(devices_.size());
      weights[device] = 1;
      attempt(in_proportion(weights, start.split));
    }
  }

  /// Through the latest run. The slope comes from the nearest one with the same contention that is far enough
  /// away for noise not to set it. With no such run, all the time is taken to be the rows'.
  [[nodiscard]] Cost cost_of(std::size_t device, const Tried& latest) const {
    const std::int64_t rows = latest.split.rows[device];
    const Nanos busy = std::max<Nanos>(latest.times.busy[device], 1);
    const double average = fraction(busy, rows);
    double per_row = average;
    std::int64_t nearest = INT64_MAX;
    for (const Tried& other : tried_) {
      const std::int64_t apart = std::abs(other.split.rows[device] - rows);
      if (!is_same_team(other.split, latest.split) || 5 * apart < rows || apart >= nearest) continue;
      nearest = apart;
      per_row = static_cast<double>(other.times.busy[device] - busy) /
                static_cast<double>(other.split.rows[device] - rows);
    }
    per_row = std::clamp(per_row, average / 10, average);
    return {static_cast<double>(busy) - per_row * static_cast<double>(rows), per_row};
  }

  /// Fits, balances and runs, until that leads nowhere new.
  void converge(const Tried& start, std::optional<std::size_t> left_out) {
    const Tried* latest = &start;
    for (int round = 0; round < 4; ++round) {
      std::vector<std::optional<Cost>> costs(devices_.size());
      for (std::size_t device = 0; device < costs.size(); ++device) {
        if (latest->split.rows[device] > 0 && device != left_out) costs[device] = cost_of(device, *latest);
      }
      const std::size_t known = tried_.size();
      latest = attempt_towards(balance(costs, static_cast<double>(plan_.rows())), latest->split);
      if (tried_.size() == known) return;
    }
  }

  /// A device can cost the others more than it brings.
  void try_fewer_devices() {
    for (std::size_t size = devices_.size(); size > 2; --size) {
      const auto splits = ranking(true);
      const auto best =
          std::ranges::find(splits, size, [](const Tried* one) { return one->split.devices_used(); });
      for (std::size_t device = 0; best != splits.end() && device < devices_.size(); ++device) {
        if ((*best)->split.rows[device] > 0) converge(**best, device);
      }
    }
  }

  /// Finishing together is not best where the helpers slow the main device down, or time goes in steps.
  void try_neighbours() {
    for (const double factor : {0.75, 1.2}) {
      const Tried* previous = nullptr;
      for (int step = 0; step < 3; ++step) {
        const Tried* best = promising_split();
        if (best == nullptr || best == previous) break;
        previous = best;
        std::vector<double> weights(best->split.rows.begin(), best->split.rows.end());
        *std::ranges::max_element(weights) /= factor;
        attempt(in_proportion(weights, best->split));
      }
    }
  }

  /// A GPU's driver may spin while it waits, and it copies pageable memory on a core.
  void try_a_spare_core() {
    const Tried* best = promising_split();
    if (best == nullptr || plan_.cores != 0) return;
    const std::vector<Share> shares = with_split(plan_, best->split).shares;
    const auto cpu = std::ranges::find_if(shares, &Share::uses_cores);
    if (std::ranges::count_if(shares, &Share::uses_cores) != 1 || !cpu->device.can_limit_cores) return;
    const auto feeders = static_cast<std::uint32_t>(best->split.devices_used() - 1);
    if (cpu->device.compute_units <= feeders) return;
    if (const Tried* spared = attempt({best->split.rows, cpu->device.compute_units - feeders}))
      converge(*spared, std::nullopt);
  }

  std::vector<Tried*> pick_finalists() {
    std::vector<Tried*> finalists;
    for (const bool of_splits : {false, true}) {
      const auto ranked = ranking(of_splits);
      for (std::size_t place = 0; place < std::min<std::size_t>(ranked.size(), of_splits ? 3 : 2); ++place) {
        if (is_within(ranked[place]->time(), place == 0 ? 1.5 : 1.2)) finalists.push_back(ranked[place]);
      }
    }
    for (Tried& one : tried_) {
      if (&one == standing_best_ && std::ranges::count(finalists, &one) == 0) finalists.push_back(&one);
    }
    return finalists;
  }

  /// Runs the leaders in turn. A split or a spare core must earn its place by more than chance would.
  const Tried& confirm() {
    std::vector<Tried*> finalists = pick_finalists();
    for (int round = 0; round < (finalists.size() > 1 ? 5 : 1); ++round) {
      std::ranges::reverse(finalists);
      for (Tried* one : finalists) {
        if (const auto times = measure_(one->split)) one->confirmed.push_back(times->wall);
      }
    }
    return *std::ranges::min(finalists, {}, [&](const Tried* one) {
      return static_cast<double>(one->time()) * (one->is_split() ? 1.03 : 1) *
             (one->split.cores != plan_.cores ? 1.02 : 1);
    });
  }

  const Plan& plan_;
  const MeasureSplit& measure_;
  std::vector<DeviceInfo> devices_ = devices_of(plan_);
  std::deque<Tried> tried_;  ///< Pointers into it stay valid.
  const Tried* standing_best_ = nullptr;
};

}  // namespace

SplitChoice search_split(const Plan& plan, const MeasureSplit& measure) {
  return Search(plan, measure).run();
}

}  // namespace cltare
