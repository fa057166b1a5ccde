// The compact forms that large traces are kept in must give back exactly what went in.
#include <gmock/gmock.h>

#include "core/analysis/rows/packed_items.h"
#include "core/analysis/timing/call_index.h"
#include "core/analysis/timing/placed_commands.h"
#include "tests/unit/any.h"

namespace cltare {
namespace {

bool one_in(int count) {
  return any_between(0, count) == 0;
}

/// Mostly close to `time`, but also at the edge of what 32 bits reach, and anywhere at all.
Nanos any_time_around(Nanos time) {
  if (one_in(40)) return any_between<Nanos>(0, latest_time);
  if (one_in(40)) return time + (one_in(2) ? INT32_MAX : INT32_MIN) + any_between(-2, 3);
  return time + any_between(-2, 3);
}

RC_GTEST_PROP(Packing, ItemsComeBackAsTheyWent, ()) {
  std::vector<Item> items(any_between(1, 140));
  PackedItems packed;
  Item last;
  for (Item& item : items) {
    const Nanos begin = one_in(2) ? last.activity.span.end : any_time_around(last.activity.span.end);
    item = {
        {{begin, any_time_around(begin)}, all_categories[any_between<Nanos>(0, category_count)], one_in(2)},
        one_in(5) ? any_between(0U, UINT32_MAX) : last.source + any_between(-1, 3),
        one_in(2)};
    packed.append(last = item);
  }
  std::vector<Item> read;
  packed.for_each([&](const Item& item) { read.push_back(item); });
  RC_ASSERT(read == items);
  const std::size_t block = (items.size() - 1) / PackedItems::items_per_block;
  PackedItems::Cursor cursor = packed.start_of(block);
  RC_ASSERT(packed.read(cursor) == items[block * PackedItems::items_per_block]);
}

RC_GTEST_PROP(Packing, CommandsComeBackAsTheyWereLastSet, ()) {
  const std::vector<Command> records(5);
  const auto time = [] { return any_time_around(100 * second); };
  const std::vector<Call> calls{{time(), time()}, {time(), time()}, {time(), time()}};
  const auto any_command = [&] {
    const Call& call = calls[any_between(0, 3)];
    const HostTimes at{time(), time(), time(), time()};
    const Nanos free_from = time();
    const Nanos ready = std::array{at.queued, at.submit, free_from, call.begin, time()}[any_between(0, 5)];
    return PlacedCommand{
        &records[any_between(0, 5)], &call, at, call.span(), free_from, ready, one_in(2), one_in(2)};
  };
  std::vector<PlacedCommand> commands(any_between(1, 70));
  PlacedCommands packed(records, calls);
  for (PlacedCommand& command : commands) packed.push_back(command = any_command());
  for (int change = 0; change < 20; ++change) {
    const auto index = any_between<std::size_t>(0, commands.size());
    packed.set(index, commands[index] = any_command());
  }
  std::vector<PlacedCommand> read;
  for (const PlacedCommand& command : packed) read.push_back(command);
  RC_ASSERT(read == commands);
}

RC_GTEST_PROP(Packing, EachIdFindsItsCommandThoughSomeHaveNone, ()) {
  const auto first = any_between(1U, UINT32_MAX - 130);
  const int rarity = any_between(1, 30);
  Recording recording;
  std::map<CommandId, std::size_t> expected;
  for (std::uint32_t id = first; id < first + 100; ++id) {
    if (!one_in(rarity)) continue;
    expected[CommandId{id}] = recording.commands.size();
    recording.commands.push_back({.id = CommandId{id}});
  }
  if (one_in(3)) recording.commands.push_back({.id = CommandId{UINT32_MAX}});
  const CallIndex calls(recording);
  std::map<CommandId, std::size_t> found;
  for (std::uint32_t id = first - 1; id < first + 130; ++id) {
    if (const Command* command = calls.command(CommandId{id}))
      found[CommandId{id}] = calls.position_of(*command);
  }
  RC_ASSERT(found == expected);
}

}  // namespace
}  // namespace cltare
