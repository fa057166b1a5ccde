#include "core/analysis/loops/loops.h"

#include <map>
#include <set>

#include "core/analysis/loops/cycles.h"
#include "core/analysis/loops/source_hints.h"
#include "core/model/large_vector.h"

namespace cltare {
namespace {

constexpr std::size_t most_loops = 20;
/// An inner loop with fewer turns in a run is only a part of the outer one's iteration.
constexpr std::int64_t least_turns_in_a_run = 5;
constexpr std::size_t most_sampled_iterations = 2048;

struct ThreadSteps {
  std::vector<std::uint32_t> calls;     ///< Their positions among all.
  std::vector<std::uint32_t> sequence;  ///< The step of each.
  std::vector<CallStep> steps;
  /// One line can launch different kernels, or make different calls.
  std::map<std::tuple<SiteId, NameId, NameId>, std::uint32_t> known;
  Cycles cycles;
};

/// By the threads' ids.
std::vector<ThreadSteps> steps_of_threads(const Recording& recording, const CallIndex& calls,
                                          const SiteTable& sites) {
  std::vector<ThreadSteps> threads(recording.threads.size() + 1);
  for (std::uint32_t index = 0; index < calls.all().size(); ++index) {
    const Call& call = calls.all()[index];
    const SiteId innermost = sites.innermost(call);
    if (innermost == SiteId{} || recording.thread(call.thread) == nullptr) continue;
    const FunctionInfo& function = recording.function(call);
    // Whether a query is repeated often enough to get a site is a matter of luck.
    if (function.role == FunctionRole::query) continue;
    const Command* launch = function.launches() ? calls.command_of(call) : nullptr;
    ThreadSteps& thread = threads[static_cast<std::size_t>(call.thread)];
    const auto [step, is_new] =
        thread.known.try_emplace({innermost, call.name, launch != nullptr ? launch->name : NameId{}},
                                 static_cast<std::uint32_t>(thread.steps.size()));
    if (is_new) thread.steps.push_back({sites.of(call), function.role == FunctionRole::enqueue});
    push(thread.calls, index);
    push(thread.sequence, step->second);
  }
  return threads;
}

/// One cycle, or the cycles of one loop that is reached through different callers.
struct Candidate {
  const ThreadSteps* thread;
  Cycle cycle;
  std::vector<StepRole> roles = thread->cycles.roles_in(cycle);

  [[nodiscard]] SiteId first_site() const { return thread->steps[thread->sequence[cycle.first]].site; }

  /// The line, the call and the kernel of what every turn does.
  [[nodiscard]] std::set<std::tuple<LineId, NameId, NameId>> body(const SiteTable& sites) const {
    std::set<std::tuple<LineId, NameId, NameId>> steps;
    for (const auto& [key, step] : thread->known) {
      if (roles[step] != StepRole::outside && roles[step] != StepRole::occasional)
        steps.emplace(sites[thread->steps[step].site].line, std::get<1>(key), std::get<2>(key));
    }
    return steps;
  }

  /// False, and without a change, if `other` is another loop.
  bool absorb(const Candidate& other, const SiteTable& sites) {
    if (thread != other.thread || cycle.is_inner != other.cycle.is_inner ||
        !is_one_loop_in_source(sites, first_site(), other.first_site()) || body(sites) != other.body(sites))
      return false;
    cycle.first = std::min(cycle.first, other.cycle.first);
    cycle.last = std::max(cycle.last, other.cycle.last);
    for (std::size_t step = 0; step < roles.size(); ++step) {
      if (roles[step] == StepRole::outside) roles[step] = other.roles[step];
    }
    return true;
  }
};

/// Takes a thread's calls in turn, and cuts them into a loop's iterations.
class IterationCutter {
 public:
  IterationCutter(const Recording& recording, const Timing& timing)
      : recording_(recording), timing_(timing) {}

  void add(const Call& call, StepRole role, const SiteTable& sites) {
    using enum StepRole;
    if (role == outside) end_run();
    const bool can_begin =
        role == lead || role == marker || (role == marking_loop && previous_ != marking_loop);
    if (!is_running_ && !can_begin) return;
    const PlacedCommand placed = timing_.placed_command_of(recording_, call).value_or(PlacedCommand{});
    if (!is_running_) {
      if (loop_.runs++ == 0) loop_.site = sites.of(call);
      // Its first command may have to wait for work from before the loop.
      begin_ = done_ = std::max({call.begin, done_, placed.free_from});
      is_running_ = true;
    } else if (can_begin && has_marker_) {
      end_iteration(std::max(call.begin, done_));
    }
    has_marker_ = has_marker_ || role == marker || role == marking_loop;
    if (role != occasional) previous_ = role;
    done_ = std::max({done_, call.end, placed.at.end});
  }

  /// With the wall times of all iterations but the first.
  std::pair<Loop, std::vector<Nanos>> finish() && {
    end_run();
    return {std::move(loop_), std::move(walls_)};
  }

 private:
  void end_iteration(Nanos end) {
    const Interval span{std::exchange(begin_, end), end};
    if (loop_.count() > 0) push(walls_, span.length());
    loop_.extent = {loop_.count() > 0 ? loop_.extent.begin : span.begin, end};
    loop_.span += span.length();
    loop_.iterations.append({{span}, static_cast<std::uint32_t>(loop_.count())});
    done_ = end;
    has_marker_ = false;
  }

  void end_run() {
    if (std::exchange(is_running_, false)) end_iteration(done_);
    previous_ = StepRole::outside;
  }

  const Recording& recording_;
  const Timing& timing_;
  Loop loop_;
  std::vector<Nanos> walls_;
  bool is_running_ = false;
  bool has_marker_ = false;
  StepRole previous_ = StepRole::outside;
  Nanos begin_ = 0;  ///< Of the iteration that is under way.
  Nanos done_ = 0;   ///< When all its calls and commands so far have ended.
};

/// Comparing a loop's uploads can take as long as the loop itself.
void leave_out_tracing(Loop& loop, std::vector<Nanos>& walls, const Activities& activities,
                       const Budget& whole) {
  for (Budgets* budgets : {&loop.first, &loop.later.budgets, &loop.later.typical})
    budgets->overall = budgets->overall.without_tracing();
  if (100 * whole.tracing() < whole.wall()) return;
  loop.iterations.for_each([&](const Item& iteration) {
    const Nanos tracing = budget_of(activities.together(), iteration.activity.span).tracing();
    loop.span -= tracing;
    if (iteration.source > 0) walls[iteration.source - 1] -= tracing;
  });
}

void add_budgets(Loop& loop, std::vector<Nanos> walls, const Activities& activities, Interval life) {
  const auto region_of = [](Interval span) {
    return Region{.phase = Phase::iteration, .span = span, .finished = true};
  };
  loop.before = budgets_of(activities, region_of({life.begin, std::max(life.begin, loop.extent.begin)}));
  loop.first = budgets_of(activities, region_of(loop.span_of(0, 0)));
  std::vector<Region> sample;
  const std::size_t size = std::min(walls.size(), most_sampled_iterations);
  for (std::size_t index = 0; index < size; ++index) {
    // At even strides, a sample could hit only the turns that have a check.
    const std::size_t offset = (index * 0x9E3779B1U >> 8) % (walls.size() / size);
    const std::size_t position = 1 + index * walls.size() / size + offset;
    sample.push_back(region_of(loop.span_of(position, position)));
  }
  loop.later = find_steady(activities, sample, Phase::iteration).value_or(Steady{});
  const Budget whole = budget_of(activities.together(), loop.extent);
  if (whole.tracing() > 0) leave_out_tracing(loop, walls, activities, whole);
  loop.later.spread = spread_of(walls);
  loop.later.walls = std::move(walls);
  // Compiling recurs only if most iterations do it, and then the median has it.
  const double usual = static_cast<double>(loop.later.spread.median) * static_cast<double>(loop.count());
  loop.recurring_time = std::max(loop.span - whole[Category::compile],
                                 static_cast<Nanos>(std::min(usual, static_cast<double>(loop.span))));
}

Nanos work_in(const Budget& budget) {
  using enum Category;
  return budget[compute] + budget[upload] + budget[download] + budget[copy] + budget[launch] + budget[sync] +
         budget[wait];
}

}  // namespace

Interval Loop::span_of(std::size_t from, std::size_t to) const {
  const auto span_at = [&](std::size_t position) {
    PackedItems::Cursor cursor = iterations.start_of(position / PackedItems::items_per_block);
    for (std::size_t skip = position % PackedItems::items_per_block; skip > 0; --skip)
      iterations.read(cursor);
    return iterations.read(cursor).activity.span;
  };
  return {span_at(from).begin, span_at(to).end};
}

std::size_t Loop::iteration_at(Nanos time) const {
  std::size_t position = 0;
  iterations.walk_from(time, [&](const Item& iteration) {
    position = iteration.activity.span.begin <= time ? iteration.source : std::max(iteration.source, 1U) - 1;
    return iteration.activity.span.begin <= time;
  });
  return position;
}

std::vector<Loop> find_loops(const Recording& recording, const Timing& timing, const Activities& activities,
                             const SiteTable& sites, Interval life) {
  if (sites.size() == 1) return {};
  const std::span calls = timing.calls.all();
  std::vector<ThreadSteps> threads = steps_of_threads(recording, timing.calls, sites);
  std::vector<std::pair<const ThreadSteps*, const Cycle*>> candidates;
  for (ThreadSteps& thread : threads) {
    thread.cycles = find_cycles(thread.sequence, thread.steps, sites);
    for (const Cycle& cycle : thread.cycles.all) {
      if (!cycle.is_inner || cycle.turns >= least_turns_in_a_run * cycle.runs)
        candidates.emplace_back(&thread, &cycle);
    }
  }
  // A loop that only enqueues is over quickly, and the thread's next call is the first to wait for it.
  std::ranges::stable_sort(candidates, std::greater{}, [&](const auto& candidate) {
    const auto& [thread, cycle] = candidate;
    const std::size_t next = std::min(cycle->last + 1, thread->calls.size() - 1);
    return std::pair(!cycle->is_inner,
                     calls[thread->calls[next]].end - calls[thread->calls[cycle->first]].begin);
  });
  candidates.resize(std::min(candidates.size(), most_loops));

  std::vector<Candidate> distinct;
  for (const auto& [thread, cycle] : candidates) {
    Candidate next{thread, *cycle};
    if (std::ranges::none_of(distinct, [&](Candidate& earlier) { return earlier.absorb(next, sites); }))
      distinct.push_back(std::move(next));
  }

  std::vector<Loop> loops;
  for (const auto& [thread, cycle, roles] : distinct) {
    IterationCutter cutter(recording, timing);
    for (std::size_t position = cycle.first; position <= cycle.last; ++position)
      cutter.add(calls[thread->calls[position]], roles[thread->sequence[position]], sites);
    auto [loop, walls] = std::move(cutter).finish();
    if (walls.empty()) continue;
    loop.thread = calls[thread->calls.front()].thread;
    loop.is_inner = cycle.is_inner;
    loops.emplace_back(std::move(loop)).later.walls = std::move(walls);
  }
  // The steps go first, since they and the budgets each need much memory.
  threads.clear();
  for (Loop& loop : loops) add_budgets(loop, std::move(loop.later.walls), activities, life);
  std::ranges::stable_sort(loops, std::greater{}, &Loop::recurring_time);
  return loops;
}

std::vector<Region> outline_of(std::vector<Region> marked, const std::vector<Loop>& loops) {
  constexpr double least_share_of_longest = 0.02;
  if (loops.empty() || marked.empty()) return marked;
  std::vector<Region> outline = std::move(marked);
  Interval before{outline[0].span.begin, latest_time};
  for (std::uint32_t index = 0; index < loops.size(); ++index) {
    if (index > 0 && fraction(loops[index].span, loops[0].span) < least_share_of_longest) continue;
    outline.push_back({.phase = Phase::loop, .span = loops[index].extent, .finished = true, .loop = index});
    before.end = std::min(before.end, loops[index].extent.begin);
  }
  if (!before.empty()) outline.push_back({.phase = Phase::before_loops, .span = before, .finished = true});
  std::ranges::stable_sort(outline, {},
                           [](const Region& one) { return std::pair(one.span.begin, -one.span.end); });
  const auto is_on_thread_of = [&](const Region& outer, const Region& inner) {
    return !outer.loop || (inner.loop && loops[*outer.loop].thread == loops[*inner.loop].thread);
  };
  for (std::uint32_t index = 1; index < outline.size(); ++index) {
    Region& region = outline[index];
    for (std::uint32_t outer = index; outer-- > 0 && !region.parent && region.phase >= Phase::before_loops;) {
      if (outline[outer].span.end >= region.span.end && is_on_thread_of(outline[outer], region))
        region.parent = outer;
    }
  }
  return outline;
}

bool loops_dominate_run(const std::vector<Loop>& loops, const Budget& total, const Activities& activities) {
  constexpr double least_share = 1.0 / 3;
  Nanos work = 0;
  Nanos span = 0;
  for (const Loop& loop : loops) {
    if (loop.is_inner) continue;
    work += work_in(budget_of(activities.together(), loop.extent));
    span += loop.span;
    if (fraction(work, work_in(total)) >= least_share || fraction(span, total.wall()) >= least_share)
      return true;
  }
  return false;
}

}  // namespace cltare
