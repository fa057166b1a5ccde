#include "core/analysis/safety/safety.h"

#include "core/analysis/safety/content_check.h"
#include "core/analysis/safety/join_check.h"
#include "core/analysis/safety/order_check.h"

namespace cltare {
namespace {

bool counts_on_waits(const FunctionInfo& function) {
  using enum ApiFunction;
  return function.id == clGetEventProfilingInfo || function.id == clSetUserEventStatus ||
         function.id == clSVMFree || function.id == clMemFreeINTEL;
}

}  // namespace

std::optional<Hazard> find_hazard(const Recording& recording, const Graph& graph, const SiteTable& sites,
                                  const Rewrite& change) {
  if (change.fates.empty()) return std::nullopt;
  const bool knows_memory = recording.program() != nullptr && recording.program()->knows_memory;
  safety::Hazards hazards(knows_memory);
  safety::OrderCheck order(recording, graph, hazards);
  safety::ContentCheck contents(recording, graph, change, hazards);
  safety::JoinCheck joins(recording, sites, hazards);
  for (std::size_t position = 0; const Call& call : graph.timing.calls.all()) {
    const Fate fate = change.fates[position++];
    const FunctionInfo& function = recording.function(call);
    if (call.result != 0) continue;
    if (const Command* command = graph.timing.calls.command_of(call)) {
      order.add_command(call, *command, fate);
      contents.add_command(call, *command, fate);
      joins.add_command(call, *command, fate);
    } else if (is_wait(function, call)) {
      order.add_wait(call, fate);
    } else if (const Allocation* made = recording.allocation(call)) {
      contents.add_buffer(call, *made, fate);
      if (fate >= Fate::reused) order.reuse_buffer(call);
    } else if (counts_on_waits(function)) {
      order.need_all_ended();
    }
    if (hazards.worst() && is_sure(*hazards.worst())) return hazards.worst();
  }
  return knows_memory ? hazards.worst() : Hazard::unrecorded;
}

}  // namespace cltare
