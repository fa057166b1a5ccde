#include "core/model/trace.h"

#include "core/model/large_vector.h"

#include <algorithm>

namespace cltare {
namespace {

template <class Record>
void extend(std::vector<Record>& records, const std::vector<Record>& more) {
  make_room(records, more.size());
  records.insert(records.end(), more.begin(), more.end());
}

/// Moves the last `count` to their places.
void sort_in(std::vector<Call>& calls, std::size_t count) {
  if (count == 0) return;
  const auto middle = calls.end() - static_cast<std::ptrdiff_t>(count);
  if (!std::ranges::is_sorted(middle, calls.end(), {}, &Call::begin))
    std::ranges::stable_sort(middle, calls.end(), {}, &Call::begin);
  const auto first = std::ranges::upper_bound(calls.begin(), middle, middle->begin, {}, &Call::begin);
  std::ranges::inplace_merge(first, middle, calls.end(), {}, &Call::begin);
}

/// A traced program's commands come in the order of their ids, and mostly end in that order.
void complete_commands(std::vector<Command>& commands, const std::vector<Completion>& completions) {
  auto command = commands.begin();
  for (const Completion& completion : completions) {
    if (command == commands.end() || command->id != completion.command)
      command = std::ranges::lower_bound(commands, completion.command, {}, &Command::id);
    if (command == commands.end() || command->id != completion.command) continue;
    command->stamps = completion.stamps;
    command->status = completion.status;
    command->seen = completion.seen;
    ++command;
  }
}

/// Ids count up in the order of their records, so a look-up is an index.
template <class Record, class Id>
const Record* entry(const std::vector<Record>& table, Id id) {
  const auto number = static_cast<std::size_t>(id);
  return number >= 1 && number <= table.size() ? &table[number - 1] : nullptr;
}

}  // namespace

void Trace::append(const Trace& batch) {
  if (batch.run) *this = Trace{.run = batch.run};
  extend(names, batch.names);
  extend(work_sizes, batch.work_sizes);
  extend(threads, batch.threads);
  extend(queues, batch.queues);
  extend(calls, batch.calls);
  if (program() != nullptr) sort_in(calls, batch.calls.size());
  extend(commands, batch.commands);
  extend(marks, batch.marks);
  extend(timings, batch.timings);
  complete_commands(commands, batch.completions);
  extend(dependencies, batch.dependencies);
  extend(details, batch.details);
  for (const DeviceInfo& device : batch.new_devices) {
    if (run && run->plan.shares.size() < most_devices) run->plan.shares.push_back({device});
  }
  if (batch.split_choice && run) {
    split_choice = batch.split_choice;
    run->plan = with_split(run->plan, split_choice->chosen);
  }
  if (batch.pulse) pulse = batch.pulse;
  if (batch.outcome) outcome = batch.outcome;
}

const Plan& Trace::plan() const {
  static const Plan none;
  return run ? run->plan : none;
}

std::string_view Trace::name(NameId id) const {
  const std::string* text = entry(names, id);
  return text != nullptr ? std::string_view(*text) : std::string_view();
}

const WorkSize* Trace::work_size(WorkSizeId id) const {
  return entry(work_sizes, id);
}

}  // namespace cltare
