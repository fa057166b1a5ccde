// Time that a program's own view leaves out: its code between the calls, and all that its events don't cover.
#include <set>

#include "core/analysis/findings/busy_functions.h"
#include "core/analysis/findings/remedies.h"
#include "core/analysis/findings/rules.h"
#include "core/analysis/replay/tracing_cost.h"

namespace cltare::rules {
namespace {

using enum Category;
using evidence::HostBound;

constexpr Nanos least_idle_time = 20 * millisecond;
constexpr double least_idle_share = 0.2;
/// Every program takes a while to start and to end.
constexpr Nanos least_time_outside_work = second;
constexpr double least_share_outside_work = 0.5;
/// Less will do where samples show that it is the program's work, and no part of starting.
constexpr Nanos least_named_time = 500 * millisecond;
constexpr double least_named_share = 0.25;
constexpr std::int64_t least_turns = 5;
/// A shorter pause is the cost of making the next call, in a binding or a library.
constexpr Nanos shortest_own_work = 100 * microsecond;
constexpr Nanos longest_in_binding = millisecond;
constexpr double least_busy_share_of_idle = 0.25;

constexpr double most_covered_share = 1.0 / 3;
constexpr Nanos least_uncovered_time = 5 * millisecond;

/// From the first of those commands' calls to the end of the last.
Interval span_of_commands(const Timing& timing, bool only_kernels) {
  Interval span;
  for (const DeviceTiming& device : timing.devices) {
    const auto counts = [&](std::size_t index) {
      return !only_kernels || device.commands[index].record->kind == CommandKind::kernel;
    };
    std::size_t first = 0;
    std::size_t end = device.commands.size();
    while (first < end && !counts(first)) ++first;
    while (first < end && !counts(end - 1)) --end;
    if (first < end)
      span = hull(span, {device.commands[first].enqueue.begin, device.commands[end - 1].at.end});
  }
  return span;
}

/// One that repeats says more than a thread's one long wait for the others.
const OwnCode& most_idle(const std::vector<OwnCode>& rows) {
  return *std::ranges::max_element(
      rows, {}, [](const OwnCode& row) { return row.device_idle / (row.count > 1 ? 1 : 2); });
}

/// Whether the thread and its helpers had too little to do in the stretch to explain the devices' idle time.
bool is_mostly_sleep(const OwnCode& row) {
  const StateTimes states = row.states();
  const Nanos idle =
      Interval{bounded_sum(states.of_helpers, states[Sample::State::preempted]), row.asleep}.length();
  return 2 * (row.time - idle) < row.device_idle;
}

const Pauses* pauses_after(const Profile& analysis, SiteId site) {
  const auto found = std::ranges::find(analysis.pauses, site, &Pauses::from);
  return found != analysis.pauses.end() ? &*found : nullptr;
}

HostBound::Cause cause_of(const SiteTable& sites, const OwnCode& row, const Budget& budget, Nanos idle) {
  using enum HostBound::Cause;
  if (is_mostly_sleep(row)) return asleep;
  if (row.count < least_turns) return own_work;
  // A thread that waits for others' work needs their result.
  if (row.states().of_helpers > row.running()) return own_work;
  // Between two calls of one line of Python there is only the binding.
  const bool is_in_binding = is_python(sites, row.to) && sites[row.from].line == sites[row.to].line &&
                             row.time / row.count < longest_in_binding;
  const bool is_spread = 4 * row.device_idle < idle;
  if (row.time / row.count < shortest_own_work || is_in_binding || is_spread) return many_calls;
  return fraction(budget[compute] + budget[upload] + budget[download], idle) >= least_busy_share_of_idle
             ? taking_turns
             : own_work;
}

/// The thread no longer sleeps after the calls at those sites.
Edit without_sleep(const ProfiledRun& run, const std::vector<OwnCode>& rows, Interval place,
                   bool only_polls) {
  std::set<SiteId> after;
  for (const OwnCode& row : rows) {
    const Pauses* pauses = pauses_after(run.analysis, row.from);
    if (row.count > 1 && is_mostly_sleep(row) && pauses != nullptr && pauses->kind == Pauses::Kind::nap &&
        (pauses->polls || !only_polls))
      after.insert(row.from);
  }
  if (after.empty()) return nullptr;
  return [&recording = run.recording, &sites = run.analysis.sites, after, place,
          is_after = std::vector<bool>(run.recording.threads.size() + 1)](Step& step) mutable {
    const std::size_t thread = recording.thread_slot(step.record->thread);
    if (is_after[thread] && step.record->begin >= place.begin) step.asleep = 0;
    if (const SiteId site = sites.of(*step.record); site != SiteId{}) is_after[thread] = after.contains(site);
  };
}

/// Blames the lines by all the own code before their calls, which a line of arrays makes many of.
Finding with_busiest_line(const Profile& analysis, const std::vector<OwnCode>& rows, Finding finding) {
  Blame blame(analysis);
  for (const OwnCode& row : rows) blame.add(row.to, row.time);
  finding.sites = blame.sites();
  auto& seen = std::get<HostBound>(finding.evidence);
  OwnCode all{.to = finding.site()};
  for (const OwnCode& row : rows) {
    if (row.to == all.to) all.add(row);
  }
  seen = {seen.cause, seen.span, seen.idle, all.to, all.to, all.count, all.time, all.asleep};
  finding.proposals = {{Remedy::fewer_calls}};
  return finding;
}

/// Only a nap is lost time. A pace is the program's aim, and input comes when it comes.
void explain_pauses(const ProfiledRun& run, const std::vector<OwnCode>& rows, Finding& finding) {
  auto& seen = std::get<HostBound>(finding.evidence);
  const Pauses* pauses = pauses_after(run.analysis, seen.from);
  if (pauses != nullptr) seen.waits_for = pauses->polls ? Sample::State::sleep : pauses->seen;
  if (pauses != nullptr && pauses->kind == Pauses::Kind::nap) {
    finding.proposals = {{Remedy::remove_sleep,
                          {without_sleep(run, rows, finding.place, pauses->polls)},
                          pauses->polls ? Basis::observed : Basis::assumed}};
    return;
  }
  seen.cause = pauses != nullptr && pauses->kind == Pauses::Kind::paced ? HostBound::Cause::paced
                                                                        : HostBound::Cause::input;
  finding.cost = 0;
  finding.proposals = {{Remedy::none}};
  if (pauses == nullptr || !pauses->sets_pace()) return;
  seen.period = pauses->period;
  // A kernel may run on while the thread sleeps.
  seen.headroom = static_cast<Nanos>(static_cast<double>(seen.period) * fraction(seen.idle, seen.span));
  seen.headroom = std::min(seen.headroom, pauses->length);
}

/// Where the remedy is to speed the code up, its hottest line is the one to change.
Finding with_functions(const Profile& analysis, const std::vector<OwnCode>& rows, Finding finding) {
  auto& seen = std::get<HostBound>(finding.evidence);
  seen.functions = busiest_functions(analysis, rows, seen.idle, span_of_commands(analysis.timing, true));
  std::vector<SiteId> lines;
  for (const HostBound::Function& one : seen.functions) {
    if (one.site == SiteId{} && lines.empty()) return finding;
    if (analysis.sites[one.site].frame->line > 0) lines.push_back(one.site);
  }
  if (finding.remedy() == Remedy::speed_up_own_code && !lines.empty()) finding.sites.clear();
  finding.sites.insert(finding.sites.end(), lines.begin(), lines.end());
  return finding;
}

std::optional<Finding> idle_within(const ProfiledRun& run, Interval place, Nanos least_time,
                                   double least_share) {
  const auto& [recording, analysis] = run;
  const Budget budget = budget_of(analysis.activities.together(), place);
  const Nanos in_layer = budget.tracing() + unrecorded_tracing_time(recording);
  const Nanos idle = budget[host] - in_layer;
  const auto is_large = [&](Nanos time, double share) {
    return fraction(time, place.length() - in_layer) >= share;
  };
  // Fewer calls would save their launches too.
  const bool is_large_with_launches =
      is_large(idle, least_share / 2) && is_large(idle + budget[launch] + budget[sync], 1.5 * least_share);
  if (idle < least_time || !(is_large(idle, least_share) || is_large_with_launches)) return std::nullopt;
  std::vector<OwnCode> rows = total_own_code(recording, analysis, analysis.activities, analysis.sites, place);
  for (OwnCode& row : rows) {
    row.time -= row.tracing;
    row.device_idle = Interval{row.tracing, row.device_idle}.length();
  }
  HostBound seen{.span = place.length(), .idle = idle};
  Finding finding{seen, idle, place, {{Remedy::speed_up_own_code}}};
  Nanos explained = 0;
  for (const OwnCode& row : rows) explained = bounded_sum(explained, row.device_idle);
  // The code before a thread's first call has no row. A command can wait for it through a user event.
  if (4 * explained < idle) {
    Blame setters(analysis);
    for (const Call& call : analysis.timing.signals)
      setters.add(place.contains(call.begin) ? &call : nullptr);
    finding.sites = setters.sites();
    return is_large(idle, least_share) ? std::optional(finding) : std::nullopt;
  }
  const OwnCode& row = most_idle(rows);
  seen = {cause_of(analysis.sites, row, budget, idle),
          place.length(),
          idle,
          row.from,
          row.to,
          row.count,
          row.time,
          row.asleep};
  finding.evidence = seen;
  for (const SiteId site : {row.to, row.from}) {
    if (site != SiteId{}) finding.sites.push_back(site);
  }
  if (seen.cause == HostBound::Cause::many_calls) return with_busiest_line(analysis, rows, finding);
  if (!is_large(idle, least_share)) return std::nullopt;
  if (seen.cause == HostBound::Cause::asleep) {
    explain_pauses(run, rows, finding);
  } else if (const auto step = host_step_on_device(run, finding.sites, true);
             step && 2 * row.states().of_helpers < row.time) {
    finding.proposals.insert(finding.proposals.begin(), *step);
  }
  if (seen.cause == HostBound::Cause::taking_turns)
    finding.proposals.insert(finding.proposals.begin(), {Remedy::overlap, running_ahead(run, place)});
  return with_functions(analysis, rows, std::move(finding));
}

/// Of a stretch outside the work, if its code is known and is a good part of the run.
std::optional<Finding> busy_within(const ProfiledRun& run, Interval place) {
  const auto least_time =
      std::max(least_named_time,
               static_cast<Nanos>(least_named_share * static_cast<double>(run.analysis.total.span.length())));
  std::optional<Finding> found = idle_within(run, place, least_time, least_named_share);
  const auto* seen = found ? std::get_if<HostBound>(&found->evidence) : nullptr;
  return seen != nullptr && seen->cause == HostBound::Cause::own_work && !seen->functions.empty() &&
                 seen->functions[0].when != HostBound::Function::When::importing
             ? found
             : std::nullopt;
}

void host_bound(const Whole<UsersCalls>& run, Findings& findings) {
  const Profile& analysis = run.analysis;
  if (analysis.total.overall[compute] == 0 || !knows_idle_time(analysis.timing)) return;
  const Interval work = overlap(span_of_commands(analysis.timing, true), analysis.total.span);
  const Interval all = analysis.total.span;
  const auto lead_of = [&](const Finding& finding) {
    const auto& functions = std::get<HostBound>(finding.evidence).functions;
    return functions.empty() ? FunctionId{} : analysis.sites[functions[0].site].function;
  };
  Findings all_found;
  // Of two about one function, the larger stays.
  const auto add = [&](const std::optional<Finding>& found) {
    if (!found) return false;
    const auto same = std::ranges::find(all_found, lead_of(*found), lead_of);
    if (same == all_found.end())
      all_found.push_back(*found);
    else if (found->cost > same->cost)
      *same = *found;
    return true;
  };
  if (add(idle_within(run, work, least_idle_time, least_idle_share))) {
    add(busy_within(run, {all.begin, work.begin}));
    add(busy_within(run, {work.end, all.end}));
  } else if (!add(idle_within(run, all, least_time_outside_work, least_share_outside_work))) {
    add(busy_within(run, all));
  }
  findings.insert(findings.end(), all_found.begin(), all_found.end());
}

void partial_timing(const Whole<UsersCalls>& run, Findings& findings) {
  const Profile& analysis = run.analysis;
  if (!analysis.own_timing) return;
  const Budget& covered = analysis.own_timing->covered;
  for (const bool is_whole_run : {false, true}) {
    const Interval place = is_whole_run
                               ? analysis.total.span
                               : hull(span_of_commands(analysis.timing, false), analysis.own_timing->span);
    const Budget rest = budget_of(analysis.activities.together(), place).without_tracing().without(covered);
    const Nanos uncovered = rest.wall() - unrecorded_tracing_time(run.recording);
    if (uncovered < (is_whole_run ? least_time_outside_work : least_uncovered_time) ||
        fraction(covered.wall(), covered.wall() + uncovered) > most_covered_share)
      continue;
    const evidence::PartialTiming seen{analysis.own_timing->commands, covered.wall(), rest, is_whole_run};
    // Timing more saves nothing, so it has no cost.
    findings.push_back(
        {seen, 0, place, {{Remedy::use_clock}}, Blame(analysis).add({rest.largest()}).sites()});
    return;
  }
}

}  // namespace

void check_own_time(const ProfiledRun& run, Findings& findings) {
  apply_rules(run, findings, host_bound, partial_timing);
}

}  // namespace cltare::rules
