#include "core/analysis/program/program_calls.h"

#include <algorithm>
#include <utility>

#include "core/model/large_vector.h"

namespace cltare {
namespace {

using Role = ProgramCalls::Role;

Role role_by_name(std::string_view name) {
  if (name == "clFinish") return Role::finish;
  if (name == "clWaitForEvents") return Role::wait_for_events;
  if (name == "clFlush" || name == "clReleaseCommandQueue") return Role::flush;
  return name == "clSetUserEventStatus" ? Role::signal : Role::other;
}

bool is_in_order(const Trace& trace) {
  Nanos latest = 0;
  return (!trace.pulse || trace.pulse->open_calls.empty()) &&
         std::ranges::all_of(trace.calls, [&](const Call& call) {
           return std::exchange(latest, call.begin) <= call.begin && call.begin <= call.end;
         });
}

}  // namespace

ProgramCalls::ProgramCalls(const Trace& trace)
    : calls_(trace.calls), commands_(trace.commands), roles_{Role::other} {
  if (!is_in_order(trace)) {
    Trace sorted{.run = RunInfo{.program = Program{}}};
    make_room(sorted.calls, trace.calls.size() + (trace.pulse ? trace.pulse->open_calls.size() : 0));
    sorted.calls = trace.calls;
    if (!std::ranges::is_sorted(sorted.calls, {}, &Call::begin))
      std::ranges::stable_sort(sorted.calls, {}, &Call::begin);
    if (trace.pulse) sorted.append({.calls = trace.pulse->open_calls});
    for (Call& call : sorted.calls) call.end = std::max(call.end, call.begin);
    sorted_copy_ = std::make_shared<std::vector<Call>>(std::move(sorted.calls));
    calls_ = *sorted_copy_;
  }
  for (const std::string& name : trace.names) roles_.push_back(role_by_name(name));
  make_room(placed_, commands_.size());
  placed_.assign(commands_.size(), no_index);
  for (std::uint32_t index = 0; index < commands_.size(); ++index) {
    // Each id comes from a call, so only a damaged file has a higher one.
    const std::size_t id = std::min(static_cast<std::size_t>(commands_[index].id), calls_.size());
    while (group_starts_.size() <= id / ids_a_group) group_starts_.push_back(index);
  }
}

}  // namespace cltare
