#include "core/analysis/timing/placed_commands.h"

#include <algorithm>
#include <numeric>

#include "core/model/large_vector.h"

namespace cltare {

void PlacedCommands::reserve(std::size_t count) {
  make_room(entries_, count);
}

void PlacedCommands::push_back(const PlacedCommand& command) {
  if (size() % entries_per_base == 0) bases_.push_back(command.enqueue.begin);
  push(entries_, {});
  set(size() - 1, command);
}

void PlacedCommands::set(std::size_t index, const PlacedCommand& command) {
  Entry& entry = entries_[index];
  if (entry.is_whole) {
    whole_[entry.index] = command;
    return;
  }
  const Nanos base = bases_[index / entries_per_base];
  bool fits = true;
  const auto narrow = [&](Nanos time) {
    const auto distance = static_cast<std::int32_t>(time - base);
    fits &= base + distance == time;
    return distance;
  };
  const HostTimes& at = command.at;
  entry.times = {narrow(at.queued),
                 narrow(at.submit),
                 narrow(at.start),
                 narrow(at.end),
                 narrow(command.enqueue.begin),
                 narrow(command.enqueue.end),
                 narrow(command.free_from),
                 narrow(command.ready)};
  const std::size_t place = fits ? command.record - records_ : whole_.size();
  entry.index = place & ((1U << index_bits) - 1);
  entry.is_whole = !fits;
  entry.stalled_in_call = command.stalled_in_call;
  entry.stalled_in_queue = command.stalled_in_queue;
  entry.is_start_inferred = command.is_start_inferred;
  entry.stall_cause = (std::ranges::find(stall_causes, command.stall_cause) - stall_causes.begin()) & 3;
  if (!fits) push(whole_, command);
}

std::vector<std::uint32_t> order_of_starts(const PlacedCommands& commands) {
  std::vector<std::uint32_t> order(commands.size());
  std::iota(order.begin(), order.end(), 0);
  const auto start = [&](std::uint32_t index) { return commands[index].at.start; };
  if (!std::ranges::is_sorted(order, {}, start)) std::ranges::stable_sort(order, {}, start);
  return order;
}

}  // namespace cltare
