#include "core/analysis/timing/placed_commands.h"

#include <algorithm>
#include <numeric>

#include "core/model/large_vector.h"

namespace cltare {

void PlacedCommands::reserve(std::size_t count) {
  make_room(entries_, count);
}

void PlacedCommands::push_back(const PlacedCommand& command) {
  push(entries_, {});
  set(size() - 1, command);
}

void PlacedCommands::set(std::size_t index, const PlacedCommand& command) {
  Entry& entry = entries_[index];
  if (entry.is_whole) {
    whole_[entry.index] = command;
    return;
  }
  const Nanos base = command.call->begin;
  bool fits = true;
  const auto narrow = [&](Nanos time) {
    const auto distance = static_cast<std::int32_t>(time - base);
    fits &= base + distance == time;
    return distance;
  };
  const HostTimes& at = command.at;
  entry.times = {narrow(at.queued), narrow(at.submit), narrow(at.start), narrow(at.end),
                 narrow(command.free_from)};
  const auto* const ready = std::ranges::find(entry.times, narrow(command.ready));
  fits &= ready != entry.times.end() || command.ready == base;
  entry.ready = (ready - entry.times.begin()) & 7;
  const std::size_t place = fits ? command.record - records_ : whole_.size();
  entry.index = place & ((1U << index_bits) - 1);
  entry.call = (command.call - calls_) & ((1U << index_bits) - 1);
  entry.is_whole = !fits;
  entry.stalled_in_call = command.stalled_in_call;
  entry.stalled_in_queue = command.stalled_in_queue;
  entry.is_start_inferred = command.is_start_inferred;
  entry.stall_cause = (std::ranges::find(stall_causes, command.stall_cause) - stall_causes.begin()) & 3;
  if (!fits) push(whole_, command);
}

std::vector<std::uint32_t> PlacedCommands::order_if_unsorted() const {
  const auto start = [&](std::uint32_t index) { return (*this)[index].at.start; };
  std::uint32_t sorted = 1;
  while (sorted < size() && start(sorted - 1) <= start(sorted)) ++sorted;
  if (sorted >= size()) return {};
  std::vector<std::uint32_t> order(size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, start);
  return order;
}

}  // namespace cltare
