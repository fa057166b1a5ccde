#include "core/model/recording.h"

#include <algorithm>

#include "core/model/large_vector.h"

namespace cltare {
namespace {

/// Moves the last `count` records to their places. They are seldom far from them.
template <class Record, class Key>
void merge_appended(std::vector<Record>& records, std::size_t count, Key Record::* key) {
  if (count == 0) return;
  const auto middle = records.end() - static_cast<std::ptrdiff_t>(count);
  if (!std::ranges::is_sorted(middle, records.end(), {}, key))
    std::ranges::stable_sort(middle, records.end(), {}, key);
  const auto first = std::ranges::upper_bound(records.begin(), middle, (*middle).*key, {}, key);
  std::ranges::inplace_merge(first, middle, records.end(), {}, key);
}

/// Commands mostly end in the order of their ids, so the next one is tried before any search.
void complete_commands(std::vector<Command>& commands, const std::vector<Completion>& completions) {
  auto command = commands.begin();
  for (const Completion& completion : completions) {
    if (command == commands.end() || command->id != completion.command)
      command = std::ranges::lower_bound(commands, completion.command, {}, &Command::id);
    if (command == commands.end() || command->id != completion.command) continue;
    command->timestamps = completion.timestamps;
    command->status = static_cast<std::int16_t>(std::clamp<std::int32_t>(completion.status, INT16_MIN, 0));
    command->ended_by = completion.ended_by;
    ++command;
  }
}

}  // namespace

void Recording::append(const Batch& batch) {
  if (batch.run) {
    *this = {};
    run = batch.run;
    devices = devices_of(run->subject);
  }
  for (const DeviceInfo& device : batch.devices) {
    if (program() != nullptr && devices.size() < most_devices) devices.push_back(device);
  }
  for_each_table([&](auto table) { make_room(this->*table, (batch.*table).size()); });
  for_each_table([&](auto table) {
    (this->*table).insert((this->*table).end(), (batch.*table).begin(), (batch.*table).end());
  });
  merge_appended(calls, batch.calls.size(), &Call::begin);
  merge_appended(commands, batch.commands.size(), &Command::id);
  complete_commands(commands, batch.completions);
  for (const std::string& text : batch.names) functions_.push_back(&function_info(text));
  if (batch.split_choice && job() != nullptr) {
    split_choice = batch.split_choice;
    run->subject = with_split(*job(), split_choice->chosen);
  }
  if (batch.heartbeat) heartbeat = batch.heartbeat;
  if (batch.outcome) outcome = batch.outcome;
}

std::string_view Recording::name(NameId id) const {
  const std::string* text = entry(names, id);
  return text != nullptr ? std::string_view(*text) : std::string_view();
}

const Allocation* Recording::allocation(const Call& call) const {
  const FunctionInfo& info = function(call);
  return info.role == FunctionRole::make && info.object == ObjectKind::memory
             ? entry(allocations, call.detail)
             : nullptr;
}

const Build* Recording::build(const Call& call) const {
  return function(call).builds() ? entry(builds, call.detail) : nullptr;
}

std::uint32_t Recording::process_of(const Call& call) const {
  return thread(call.thread) != nullptr ? thread(call.thread)->process : 0;
}

std::span<const Access> Recording::accesses_of(const Command& command) const {
  const Access* first = entry(accesses, command.accesses);
  if (first == nullptr) return {};
  const Access* last = first;
  while (!last->is_last && last != &accesses.back() && last - first + 1 < most_accesses) ++last;
  return {first, last + 1};
}

bool Recording::is_outlived() const {
  return program() != nullptr && program()->records_for > 0 && marks.size() == 2 &&
         marks[1].time - marks[0].time >= program()->records_for;
}

std::int64_t Recording::count_calls() const {
  auto count = std::ssize(calls) + std::ssize(open_calls());
  for (const Polling& one : pollings) count += std::max(one.calls, 1U) - 1;
  return count;
}

std::span<const Call> Recording::open_calls() const {
  return heartbeat ? heartbeat->open_calls : std::span<const Call>();
}

}  // namespace cltare
