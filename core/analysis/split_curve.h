// One job's measured times against the first of two devices' share, and the one verdict that all views give.
//
// The simpler choice wins unless it is clearly beaten: the first device alone, then the second alone, and
// then the fastest split. A search runs its leaders in turn, which is better evidence than times from
// different moments. So its choice stands until a later run clearly beats it, and older points no longer
// count.
#pragma once

#include "core/analysis/analysis.h"

namespace cltare {

/// Whether the middle halves lie apart, by more than two runs of one split would, or `b` takes half as long
/// again.
bool is_clearly_faster(const SplitPoint& a, const SplitPoint& b);

/// It borrows from its curve.
struct SplitVerdict {
  /// Whether the second device should get any rows.
  enum class Help : std::uint8_t { unknown, yes, not_so_far, no };

  Help help = Help::unknown;
  const SplitPoint* best = nullptr;         ///< Null until there are two points, or a search has chosen.
  const SplitPoint* first_alone = nullptr;  ///< Null unless there is a comparable one.
};
constexpr auto words_of(SplitVerdict::Help /*tag*/) {
  return word_list("unknown", "yes", "not-so-far", "no");
}

class SplitCurve {
 public:
  SplitCurve() = default;
  /// That of the page that was saved with the run, or else the run's own.
  explicit SplitCurve(const AnalysedRun& run);

  /// Adds the iterations or trials of a complete job on two devices, in place of earlier ones at those
  /// splits.
  void add(const AnalysedRun& run);
  /// The same for splits that were all measured in turn, as by a study.
  void add_search(const std::vector<SplitPoint>& points);

  /// Says of the splits so far that they had other cores than those to come.
  void mark_other_cores();

  /// By percent.
  [[nodiscard]] const std::vector<SplitPoint>& points() const { return points_; }
  /// The nearest within `tolerance` percentage points, or null.
  [[nodiscard]] const SplitPoint* at(double percent, double tolerance = same_split) const;
  [[nodiscard]] SplitVerdict verdict() const;
  [[nodiscard]] const SplitPoint* best() const { return verdict().best; }
  /// The percentages that the next search should measure again, the best first.
  [[nodiscard]] std::vector<double> standing_splits() const;
  /// Whether a search has looked for the best, so that no split between the points is likely to beat it.
  [[nodiscard]] bool is_searched() const { return chosen_.has_value(); }
  [[nodiscard]] SavedPage to_save() const { return {points_, chosen_}; }

  bool operator==(const SplitCurve&) const = default;

 private:
  static constexpr double same_split = 0.25;

  void begin_search();
  void put(const SplitPoint& point);
  [[nodiscard]] const SplitPoint* find_best() const;

  std::vector<SplitPoint> points_;
  std::optional<double> chosen_;
};

/// Where a job on two devices lies on its curve. It goes by the rows, since a small job can't take every
/// percentage.
double first_share(const Plan& plan);

/// Whether two plans differ in nothing that their times depend on, but for their split.
bool is_same_job(const Plan& a, const Plan& b);

}  // namespace cltare
