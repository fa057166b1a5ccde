// The edits that several rules' remedies share.
#pragma once

#include <numeric>

#include "core/analysis/findings/finding.h"
#include "core/analysis/findings/profile.h"

namespace cltare {

/// Drivers take less than this to hand a command over, unless they must place its buffers first.
constexpr Nanos longest_plain_launch = 20 * microsecond;

using Calls = std::vector<const Call*>;

Rewrite with_fate(const ProfiledRun& run, const Calls& calls, Fate fate, Edit timing = nullptr);

/// The calls take no more time. In Python, the calls and the short pauses that lead up to each go with it,
/// since they are the binding's.
Edit without_calls(const ProfiledRun& run, const Calls& calls);
inline Rewrite dropping(const ProfiledRun& run, const Calls& calls, Fate fate = Fate::dropped) {
  return with_fate(run, calls, fate, without_calls(run, calls));
}

/// The program enqueues each step before it waits for the one before, so no wait in `place` holds it up.
Rewrite running_ahead(const ProfiledRun& run, Interval place);

/// The uploads, and the buffers that are made with data, get it from a copy on the device.
Rewrite copying(const ProfiledRun& run, const Calls& uploads, Fate fate = Fate::copied);

/// The host's work between each download and the upload of the same memory moves to the device, where it is
/// taken to cost nothing. None unless that happens again and again, at one of those lines if any are given.
/// With `must_change`, data that was seen to go back as it came doesn't count. In any case, work beside such
/// data stays.
std::optional<Proposal> host_step_on_device(const ProfiledRun& run, const std::vector<SiteId>& lines,
                                            bool must_change = false);
/// The lines for which that has a proposal move to the front, in their order.
void put_host_steps_first(const ProfiledRun& run, std::vector<SiteId>& lines);

/// Keeps the few findings that cost most, in that order, since each is checked against the whole run.
/// `propose` gives the proposals of the one at a position.
void add_costliest_lines(std::vector<Finding> lines, std::vector<Finding>& findings, const auto& propose) {
  constexpr std::size_t most_lines = 8;
  std::vector<std::size_t> order(lines.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t line) { return lines[line].cost; });
  for (const std::size_t line : std::span(order).first(std::min(order.size(), most_lines))) {
    lines[line].is_of_one_line = true;
    lines[line].proposals = propose(line);
    findings.push_back(std::move(lines[line]));
  }
}

/// A list with that site, unless there is none.
inline std::vector<SiteId> site_list(SiteId site) {
  return site != SiteId{} ? std::vector{site} : std::vector<SiteId>{};
}

}  // namespace cltare
