#include "core/analysis/split_curve.h"

#include <cmath>

#include "core/workload/gemm/size_class.h"

namespace cltare {
namespace {

constexpr double least_gain = 1.02;
/// A sample or two show nothing of their noise.
constexpr std::size_t few_samples = 3;
constexpr double least_gain_of_few = 1.1;

/// From the rows, since a small job can't take every percentage.
double first_share(const Plan& plan) {
  const auto first = static_cast<double>(std::max<std::int64_t>(plan.shares[0].rows, 0));
  const auto other = static_cast<double>(std::max<std::int64_t>(plan.shares[1].rows, 0));
  if (first == 0 || other == 0) return first == 0 ? 0 : 100;
  const double asked = plan.shares[0].percent;
  return asked > 0 && asked < 100 ? asked : 100 * first / (first + other);
}

}  // namespace

bool is_clearly_faster(const SplitPoint& a, const SplitPoint& b) {
  const double margin =
      std::min(a.spread.count, b.spread.count) < few_samples ? least_gain_of_few : least_gain;
  return static_cast<double>(a.spread.upper_quartile) * margin < static_cast<double>(b.spread.lower_quartile);
}

void SplitCurve::add(const AnalysedRun& run) {
  const Plan* job = run.recording.job();
  if (job == nullptr || job->shares.size() != 2 || !run.recording.complete()) return;
  if (const auto& choice = run.recording.split_choice) {
    chosen_ = first_share(*job);
    for (const auto& [split, walls] : choice->trials) {
      const Spread spread = spread_of(walls);
      const SplitPoint point{first_share(with_split(*job, split)), spread.median, spread,
                             split.cores != job->cores && split.devices_used() > 1};
      if (!walls.empty() && (!point.has_other_cores || at(point.percent) == nullptr)) put(point);
    }
  }
  if (const auto& steady = run.analysis.steady)
    put({first_share(*job), steady->typical.overall.wall(), steady->spread});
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

const SplitPoint* SplitCurve::at(double percent, double reach) const {
  const auto distance = [&](const SplitPoint& point) { return std::abs(point.percent - percent); };
  const auto nearest = std::ranges::min_element(points_, {}, distance);
  return nearest != points_.end() && distance(*nearest) <= reach ? &*nearest : nullptr;
}

const SplitPoint* SplitCurve::best() const {
  if (points_.size() < 2) return nullptr;
  const SplitPoint* lowest = &*std::ranges::min_element(points_, {}, &SplitPoint::time);
  // The search raced its leaders in turns, which is better evidence than times from different moments.
  if (const SplitPoint* chosen = chosen_ ? at(*chosen_) : nullptr) {
    const auto beats_it = [&](const SplitPoint& point) {
      return !point.has_other_cores && point.spread.count >= few_samples && is_clearly_faster(point, *chosen);
    };
    if (!beats_it(*lowest)) return chosen;
  }
  const SplitPoint* alone = nullptr;
  for (const SplitPoint& point : points_) {
    if (point.is_one_device() && (alone == nullptr || point.time < alone->time)) alone = &point;
  }
  return alone != nullptr && !is_clearly_faster(*lowest, *alone) ? alone : lowest;
}

bool is_same_job(const Plan& a, const Plan& b) {
  // A thin share has a class, and so a tuning, of its own.
  const auto is_same_device = [&](const Share& in_a, const Share& in_b) {
    return in_a.device.id == in_b.device.id &&
           (in_a.tiling == in_b.tiling || size_class(a, in_a) != size_class(b, in_b));
  };
  return std::ranges::equal(a.shares, b.shares, is_same_device) && a.workload == b.workload &&
         a.batch == b.batch && a.shape == b.shape && a.precision == b.precision && a.kernel == b.kernel &&
         a.kernel_file == b.kernel_file && a.transfer == b.transfer && a.cores == b.cores;
}

}  // namespace cltare
