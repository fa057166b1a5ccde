#include "ui/model/selection.h"

#include <algorithm>
#include <utility>

#include "core/model/text.h"

namespace cltare {
namespace {

bool is_set(const std::vector<bool>& flags, auto id) {
  return static_cast<std::size_t>(id) < flags.size() && flags[static_cast<std::size_t>(id)];
}

/// Items that begin together, as those of many threads can, are in the order of their rows.
auto order_of(const Pick& pick) {
  return std::tuple(pick.item.activity.span.begin, pick.lane, pick.row);
}

/// Passes `visit` each row's items from that time on, and whether each is a match, until it returns false.
void walk_rows(const Snapshot& run, const ItemFilter& filter, Nanos from, const auto& visit) {
  for (std::size_t index = 0; index < run.lanes.size(); ++index) {
    const Lane& lane = run.lanes[index];
    if (lane.is_of_phases() || lane.kind == Lane::Kind::waiting) continue;
    if (lane.kind == Lane::Kind::own_code && !filter.is_by_site()) continue;
    for (std::size_t row = 0; row < lane.rows.size(); ++row) {
      std::optional<std::uint32_t> previous;
      lane.rows[row]->walk_from(from, [&](const Item& item) {
        const bool continues_a_call =
            std::exchange(previous, item.source) == item.source && lane.kind != Lane::Kind::own_code;
        return visit(Pick{index, row, item}, !continues_a_call && filter.matches(run, lane, item));
      });
    }
  }
}

std::optional<Pick> first_match(const Snapshot& run, const ItemFilter& filter, const Pick& after) {
  std::optional<Pick> first;
  walk_rows(run, filter, after.item.activity.span.begin, [&](const Pick& pick, bool is_match) {
    if (first && order_of(pick) > order_of(*first)) return false;
    if (is_match && order_of(pick) > order_of(after)) first = pick;
    return true;
  });
  return first;
}

}  // namespace

ItemFilter::ItemFilter(const Snapshot& run, const std::string& text, bool is_whole) {
  const std::string wanted = lower_case(trimmed(text));
  if (wanted.empty()) return;
  const auto fits = [&](std::string_view name) {
    const std::string shown = lower_case(printable(name));
    return is_whole ? shown == wanted : shown.find(wanted) != std::string::npos;
  };
  names_.push_back(false);
  for (const std::string& name : run.recording.names) names_.push_back(fits(name));
  for (const std::string_view kind : words_of(CommandKind{}))
    kinds_.push_back(kind != word(CommandKind::kernel) && fits(kind));
}

ItemFilter::ItemFilter(const Snapshot& run, const SiteChoice& choice) : is_own_code_(choice.is_own_code) {
  if (!choice.sites.empty()) sites_.resize(run.analysis.sites.size());
  for (const SiteId site : choice.sites)
    sites_[static_cast<std::size_t>(site)] = is_own_code_ || site != SiteId{};
}

bool ItemFilter::matches_nothing() const {
  return !names_.empty() && std::ranges::count(names_, true) + std::ranges::count(kinds_, true) == 0;
}

bool ItemFilter::matches(const Snapshot& run, const Lane& lane, const Item& item) const {
  if (!is_active() || lane.is_of_phases()) return true;
  if (lane.kind == Lane::Kind::own_code && !is_own_code_)
    return is_set(sites_, function_of(run.analysis, lane, item).site);
  if (is_own_code_ && (lane.kind != Lane::Kind::own_code || item.activity.category != Category::host))
    return false;
  if (is_by_site()) return is_set(sites_, site_of(run.analysis, lane, item));
  if (const Call* call = call_of(run, lane, item)) return is_set(names_, call->name);
  const auto command = command_of(run, lane, item);
  return !command || is_set(names_, command->record->name) || is_set(kinds_, command->record->kind);
}

void SelectionModel::set_run(SnapshotPointer run) {
  if (run == run_) return;
  const bool has_grown = !run_->recording.outcome && whole_span(*run).begin == whole_span(*run_).begin;
  selection_.pick = has_grown && selection_.pick ? pick_in(*run, *run_, *selection_.pick) : std::nullopt;
  run_ = std::move(run);
  if (!has_grown) set_line({});
  if (!has_grown || !selection_.filter.is_by_site()) selection_.filter = {*run_, search_, is_whole_name_};
  Q_EMIT changed();
  set_range(has_grown ? selection_.range : std::nullopt);
}

void SelectionModel::set_range(std::optional<Interval> range) {
  if (!range && !selection_.range) return;
  selection_.range = range;
  Q_EMIT changed();
  Q_EMIT range_changed();
}

void SelectionModel::set_pick(std::optional<Pick> pick) {
  selection_.pick = pick;
  // A pick among what is lit keeps that line, and any other ends it.
  if (!pick || !selection_.filter.is_by_site() ||
      !selection_.filter.matches(*run_, run_->lanes[pick->lane], pick->item)) {
    if (selection_.filter.is_by_site()) selection_.filter = {};
    const bool is_own_code = pick && run_->lanes[pick->lane].kind == Lane::Kind::own_code;
    const SiteId site = pick ? site_of(run_->analysis, run_->lanes[pick->lane], pick->item) : SiteId{};
    const SiteId function =
        pick ? function_of(run_->analysis, run_->lanes[pick->lane], pick->item).site : SiteId{};
    if (function != SiteId{})
      set_line({{function}});
    else
      set_line(site != SiteId{} || is_own_code ? SiteChoice{{site}, is_own_code} : SiteChoice{});
  }
  Q_EMIT changed();
}

void SelectionModel::choose_line(const SiteChoice& choice) {
  search_.clear();
  selection_.pick.reset();
  selection_.filter = {*run_, choice};
  set_line(choice);
  Q_EMIT changed();
}

void SelectionModel::set_line(const SiteChoice& line) {
  if (std::exchange(selection_.line, line) != line) Q_EMIT line_changed();
}

void SelectionModel::set_search(const std::string& text, bool is_whole) {
  search_ = text;
  is_whole_name_ = is_whole;
  selection_.filter = {*run_, search_, is_whole};
  Q_EMIT changed();
}

const Call* call_of(const Snapshot& run, const Lane& lane, const Item& item) {
  if (lane.kind != Lane::Kind::calls) return nullptr;
  return &run.analysis.timing.calls.all()[item.source];
}

std::optional<PlacedCommand> command_of(const Snapshot& run, const Lane& lane, const Item& item) {
  if (lane.kind != Lane::Kind::waiting && lane.kind != Lane::Kind::running) return std::nullopt;
  return run.analysis.timing.devices[lane.device].commands[item.source];
}

std::optional<Pick> enqueuer_of(const Snapshot& run, const Pick& pick) {
  const auto command = command_of(run, run.lanes[pick.lane], pick.item);
  for (std::size_t index = 0; command && index < run.lanes.size(); ++index) {
    const Lane& lane = run.lanes[index];
    for (std::size_t row = 0; lane.kind == Lane::Kind::calls && row < lane.rows.size(); ++row) {
      const auto item = lane.rows[row]->near(command->enqueue.begin, 0);
      if (item && call_of(run, lane, *item)->command == command->record->id) return Pick{index, row, *item};
    }
  }
  return std::nullopt;
}

std::optional<Pick> pick_in(const Snapshot& later, const Snapshot& earlier, const Pick& pick) {
  const Lane& its_lane = earlier.lanes[pick.lane];
  const auto identity = [](const Snapshot& run, const Lane& lane, const Item& item) {
    if (const Call* call = call_of(run, lane, item))
      return std::tuple(call->begin, call->name, static_cast<std::uint32_t>(call->thread));
    const auto command = command_of(run, lane, item);
    return std::tuple(Nanos{}, NameId{},
                      command ? static_cast<std::uint32_t>(command->record->id) : item.source);
  };
  const Interval& span = pick.item.activity.span;
  for (std::size_t index = 0; index < later.lanes.size(); ++index) {
    const Lane& lane = later.lanes[index];
    for (std::size_t row = 0; lane.kind == its_lane.kind && row < lane.rows.size(); ++row) {
      const auto item = lane.rows[row]->near(span.begin + span.length() / 2, span.length());
      if (item && identity(later, lane, *item) == identity(earlier, its_lane, pick.item))
        return Pick{index, row, *item};
    }
  }
  return std::nullopt;
}

std::optional<Pick> next_match(const Snapshot& run, const ItemFilter& filter, const Pick& after) {
  if (filter.matches_nothing()) return std::nullopt;  // Without a walk over millions of items.
  const auto later = first_match(run, filter, after);
  return later ? later : first_match(run, filter, {.item = {{{-1, 0}}}});
}

MatchCount count_matches(const Snapshot& run, const ItemFilter& filter, const Pick& match) {
  MatchCount count;
  walk_rows(run, filter, -1, [&](const Pick& pick, bool is_match) {
    count.total += is_match ? 1 : 0;
    count.position += is_match && order_of(pick) <= order_of(match) ? 1 : 0;
    return true;
  });
  return count;
}

}  // namespace cltare
