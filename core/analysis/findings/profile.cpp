#include "core/analysis/findings/profile.h"

namespace cltare {

const Pauses* Profile::pace() const {
  const auto found = std::ranges::find_if(pauses, [&](const Pauses& one) {
    return one.sets_pace() && 10 * bounded_product(one.length, std::ssize(one.wakes)) >= total.overall.wall();
  });
  return found != pauses.end() ? &*found : nullptr;
}

std::launch launch_policy(const Recording& recording) {
  constexpr std::size_t events_worth_a_thread = 100'000;
  // While a program runs, the cores are its own.
  return recording.outcome && recording.events() > events_worth_a_thread ? std::launch::async
                                                                         : std::launch::deferred;
}

bool is_fully_recorded(const Recording& program) {
  return program.gaps().empty() && !program.program()->is_recorded_in_part();
}

Nanos origin_of(const Profile& analysis) {
  return analysis.regions.empty() ? 0 : analysis.regions.front().span.begin;
}

std::string command_name(const Recording& recording, const Command& command) {
  std::string name(recording.name(command.name));
  if (command.kind == CommandKind::kernel) return name;
  return std::string(word(command.kind)) + (name.empty() ? "" : " " + name);
}

Nanos hidden_copy_time(const Profile& analysis, DeviceIndex device, Interval span) {
  Nanos hidden = 0;
  for (const PlacedCommand& command : analysis.timing.devices[device].commands) {
    const Category category = category_of(command.record->kind);
    const Interval running = overlap(command.running(), span);
    if (running.empty() || (category != Category::upload && category != Category::download)) continue;
    hidden = bounded_sum(hidden, budget_of(analysis.activities.devices[device], running)[Category::compute]);
  }
  return hidden;
}

}  // namespace cltare
