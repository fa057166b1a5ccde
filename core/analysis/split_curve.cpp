#include "core/analysis/split_curve.h"

#include <cmath>

#include "core/workload/gemm/size_class.h"

namespace cltare {
namespace {

using enum SplitPoint::Age;
using Contenders = std::vector<const SplitPoint*>;

/// A sample or two show nothing of their noise.
constexpr std::size_t few_samples = 3;

SplitPoint point_at(const Plan& plan, Nanos time, const Spread& spread) {
  return {first_share(plan), time, spread, spread.count < few_samples ? 1.1 : 1.02};
}

/// Null if there are none.
const SplitPoint* simplest_unbeaten(Contenders contenders) {
  for (const double end : {100, 0}) {
    const auto found = std::ranges::find(contenders, end, &SplitPoint::percent);
    if (found == contenders.end()) continue;
    const SplitPoint* alone = *found;
    std::erase_if(contenders, [&](const SplitPoint* one) { return !is_clearly_faster(*one, *alone); });
    if (contenders.empty()) return alone;
  }
  return contenders.empty() ? nullptr : std::ranges::min(contenders, {}, &SplitPoint::time);
}

}  // namespace

double first_share(const Plan& plan) {
  const auto first = static_cast<double>(std::max<std::int64_t>(plan.shares[0].rows, 0));
  const auto other = static_cast<double>(std::max<std::int64_t>(plan.shares[1].rows, 0));
  if (first == 0 || other == 0) return first == 0 ? 0 : 100;
  const double asked = plan.shares[0].percent;
  return asked > 0 && asked < 100 ? asked : 100 * first / (first + other);
}

bool is_clearly_faster(const SplitPoint& a, const SplitPoint& b) {
  const double margin = std::max(a.margin, b.margin);
  // On a noisy machine the ranges always meet, and the slowest split could otherwise stay the best.
  const bool is_far_faster = 1.5 * static_cast<double>(a.time) * margin < static_cast<double>(b.time);
  return is_far_faster || (a.time < b.time && static_cast<double>(a.spread.upper_quartile) * margin <
                                                  static_cast<double>(b.spread.lower_quartile));
}

SplitCurve::SplitCurve(const AnalysedRun& run) {
  if (const auto& page = run.recording.page) {
    points_ = page->points;
    chosen_ = page->chosen;
  } else {
    add(run);
  }
}

void SplitCurve::add(const AnalysedRun& run) {
  const Plan* job = run.recording.job();
  if (job == nullptr || job->shares.size() != 2 || !run.recording.complete()) return;
  const auto& choice = run.recording.split_choice;
  if (!choice) {
    if (const auto& steady = run.analysis.steady)
      put(point_at(*job, steady->typical.overall.wall(), steady->spread));
    return;
  }
  // The iterations after a search are left out, since its other splits had no such turn.
  begin_search();
  std::vector<SplitTrial> trials = choice->trials;
  // Of two that are nearly the same split, the later one stays.
  std::ranges::stable_sort(trials, {}, [&](const SplitTrial& trial) {
    return std::tuple(trial.split == choice->chosen,
                      trial.split.devices_used() == 1 || trial.split.cores == job->cores, trial.walls.size());
  });
  for (const auto& [split, walls] : trials) {
    const Spread spread = spread_of(walls);
    SplitPoint point = point_at(with_split(*job, split), spread.median, spread);
    point.age = in_search;
    point.has_other_cores = split.cores != job->cores && split.devices_used() > 1;
    if (!walls.empty()) put(point);
  }
  chosen_ = first_share(*job);
}

void SplitCurve::add_search(const std::vector<SplitPoint>& points) {
  begin_search();
  for (SplitPoint point : points) {
    point.age = in_search;
    put(point);
  }
  if (const SplitPoint* found = find_best()) chosen_ = found->percent;
}

void SplitCurve::begin_search() {
  chosen_.reset();
  for (SplitPoint& point : points_) point.age = before_search;
}

void SplitCurve::mark_other_cores() {
  for (SplitPoint& point : points_) point.has_other_cores = !point.is_one_device();
}

void SplitCurve::put(const SplitPoint& point) {
  std::erase_if(points_, [&](const SplitPoint& old) {
    return old.is_one_device() == point.is_one_device() &&
           std::abs(old.percent - point.percent) <= same_split;
  });
  points_.insert(std::ranges::upper_bound(points_, point.percent, {}, &SplitPoint::percent), point);
}

const SplitPoint* SplitCurve::at(double percent, double tolerance) const {
  const auto distance = [&](const SplitPoint& point) { return std::abs(point.percent - percent); };
  const auto nearest = std::ranges::min_element(points_, {}, distance);
  return nearest != points_.end() && distance(*nearest) <= tolerance ? &*nearest : nullptr;
}

const SplitPoint* SplitCurve::find_best() const {
  const SplitPoint* chosen = chosen_ ? at(*chosen_) : nullptr;
  Contenders contenders;
  for (const SplitPoint& point : points_) {
    if (point.is_comparable()) contenders.push_back(&point);
  }
  if (chosen == nullptr) return simplest_unbeaten(contenders);
  // The search has judged its own trials, and one that it ran once may have been lucky.
  std::erase_if(contenders, [](const SplitPoint* one) { return one->spread.count < few_samples; });
  const bool is_overturned = std::ranges::any_of(contenders, [&](const SplitPoint* one) {
    return (one->age != in_search || chosen->age != in_search) && is_clearly_faster(*one, *chosen);
  });
  if (!is_overturned) return chosen;
  std::erase_if(contenders, [&](const SplitPoint* one) { return one->time >= chosen->time; });
  return simplest_unbeaten(contenders);
}

SplitVerdict SplitCurve::verdict() const {
  using enum SplitVerdict::Help;
  SplitVerdict verdict{unknown, points_.size() > 1 || is_searched() ? find_best() : nullptr, at(100, 0)};
  if (verdict.first_alone != nullptr && !verdict.first_alone->is_comparable()) verdict.first_alone = nullptr;
  if (verdict.best == nullptr) return verdict;
  if (verdict.best == verdict.first_alone) {
    // Without a search, a split that was not tried may still win.
    verdict.help = is_searched() ? no : not_so_far;
  } else if (verdict.first_alone != nullptr || is_searched()) {
    verdict.help = yes;
  }
  return verdict;
}

std::vector<double> SplitCurve::standing_splits() const {
  constexpr std::size_t most = 3;
  std::vector<SplitPoint> ranked = points_;
  const SplitPoint* leader = find_best();
  std::ranges::sort(ranked, {}, [&](const SplitPoint& point) {
    return std::tuple(leader == nullptr || point != *leader, !point.is_comparable(), point.time);
  });
  std::vector<double> percents(std::min(ranked.size(), most));
  std::ranges::transform(std::span(ranked).first(percents.size()), percents.begin(), &SplitPoint::percent);
  return percents;
}

bool is_same_job(const Plan& a, const Plan& b) {
  // A thin share has a class, and so a tuning, of its own.
  const auto is_same_device = [&](const Share& in_a, const Share& in_b) {
    return in_a.device.id == in_b.device.id &&
           (in_a.tiling == in_b.tiling || size_class(a, in_a) != size_class(b, in_b));
  };
  return std::ranges::equal(a.shares, b.shares, is_same_device) && a.workload == b.workload &&
         a.batch == b.batch && a.shape == b.shape && a.precision == b.precision && a.kernel == b.kernel &&
         a.kernel_file == b.kernel_file && a.capture == b.capture && a.change == b.change &&
         a.transfer == b.transfer && a.cores == b.cores;
}

}  // namespace cltare
