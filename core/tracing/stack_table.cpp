#include "core/tracing/stack_table.h"

#include <algorithm>
#include <utility>

namespace cltare {

void StackTable::add(ThreadId thread, std::uint32_t process, pool::Type type, BodyReader body,
                     Tables& tables) {
  KnownThread& known = threads_[thread];
  known.process = process;
  if (type == pool::Type::module) {
    Location& module = known.modules[body.take()];
    module.build_id = body.take_text();
    module.module = body.take_text();
  } else if (type == pool::Type::python_frame) {
    const auto line = static_cast<std::uint32_t>(body.take());
    known.python_frames.push_back({body.take_text(), body.take_text(), line});
  } else if (type == pool::Type::stack) {
    add_stack(known, body, tables);
  } else {
    unknown_python_ = body.take_text();
  }
}

void StackTable::add_stack(KnownThread& thread, BodyReader body, Tables& tables) {
  // Each stays in memory.
  constexpr std::size_t most_stacks = 500'000;
  const auto [number, python_frames, is_cut] = body.take<pool::StackHead>();
  const std::vector<Frame> frames = std::exchange(thread.python_frames, {});
  // After lost records, no stack is better than a wrong one.
  if (frames.size() != python_frames) return;
  if (stacks_.size() > most_stacks) {
    ++dropped_;
    return;
  }
  std::vector<Location> locations;
  while (!body.is_empty()) {
    const auto frame = body.take<pool::NativeFrame>();
    locations.push_back(thread.modules[frame.module]);
    locations.back().offset = frame.offset;
  }
  for (const Frame& frame : frames) locations.push_back({.frames = {frame}});
  std::ranges::reverse(locations);
  const StackId stack = thread.stacks[number] = add(locations, tables);
  if (is_cut != 0) cut_.insert(stack);
}

StackId StackTable::add(std::span<const Location> locations, Tables& tables) {
  StackId stack{};
  for (const Location& location : locations) stack = extend(stack, location, tables);
  return stack;
}

StackId StackTable::extend(StackId caller, const Location& location, Tables& tables) {
  const auto key = location.frames.empty() ? std::tuple(location.module, location.build_id, location.offset)
                                           : std::tuple(location.frames[0].file, location.frames[0].function,
                                                        std::uint64_t{location.frames[0].line});
  const auto [place, is_new_place] =
      locations_.try_emplace(key, static_cast<LocationId>(locations_.size() + 1));
  if (is_new_place) tables.locations.push_back(location);
  const auto [stack, is_new] =
      stacks_.try_emplace({caller, place->second}, static_cast<StackId>(stacks_.size() + 1));
  if (is_new) tables.stacks.push_back({place->second, caller});
  return stack->second;
}

StackId StackTable::id_of(ThreadId thread, std::uint32_t number) const {
  const auto known = number != 0 ? threads_.find(thread) : threads_.end();
  if (known == threads_.end()) return {};
  const auto stack = known->second.stacks.find(number);
  return stack != known->second.stacks.end() ? stack->second : StackId{};
}

void StackTable::add_limits_to(Heartbeat& heartbeat) const {
  heartbeat.unknown_python = unknown_python_;
  heartbeat.cut_stacks = cut_.size();
  heartbeat.dropped_stacks = dropped_;
}

void StackTable::forget(std::uint32_t process) {
  std::erase_if(threads_, [&](const auto& entry) { return entry.second.process == process; });
}

}  // namespace cltare
