#pragma once

#include "core/analysis/findings/evidence.h"
#include "core/analysis/safety/rewrite.h"

namespace cltare {

/// What a remedy's safety and its saving rest on.
enum class Basis : std::uint8_t { measured, observed, assumed };
constexpr auto words_of(Basis /*tag*/) {
  return word_list("measured", "observed", "assumed");
}

struct Proposal {
  Remedy remedy = Remedy::none;
  Rewrite change;
  std::optional<Basis> basis;  ///< Where it is not the remedy's usual one.
};

/// Why time was lost. docs/findings.md explains each.
struct Finding {
  /// The first three undermine the other figures, so they are shown before any cost.
  enum class Kind : std::uint8_t { unseen_work, failure, untrusted_timer, first_run, steady };

  evidence::Any evidence;
  Nanos cost = 0;  ///< Over the whole recorded run, so that one-off and repeated costs compare.
  Interval place;  ///< Where in the run it shows.
  /// The best first. Only the first that is safe stays, and its change goes once the saving is worked out.
  std::vector<Proposal> proposals;
  std::vector<SiteId> sites;  ///< Of the calls that are to blame, the most guilty first.
  Kind kind = Kind::steady;
  /// Over the whole untraced run. None where it can't be known. A rule sets only one that needs no replay.
  std::optional<Nanos> saving;
  bool is_of_one_line = false;  ///< It joins those of its kind that get the same remedy.

  // A rule leaves the rest alone.
  Basis basis = Basis::observed;
  std::optional<Hazard> doubt;      ///< Why it is only assumed, if the check found that.
  std::optional<Hazard> ruled_out;  ///< Why a better remedy is not advised.
  /// The position of the finding that is shown in its place, which is itself within none.
  std::optional<std::size_t> within;

  [[nodiscard]] Remedy remedy() const { return proposals.empty() ? Remedy::none : proposals.front().remedy; }
  [[nodiscard]] SiteId site() const { return sites.empty() ? SiteId{} : sites.front(); }
  template <class Evidence>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Evidence>(evidence);
  }
  [[nodiscard]] std::string_view id() const {
    return std::visit([](const auto& seen) { return seen.id; }, evidence);
  }
};

/// A traced program's wall time without cltare.
struct Prediction {
  Nanos untraced = 0;
  /// With every remedy that is advised, has a saving and assumes nothing. None if savings can't be predicted.
  std::optional<Nanos> fixed;
};

}  // namespace cltare
