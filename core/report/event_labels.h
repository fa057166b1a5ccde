#pragma once

#include "core/analysis/analysis.h"

namespace cltare {

/// The sites and work sizes that exported events carry, each worded once. Borrows the run.
class EventLabels {
 public:
  struct Sides {
    std::string global;
    std::string local;
  };

  explicit EventLabels(const AnalysedRun& run);

  // Each takes null too, and gives empty text for what there is not.
  /// "/home/me/solver.py:44".
  [[nodiscard]] const std::string& site_of(const Call* call) const;
  /// "512x512".
  [[nodiscard]] const Sides& sides_of(const Command* command) const;

  [[nodiscard]] const std::vector<std::string>& sites() const { return sites_; }

 private:
  const SiteTable& table_;
  std::vector<std::string> sites_;  ///< By id.
  std::vector<Sides> sides_;        ///< By id.
};

}  // namespace cltare
