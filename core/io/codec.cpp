#include "core/io/codec.h"

#include <algorithm>

#include "core/io/frames.h"
#include "core/io/wire.h"

namespace cltare {
namespace {

void check_time(Nanos time) {
  wire::require(time >= 0 && time <= latest_time, "a time is out of range");
}

/// The analysis does arithmetic on host times without looking at them again.
void check_ranges(const Batch& batch) {
  const auto check_call = [&](const Call& call) {
    check_time(call.begin);
    check_time(call.end);
    wire::require(call.begin <= call.end, "a call ends before it begins");
  };
  std::ranges::for_each(batch.calls, check_call);
  for (const Mark& mark : batch.marks) {
    check_time(mark.time);
    check_time(mark.thread_cpu_time);
  }
  for (const Timings& timings : batch.timings) {
    std::ranges::for_each(timings.by_clock, check_time);
    std::ranges::for_each(timings.by_events, check_time);
  }
  for (const Command& command : batch.commands) check_time(command.ended_by);
  for (const Completion& completion : batch.completions) check_time(completion.ended_by);
  if (batch.split_choice) {
    for (const SplitTrial& trial : batch.split_choice->trials) std::ranges::for_each(trial.walls, check_time);
  }
  if (batch.heartbeat) {
    check_time(batch.heartbeat->time);
    check_time(batch.heartbeat->own_time);
    check_time(batch.heartbeat->tracer_cpu_time);
    std::ranges::for_each(batch.heartbeat->open_calls, check_call);
    std::ranges::for_each(batch.heartbeat->gaps, check_time, &Gap::since);
  }
  for (const Sample& sample : batch.samples) {
    check_time(sample.time);
    wire::require(sample.length >= 0 && sample.length <= sample.time, "a sample's length is out of range");
  }
  std::ranges::for_each(batch.thread_starts, check_time, &ThreadStart::time);
  std::ranges::for_each(batch.pollings, check_time, &Polling::end);
  for (const auto time : {&Digest::begin, &Digest::end})
    std::ranges::for_each(batch.digests, check_time, time);
  for (const auto time : {&Detour::begin, &Detour::end})
    std::ranges::for_each(batch.detours, check_time, time);
  for (const auto total :
       {&Repeat::wall, &Repeat::startup, &Repeat::compile, &Repeat::commands, &Repeat::tracing})
    std::ranges::for_each(batch.repeats, check_time, total);
  for (const auto time : {&Allocation::user_time, &Allocation::system_time})
    std::ranges::for_each(batch.allocations, check_time, time);
  if (const auto* program = batch.run ? std::get_if<Program>(&batch.run->subject) : nullptr) {
    for (const Nanos time : {program->cost_per_call, program->records_after, program->records_for})
      check_time(time);
  }
}

/// `rest` gives all but the tables, so that a recording's need not be copied into a batch first.
std::string encode_frames(const Tables& tables, const Batch& rest) {
  constexpr std::size_t rows_per_frame = wire::most_rows / 4;
  // A completion must not come before its command, so they begin in the last frame that has commands.
  const std::size_t completions_from =
      (std::max<std::size_t>(tables.commands.size(), 1) - 1) / rows_per_frame * rows_per_frame;
  std::string frames;
  bool more = true;
  for (std::size_t first = 0; more; first += rows_per_frame) {
    more = false;
    const auto part = [&]<class Record>(const std::vector<Record>& all, std::size_t from) {
      // Texts can be long, so a frame takes fewer of them.
      constexpr std::size_t size = std::is_same_v<Record, Location> || std::is_same_v<Record, ProcessInfo>
                                       ? 256
                                   : std::is_same_v<Record, std::string> ? 32
                                                                         : 1;
      const std::size_t end = (from + rows_per_frame) / size;
      more = more || all.size() > end;
      return std::vector<Record>(all.begin() + std::min(from / size, all.size()),
                                 all.begin() + std::min(end, all.size()));
    };
    Batch piece{.devices = part(rest.devices, first)};
    for_each_table([&](auto table) { piece.*table = part(tables.*table, first); });
    if (first >= completions_from) piece.completions = part(rest.completions, first - completions_from);
    if (first == 0) piece.run = rest.run;
    if (!more) {
      piece.split_choice = rest.split_choice;
      piece.heartbeat = rest.heartbeat;
      piece.outcome = rest.outcome;
    }
    frames += encode<Batch>(piece);
  }
  return frames;
}

}  // namespace

void check_ranges(const CapturedLaunch& launch) {
  for (const Nanos time : {launch.time, launch.all_launches_time, launch.program_time}) check_time(time);
}

void check_ranges(const Inspection& inspection) {
  check_ranges(inspection.launch);
  for (const Experiment& experiment : inspection.experiments) {
    for (const Nanos time : {experiment.time, experiment.with_transfers}) check_time(time);
    std::ranges::for_each(experiment.finals, check_time);
  }
  if (!inspection.counts) return;
  for (const CountedLine& line : inspection.counts->lines) {
    for (const CountedAccess& one : line.accesses)
      wire::require(one.space <= CountedAccess::Space::image && one.kind <= CountedAccess::Kind::atomic,
                    "an access is of no known kind");
    for (const CostlyOperation& one : line.costly)
      wire::require(one.kind <= CostlyOperation::Kind::power, "an operation is of no known kind");
  }
}

std::string encode(const Batch& batch) {
  return encode_frames(batch, batch);
}

std::string encode(const Recording& recording) {
  return encode_frames(
      recording, {.run = recording.run,
                  .devices = recording.program() != nullptr ? recording.devices : std::vector<DeviceInfo>{},
                  .split_choice = recording.split_choice,
                  .heartbeat = recording.heartbeat,
                  .outcome = recording.outcome});
}

Batch decode_batch(std::string_view payload) {
  auto batch = wire::decode<Batch>(payload);
  check_ranges(batch);
  return batch;
}

template <class Message>
std::string encode(const Message& message) {
  return frame(wire::encode(message));
}

template <class Message>
Message decode(std::string_view payload) {
  return wire::decode<Message>(payload);
}

template std::string encode(const Request&);
template std::string encode(const DeviceList&);
template std::string encode(const FileNote&);
template Request decode(std::string_view);
template DeviceList decode(std::string_view);
template FileNote decode(std::string_view);
template Capture decode(std::string_view);

}  // namespace cltare
