#pragma once

#include <map>

#include "core/analysis/findings/finding.h"
#include "core/analysis/findings/profile.h"

namespace cltare {

/// Adds up each site's part in a finding. Borrows the analysis.
class Blame {
 public:
  explicit Blame(const Profile& analysis) : analysis_(&analysis) {}

  void add(SiteId site, Nanos time) {
    // Calls that took no time to speak of still count by their number.
    if (site != SiteId{}) times_[site] = bounded_sum(times_[site], time + 1);
  }
  /// `call` may be null.
  Blame& add(const Call* call, Nanos time = 0) {
    if (call != nullptr) add(analysis_->sites.of(*call), time);
    return *this;
  }
  /// Each site by its time in those categories.
  Blame& add(std::initializer_list<Category> categories) { return add(analysis_->by_site, categories); }
  Blame& add(const SiteTotals& totals, std::initializer_list<Category> categories);

  /// The most guilty first, and without those whose part is small beside that one's.
  [[nodiscard]] std::vector<SiteId> sites() const;

 private:
  const Profile* analysis_;
  std::map<SiteId, Nanos> times_;
};

/// Where to look at a finding: about three iterations with a guilty call, if it is in a loop.
Interval showcase_of(const ProfiledRun& run, const Finding& finding);

}  // namespace cltare
