#pragma once

#include "core/analysis/findings/evidence.h"
#include "core/analysis/replay/edit.h"
#include "core/analysis/sites/site_table.h"

namespace cltare {

/// Why time was lost. docs/findings.md explains each.
struct Finding {
  /// The first three undermine the other figures, so they are shown before any cost.
  enum class Kind : std::uint8_t { unseen_work, failure, untrusted_timer, first_run, steady };

  evidence::Any evidence;
  Nanos cost = 0;  ///< Over the whole recorded run, so that one-off and repeated costs compare.
  Interval place;  ///< Where in the run it shows.
  Kind kind = Kind::steady;
  std::vector<SiteId> sites;  ///< Of the calls that are to blame, the most guilty first.
  /// For a traced program: the remedy, if its effect can be known. It is dropped once the saving is worked
  /// out.
  Edit remedy;
  std::optional<Nanos> saving;  ///< Over the whole untraced run. None where it can't be known.
  /// The position of the finding that is shown in its place, which is itself within none.
  std::optional<std::size_t> within;

  [[nodiscard]] SiteId site() const { return sites.empty() ? SiteId{} : sites.front(); }
  template <class Evidence>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Evidence>(evidence);
  }
  [[nodiscard]] std::string_view id() const {
    return std::visit([](const auto& seen) { return seen.id; }, evidence);
  }
};

}  // namespace cltare
