#include "core/io/codec.h"

#include <algorithm>

#include "core/io/frames.h"
#include "core/io/wire.h"

namespace cltare {
namespace {

template <class Record>
std::string one_frame(const Record& record) {
  std::string payload;
  protozero::pbf_writer writer(payload);
  wire::write_record(writer, record);
  return frame(payload);
}

[[noreturn]] void reject(std::string_view reason) {
  throw Failure(ErrorCode::unreadable_file, "is damaged: " + std::string(reason));
}

template <class Record>
Record decode(std::string_view payload) {
  Record record;
  try {
    wire::read_record({payload.data(), payload.size()}, record);
  } catch (const protozero::exception&) {
    reject("a frame's content is malformed");
  } catch (const std::range_error& error) {
    reject(error.what());
  }
  return record;
}

/// The analysis does arithmetic on host times without looking at them again.
void check_times(const Trace& batch) {
  const auto check = [](Nanos time) {
    if (time < 0 || time > latest_time) reject("a time is out of range");
  };
  batch.for_each_call([&](const Call& call) {
    check(call.begin);
    check(call.end);
  });
  for (const Mark& mark : batch.marks) {
    check(mark.time);
    check(mark.thread_cpu_time);
  }
  for (const Timings& timings : batch.timings) {
    std::ranges::for_each(timings.by_clock, check);
    std::ranges::for_each(timings.by_events, check);
  }
  for (const Command& command : batch.commands) check(command.seen);
  for (const Completion& completion : batch.completions) check(completion.seen);
  if (batch.split_choice) {
    for (const SplitTrial& trial : batch.split_choice->trials) std::ranges::for_each(trial.walls, check);
  }
  if (batch.pulse) check(batch.pulse->time);
  if (batch.pulse) check(batch.pulse->own_time);
  if (const Program* program = batch.program()) check(program->cost_a_call);
}

}  // namespace

std::string encode(const Trace& batch) {
  constexpr std::size_t rows_a_frame = wire::most_rows / 4;
  std::string frames;
  bool more = true;
  for (std::size_t first = 0; more; first += rows_a_frame) {
    more = false;
    const auto part = [&]<class Record>(const std::vector<Record>& all) {
      more = more || all.size() > first + rows_a_frame;
      return std::vector<Record>(all.begin() + std::min(first, all.size()),
                                 all.begin() + std::min(first + rows_a_frame, all.size()));
    };
    Trace piece{.names = part(batch.names),
                .work_sizes = part(batch.work_sizes),
                .threads = part(batch.threads),
                .queues = part(batch.queues),
                .calls = part(batch.calls),
                .commands = part(batch.commands),
                .marks = part(batch.marks),
                .timings = part(batch.timings),
                .completions = part(batch.completions),
                .dependencies = part(batch.dependencies),
                .details = part(batch.details),
                .new_devices = part(batch.new_devices)};
    if (first == 0) piece.run = batch.run;
    if (!more) {
      piece.split_choice = batch.split_choice;
      piece.pulse = batch.pulse;
      piece.outcome = batch.outcome;
    }
    frames += one_frame(piece);
  }
  return frames;
}

std::string encode(const Request& request) {
  return one_frame(request);
}

std::string encode(const DeviceList& list) {
  return one_frame(list);
}

std::string encode(const StudyNote& note) {
  return one_frame(note);
}

Trace decode_batch(std::string_view payload) {
  auto batch = decode<Trace>(payload);
  check_times(batch);
  return batch;
}

StudyNote decode_study_note(std::string_view payload) {
  return decode<StudyNote>(payload);
}

Request decode_request(std::string_view payload) {
  return decode<Request>(payload);
}

DeviceList decode_device_list(std::string_view payload) {
  return decode<DeviceList>(payload);
}

}  // namespace cltare
