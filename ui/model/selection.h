// What is selected in a run: a range of time, a picked call or command, a name that is searched for, and a
// line of code.
#pragma once

#include <QObject>

#include "ui/model/snapshot.h"

namespace cltare {

/// An item, with its place among a run's lanes.
struct Pick {
  std::size_t lane = 0;
  std::size_t row = 0;
  Item item;
};

/// The calls from some sites with the own code in those, or else the own code that follows those.
struct SiteChoice {
  std::vector<SiteId> sites;  ///< The first is the one to show.
  bool is_own_code = false;

  bool operator==(const SiteChoice&) const = default;
};

/// Which of a run's calls and commands have a name that was searched for, or come from a chosen line.
class ItemFilter {
 public:
  /// Lets all through.
  ItemFilter() = default;
  /// In any letter case, and unless `is_whole`, anywhere in the name.
  ItemFilter(const Snapshot& run, const std::string& text, bool is_whole);
  ItemFilter(const Snapshot& run, const SiteChoice& choice);

  [[nodiscard]] bool is_active() const { return !names_.empty() || is_by_site(); }
  [[nodiscard]] bool is_by_site() const { return !sites_.empty(); }
  [[nodiscard]] bool matches_nothing() const;
  [[nodiscard]] bool matches(const Snapshot& run, const Lane& lane, const Item& item) const;

 private:
  std::vector<bool> names_;  ///< By id.
  std::vector<bool> kinds_;  ///< Of commands other than kernels.
  std::vector<bool> sites_;  ///< By id.
  bool is_own_code_ = false;
};

struct Selection {
  std::optional<Interval> range;
  std::optional<Pick> pick;
  ItemFilter filter;
  SiteChoice line;  ///< The one that was chosen, or that of the pick.
};

/// Keeps the selection outside the widgets, so that the timeline, the bars and the tables agree on it.
class SelectionModel : public QObject {
  Q_OBJECT

 public:
  [[nodiscard]] const SnapshotPointer& run() const { return run_; }
  [[nodiscard]] const Selection& selection() const { return selection_; }

  /// Another run clears the range and the pick. A live run that has grown keeps them.
  void set_run(SnapshotPointer run);
  void set_range(std::optional<Interval> range);
  void set_pick(std::optional<Pick> pick);
  void set_search(const std::string& text, bool is_whole);
  /// Takes the place of the search and the pick.
  void choose_line(const SiteChoice& choice);

 Q_SIGNALS:
  void changed();
  void line_changed();
  /// The range has changed, or a live run has added records to it.
  void range_changed();

 private:
  void set_line(const SiteChoice& line);

  SnapshotPointer run_ = make_snapshot({});
  Selection selection_;
  std::string search_;
  bool is_whole_name_ = false;
};

/// None for an item of another kind of lane.
const Call* call_of(const Snapshot& run, const Lane& lane, const Item& item);
std::optional<PlacedCommand> command_of(const Snapshot& run, const Lane& lane, const Item& item);

/// The call that enqueued a picked command.
std::optional<Pick> enqueuer_of(const Snapshot& run, const Pick& pick);

/// The same call or command in a later snapshot of a run, whose lanes may have shifted.
std::optional<Pick> pick_in(const Snapshot& later, const Snapshot& earlier, const Pick& pick);

/// The first call or running command that matches and comes after `after`, or else the very first.
std::optional<Pick> next_match(const Snapshot& run, const ItemFilter& filter, const Pick& after);

struct MatchCount {
  std::int64_t position = 0;  ///< From 1.
  std::int64_t total = 0;
};
MatchCount count_matches(const Snapshot& run, const ItemFilter& filter, const Pick& match);

}  // namespace cltare
