#include "core/analysis/loops/cycles.h"

#include <numeric>
#include <tuple>

#include "core/analysis/loops/source_hints.h"
#include "core/analysis/loops/step_graph.h"

namespace cltare {
namespace {

constexpr std::int64_t least_turns = 3;
/// Steps whose counts are this close are added together.
constexpr double band_of_counts = 0.8;
/// A loop that always makes this many turns or fewer is likelier to be an inner one, as over three colours.
constexpr std::int64_t most_turns_of_short_loop = 4;
constexpr std::size_t no_cycle = SIZE_MAX;

/// One step, or the steps that have been joined so far.
struct Cluster {
  // The ends of its chain of steps.
  std::uint32_t head = 0;
  std::uint32_t tail = 0;
  std::uint32_t size = 1;
  // Positions in the sequence.
  std::size_t first = 0;
  std::size_t last = 0;
  std::int64_t calls = 0;
  SiteId scope{};  ///< The innermost site that all its calls come from.
  bool enqueues = false;
  std::size_t cycle = no_cycle;  ///< Its main loop.
  std::uint32_t example = 0;     ///< A step that comes in every turn of that.
  std::vector<std::size_t> outermost_cycles;
  // These are counted anew before it is joined.
  std::int64_t entries = 0;
  std::int64_t entries_at_first_step = 0;

  [[nodiscard]] bool is_loop() const { return cycle != no_cycle; }
  [[nodiscard]] Cycle::Part as_part(StepRole role) const { return {head, size, role}; }
};
using Members = std::vector<Cluster*>;

/// What counts the turns: the earliest of the single steps that come most often. But one line can make a call
/// several times in a turn, and then rarer steps both open and close the turns.
const Cluster& marker_among(const Members& members, const Cluster* largest) {
  const auto is_single = [](const Cluster* one) { return !one->is_loop() && one->size == 1; };
  const Cluster& commonest = *std::ranges::max(members, {}, [&](const Cluster* one) {
    return std::tuple(one != largest, is_single(one), one->entries);
  });
  const Cluster& opening = *members.front();
  const Cluster& closing = *std::ranges::max(members, {}, &Cluster::last);
  const bool encloses = is_single(&opening) && opening.entries >= least_turns &&
                        opening.entries == closing.entries && commonest.entries % opening.entries == 0 &&
                        commonest.entries / opening.entries <= most_turns_of_short_loop;
  return encloses ? opening : commonest;
}

class CycleFinder {
 public:
  CycleFinder(std::span<const std::uint32_t> sequence, std::span<const CallStep> steps,
              const SiteTable& sites)
      : sequence_(sequence),
        steps_(steps),
        sites_(sites),
        graph_(sequence, steps.size()),
        owners_(steps.size()) {
    found_.next_step.resize(steps.size());
    std::iota(owners_.begin(), owners_.end(), 0);
    for (std::uint32_t step = 0; step < steps.size(); ++step) {
      const StepGraph::Node& node = graph_.nodes()[step];
      Cluster& cluster =
          clusters_.emplace_back(Cluster{step, step, 1, node.first, node.last, node.count, steps[step].site,
                                         steps[step].enqueues, no_cycle, step});
      if (node.count >= least_turns && std::ranges::count(node.next, step, &StepGraph::Edge::step) > 0)
        add_cycle(cluster, node.count, {cluster.as_part(StepRole::marker)});
    }
  }

  Cycles find() && {
    std::vector<std::int64_t> counts;
    for (const StepGraph::Node& node : graph_.nodes()) counts.push_back(node.count);
    std::ranges::sort(counts, std::greater{});
    std::int64_t least_count = INT64_MAX;
    for (const std::int64_t count : counts) {
      if (count >= least_count) continue;
      least_count = static_cast<std::int64_t>(band_of_counts * static_cast<double>(count)) + 1;
      for (const std::vector<std::uint32_t>& component : graph_.components(least_count)) join(component);
    }
    std::vector<Cycle> all;
    for (std::size_t index = 0; index < found_.all.size(); ++index) {
      if (enqueues_[index]) all.push_back(std::move(found_.all[index]));
    }
    return {std::move(all), std::move(found_.next_step)};
  }

 private:
  void add_cycle(Cluster& cluster, std::int64_t turns, std::vector<Cycle::Part> parts) {
    cluster.cycle = found_.all.size();
    cluster.outermost_cycles = {cluster.cycle};
    found_.all.push_back({cluster.first, cluster.last, turns, 1, false, std::move(parts)});
    enqueues_.push_back(cluster.enqueues);
  }

  /// In the order in which they first occur, with their entries counted.
  Members members_of(const std::vector<std::uint32_t>& component) {
    Members members;
    for (const std::uint32_t step : component) {
      if (owners_[step] != step) continue;
      members.push_back(&clusters_[step]);
      clusters_[step].entries = clusters_[step].entries_at_first_step = 0;
    }
    for (const std::uint32_t step : component) {
      Cluster& cluster = clusters_[owners_[step]];
      std::int64_t entries = step == sequence_.front() ? 1 : 0;
      for (const StepGraph::Edge& edge : graph_.nodes()[step].previous)
        entries += owners_[edge.step] != owners_[step] ? edge.count : 0;
      cluster.entries += entries;
      if (step == sequence_[cluster.first]) cluster.entries_at_first_step = entries;
    }
    std::ranges::sort(members, {}, &Cluster::first);
    return members;
  }

  void join(const std::vector<std::uint32_t>& component) {
    const Members members = members_of(component);
    if (members.size() < 2) return;
    Cluster* largest =
        std::ranges::max(members, {}, [](const Cluster* one) { return one->is_loop() ? one->calls : 0; });
    if (!largest->is_loop()) largest = nullptr;
    const Cluster& marker = marker_among(members, largest);
    Cluster whole = joined(members);
    const bool repeats = marker.entries >= least_turns;
    if (repeats && (largest == nullptr || is_outer_loop(members, *largest, marker))) {
      make_loop(whole, members, marker);
    } else if (largest != nullptr) {
      extend_loop(whole, members, *largest, repeats);
    }
    for (const std::uint32_t step : component) owners_[step] = whole.head;
    clusters_[whole.head] = std::move(whole);
  }

  Cluster joined(const Members& members) {
    Cluster whole = *members.front();
    for (const Cluster* member : std::span(members).subspan(1)) {
      found_.next_step[std::exchange(whole.tail, member->tail)] = member->head;
      whole.size += member->size;
      whole.last = std::max(whole.last, member->last);
      whole.calls += member->calls;
      whole.scope = sites_.common_caller(whole.scope, member->scope);
      whole.enqueues = whole.enqueues || member->enqueues;
    }
    return whole;
  }

  /// Otherwise the other members are what `inner` does only in some of its turns.
  [[nodiscard]] bool is_outer_loop(const Members& members, const Cluster& inner,
                                   const Cluster& marker) const {
    if (2 * (marker.last - marker.first) < inner.last - inner.first) return false;
    const auto has_member = [&](auto precedes) {
      return std::ranges::any_of(members, [&](const Cluster* one) {
        return one->entries == marker.entries && precedes(one->first, inner.first) &&
               precedes(one->last, inner.last);
      });
    };
    if (has_member(std::less{}) && has_member(std::greater{})) return true;
    if (2 * inner.entries_at_first_step < inner.entries) return false;
    const Nesting nesting =
        nesting_in_source(sites_, steps_[marker.example].site, steps_[inner.example].site, inner.scope);
    if (nesting != Nesting::unknown) return nesting == Nesting::outside_loop;
    std::int64_t other_calls = -inner.calls;
    for (const Cluster* member : members) other_calls += member->calls;
    const std::int64_t turns = found_.all[inner.cycle].turns;
    const bool is_regular = turns % inner.entries == 0 && inner.entries == marker.entries;
    return other_calls >= inner.calls || (is_regular && turns / inner.entries <= most_turns_of_short_loop);
  }

  void make_inner(const Cluster& member) {
    for (const std::size_t index : member.outermost_cycles) {
      found_.all[index].is_inner = true;
      found_.all[index].runs = member.entries;
    }
  }

  void make_loop(Cluster& whole, const Members& members, const Cluster& marker) {
    std::vector<Cycle::Part> parts;
    for (const Cluster* member : members) {
      const StepRole other_role = member->first < marker.first ? StepRole::lead : StepRole::tail;
      const StepRole marking_role =
          marker.is_loop() || marker.size > 1 ? StepRole::marking_loop : StepRole::marker;
      parts.push_back(member->as_part(member == &marker ? marking_role : other_role));
      make_inner(*member);
    }
    whole.example = marker.example;
    add_cycle(whole, marker.entries, std::move(parts));
  }

  /// Unless the other members `repeat`, a large loop among them is one of its own, as in two epochs.
  void extend_loop(Cluster& whole, const Members& members, const Cluster& loop, bool repeat) {
    constexpr std::int64_t least_part_of_own_loop = 10;
    whole.cycle = loop.cycle;
    whole.example = loop.example;
    whole.outermost_cycles = loop.outermost_cycles;
    Cycle& cycle = found_.all[loop.cycle];
    cycle.last = whole.last;
    enqueues_[loop.cycle] = whole.enqueues;
    for (const Cluster* member : members) {
      if (member == &loop) continue;
      if (!repeat && member->is_loop() && member->entries > 1 &&
          least_part_of_own_loop * member->calls >= loop.calls) {
        whole.outermost_cycles.insert(whole.outermost_cycles.end(), member->outermost_cycles.begin(),
                                      member->outermost_cycles.end());
      } else {
        cycle.parts.push_back(member->as_part(StepRole::occasional));
        make_inner(*member);
      }
    }
  }

  std::span<const std::uint32_t> sequence_;
  std::span<const CallStep> steps_;
  const SiteTable& sites_;
  StepGraph graph_;
  std::vector<std::uint32_t> owners_;  ///< For each step, the head of its cluster.
  std::vector<Cluster> clusters_;      ///< By their heads.
  Cycles found_;
  std::vector<bool> enqueues_;  ///< For each of its cycles.
};

}  // namespace

std::vector<StepRole> Cycles::roles_in(const Cycle& cycle) const {
  std::vector<StepRole> roles(next_step.size());
  for (auto [step, count, role] : cycle.parts) {
    for (; count > 0; --count, step = next_step[step]) roles[step] = role;
  }
  return roles;
}

Cycles find_cycles(std::span<const std::uint32_t> sequence, std::span<const CallStep> steps,
                   const SiteTable& sites) {
  return CycleFinder(sequence, steps, sites).find();
}

}  // namespace cltare
