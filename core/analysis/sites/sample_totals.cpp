#include "core/analysis/sites/sample_totals.h"

#include <numeric>
#include <set>

namespace cltare {
namespace {

template <class Key, class Weight>
std::vector<Key> heaviest_first(const std::map<Key, Weight>& weights) {
  std::vector<Key> keys;
  keys.reserve(weights.size());
  for (const auto& [key, weight] : weights) keys.push_back(key);
  std::ranges::stable_sort(keys, std::greater{}, [&](Key key) { return weights.at(key); });
  return keys;
}

/// The outermost function that a charged site calls, past the wrappers that are inlined into it.
SiteId callee_of(const SiteTable& sites, SiteId innermost) {
  const SiteId charged = sites[innermost].charged;
  SiteId callee{};
  for (SiteId site = innermost; site != charged && site != SiteId{}; site = sites[site].caller) {
    if (callee == SiteId{} || sites[site].location != sites[charged].location) callee = site;
  }
  return callee;
}

Charge charge_of(const SiteTable& sites, const std::vector<const SampleTotal*>& samples) {
  Charge charge;
  std::map<SiteId, Nanos> by_site;
  std::map<FunctionId, std::pair<Nanos, SiteId>> by_callee;
  for (const SampleTotal* one : samples) {
    charge.count += one->count;
    charge.times.add(*one);
    Nanos& own = by_site[sites[one->site].charged];
    own = bounded_sum(own, one->time);
    const SiteId callee = callee_of(sites, one->site);
    auto& called = by_callee[sites[callee].function];
    called = {bounded_sum(called.first, one->time), callee};
  }
  charge.sites = heaviest_first(by_site);
  const auto [time, callee] = by_callee[heaviest_first(by_callee).front()];
  if (time > charge.times.all() / 2) charge.callee = callee;
  return charge;
}

void sort_longest_first(std::vector<Charge>& charges) {
  std::ranges::stable_sort(charges, std::greater{}, [](const Charge& one) { return one.times.all(); });
}

}  // namespace

void SampleCounter::add(const SampleTotal& more) {
  const auto [entry, is_new] = totals_.try_emplace({more.site, more.state, more.is_helpers}, more);
  if (is_new) return;
  SampleTotal& total = entry->second;
  total.count = bounded_sum(total.count, more.count);
  total.time = bounded_sum(total.time, more.time);
  total.short_waits += more.short_waits;
}

void SampleCounter::add(const SiteTable& sites, const Sample& sample, Interval span, bool is_helpers) {
  constexpr Nanos longest_short_wait = 60 * millisecond;
  if (span.empty()) return;
  const bool is_short_wait = sample.state >= Sample::State::blocked && sample.stack != StackId{} &&
                             sample.length < longest_short_wait;
  const std::int64_t count =
      sample.is_on_core() ? 1 : std::min<Nanos>(span.length() / sampling_period, INT32_MAX);
  add({sites.innermost(sample), sample.state, is_helpers, count, span.length(), is_short_wait ? 1 : 0});
}

std::vector<SampleTotal> SampleCounter::totals() const {
  std::vector<SampleTotal> all;
  all.reserve(totals_.size());
  for (const auto& [key, total] : totals_) all.push_back(total);
  return all;
}

std::vector<SampleTotal> total_samples(const HostThreads& threads, const SiteTable& sites, Interval range) {
  SampleCounter counter;
  for (const HostThread& thread : threads.by_slot) {
    for (const auto& [span, sample, is_helpers] : thread.times) {
      if (!is_helpers) counter.add(sites, *sample, overlap(span, range), false);
    }
  }
  for (const Sample* sample : threads.of_helpers)
    counter.add(sites, *sample, overlap(sample->span(), range), false);
  return counter.totals();
}

Nanos unplaced_system_time(std::span<const SampleTotal> samples) {
  Nanos time = 0;
  for (const SampleTotal& one : samples) {
    if (one.site == SiteId{} && one.state == Sample::State::system) time = bounded_sum(time, one.time);
  }
  return time;
}

void place_short_waits(std::vector<SampleTotal>& samples) {
  constexpr std::int64_t least_short_waits = 3;
  const auto missed = std::ranges::find_if(samples, [](const SampleTotal& one) {
    return one.site == SiteId{} && one.state == Sample::State::blocked;
  });
  std::int64_t short_waits = 0;
  for (const SampleTotal& one : samples) short_waits += one.short_waits;
  if (missed == samples.end() || short_waits < least_short_waits) return;
  const Nanos each = missed->time / short_waits;
  samples.erase(missed);
  for (SampleTotal& one : samples) {
    one.time = bounded_sum(one.time, each * one.short_waits);
    one.count = bounded_sum(one.count, each * one.short_waits / sampling_period);
  }
}

Nanos StateTimes::all() const {
  return std::accumulate(by_state.begin(), by_state.end(), Nanos{0}, bounded_sum);
}

void StateTimes::add(const SampleTotal& more) {
  Nanos& time = by_state.at(static_cast<std::size_t>(more.state));
  time = bounded_sum(time, more.time);
  if (more.is_helpers) of_helpers = bounded_sum(of_helpers, more.time);
}

std::vector<Charge> charge_functions(const SiteTable& sites, std::span<const SampleTotal> samples) {
  std::map<FunctionId, std::map<std::uint32_t, std::vector<const SampleTotal*>>> by_function;
  for (const SampleTotal& one : samples) {
    const Site& charged = sites[sites[one.site].charged];
    if (one.site != SiteId{}) by_function[charged.function][charged.frame->line].push_back(&one);
  }
  std::vector<Charge> functions;
  for (const auto& [function, by_line] : by_function) {
    std::vector<const SampleTotal*> all;
    for (const auto& [line, some] : by_line) all.insert(all.end(), some.begin(), some.end());
    Charge charge = charge_of(sites, all);
    if (charge.count < least_trusted_samples) continue;
    for (const auto& [line, some] : by_line) charge.lines.push_back(charge_of(sites, some));
    sort_longest_first(charge.lines);
    functions.push_back(std::move(charge));
  }
  sort_longest_first(functions);
  return functions;
}

std::vector<FunctionTotal> total_functions(const SiteTable& sites, std::span<const SampleTotal> samples,
                                           std::int64_t least_samples) {
  struct Account {
    FunctionTotal total;
    std::int64_t count = 0;
    /// A line that does the work is hotter than one that calls another of the user's functions.
    std::map<LineId, std::tuple<Nanos, Nanos, SiteId>> lines;
  };
  const auto add = [](Nanos& sum, bool counts, Nanos time) { sum = bounded_sum(sum, counts ? time : 0); };
  std::map<FunctionId, Account> accounts;
  for (const SampleTotal& one : samples) {
    const bool is_on_core = one.state <= Sample::State::system;
    std::set<FunctionId> seen;
    for (SiteId site = one.site; site != SiteId{}; site = sites[site].caller) {
      if (!seen.insert(sites[site].function).second) continue;
      Account& account = accounts[sites[site].function];
      const bool is_charged = sites[site].function == sites[sites[one.site].charged].function;
      add(account.count, is_on_core || is_charged, one.count);
      add(account.total.total, is_on_core, one.time);
      add(account.total.self, is_on_core && is_charged, one.time);
      add(account.total.waiting, !is_on_core && is_charged, one.time);
      auto& [own, all, example] = account.lines[sites[site].line];
      add(own, is_charged, one.time);
      add(all, true, one.time);
      example = site;
    }
  }
  std::vector<FunctionTotal> totals;
  for (auto& [function, account] : accounts) {
    const SiteId site = account.total.site =
        std::get<SiteId>(account.lines[heaviest_first(account.lines).front()]);
    const bool says_nothing =
        account.total.self + account.total.waiting == 0 && sites[site].frame->function.empty();
    if (account.count >= least_samples && !says_nothing) totals.push_back(account.total);
  }
  std::ranges::stable_sort(totals, std::greater{},
                           [](const FunctionTotal& one) { return std::pair(one.self, one.total); });
  return totals;
}

}  // namespace cltare
