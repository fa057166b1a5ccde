#include "tests/support/job_maker.h"

#include "core/io/recording_file.h"

#include <algorithm>

namespace cltare {

Recording load_recording(const std::string& path) {
  return std::get<Recording>(load_file(path));
}

DeviceInfo fake_device(DeviceType type, const std::string& name) {
  return {.id = "fake/" + name,
          .name = name,
          .type = type,
          .platform = "Fake",
          .compute_units = 8,
          .memory_bytes = std::uint64_t{8} << 30,
          .largest_buffer_bytes = std::uint64_t{2} << 30,
          .local_memory_bytes = 48 << 10,
          .largest_group_sides = {1024, 1024, 64},
          .largest_group = 1024,
          .has_f64 = true,
          .shares_host_memory = type != DeviceType::gpu};
}

std::string failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "no failure";
}

JobMaker::JobMaker(const std::vector<DeviceInfo>& devices) {
  Plan plan{.shape = {1000, 1000, 1000}, .repeat = 10};
  const auto count = static_cast<std::uint32_t>(devices.size());
  for (DeviceIndex index = 0; index < count; ++index) {
    plan.shares.push_back({devices[index], 100.0 / count, 1000 / count});
    batch.threads.push_back({ThreadId{index + 1}, 1, index});
    batch.queues.push_back({QueueId{index + 1}, index});
  }
  batch.run = {plan, Start::cold, "test"};
  batch.work_sizes.push_back({{64, 64}, {16, 16}});
}

NameId JobMaker::name(const std::string& text) {
  const auto index = std::ranges::find(batch.names, text) - batch.names.begin();
  if (index == std::ssize(batch.names)) batch.names.push_back(text);
  return NameId{static_cast<std::uint32_t>(index + 1)};
}

Nanos JobMaker::multiply(DeviceIndex device, const Costs& costs) {
  const ThreadId thread{device + 1};
  const QueueId queue{device + 1};
  Nanos host = now_ + costs.build;
  if (costs.build > 0) batch.calls.push_back({now_, host, thread, name("clBuildProgram")});
  Nanos device_free = host;
  // Near Unix time, as on NVIDIA, which is too large for a double.
  const auto stamp = [](Nanos time) { return static_cast<std::uint64_t>(time) + 1'800'000'000'000'000'001; };
  const auto enqueue = [&](const char* call, CommandKind kind, Nanos wait, Nanos length) {
    const CommandId id{static_cast<std::uint32_t>(batch.commands.size() + 1)};
    // QUEUED is at one end of the call or the other, which pins the clock's offset exactly.
    const Nanos queued = kind == CommandKind::write ? host : host + microsecond;
    const Nanos start = device_free + wait;
    batch.calls.push_back({host, host + microsecond, thread, name(call), queue, id});
    batch.commands.push_back(
        {.timestamps = {stamp(queued), stamp(queued), stamp(start), stamp(start + length)},
         .bytes = kind == CommandKind::kernel ? 0U : 1U << 20,
         .id = id,
         .queue = queue,
         .name = name("multiply"),
         .work_size = kind == CommandKind::kernel ? WorkSizeId{1} : WorkSizeId{},
         .kind = kind,
         .is_pageable = plan().transfer == Transfer::pageable});
    host += microsecond;
    device_free = start + length;
  };
  enqueue("clEnqueueWriteBuffer", CommandKind::write, 0, costs.upload);
  enqueue("clEnqueueNDRangeKernel", CommandKind::kernel, costs.launch, costs.compute);
  enqueue("clEnqueueReadBuffer", CommandKind::read, 0, costs.download);
  batch.calls.push_back({host, device_free + costs.sync, thread, name("clFinish"), queue});
  for (Command& command : std::span(batch.commands).last(3)) command.ended_by = device_free + costs.sync;
  return device_free + costs.sync;
}

JobMaker& JobMaker::step(Phase phase, const std::vector<Costs>& costs) {
  Nanos step_end = now_;
  for (DeviceIndex device = 0; device < costs.size(); ++device) {
    const Nanos end = multiply(device, costs[device]);
    batch.marks.push_back({now_, 0, steps_, device, phase, false});
    batch.marks.push_back({end, costs[device].spins ? end - now_ : 0, steps_, device, phase, true});
    step_end = std::max(step_end, end);
  }
  ++steps_;
  now_ = step_end + millisecond;
  if (phase == Phase::first) {
    batch.marks.push_back({now_, 0, steps_, no_device, Phase::verify, false});
    now_ += second;
    batch.marks.push_back({now_, 0, steps_++, no_device, Phase::verify, true});
  }
  return *this;
}

JobMaker& JobMaker::iterations(int count, const std::vector<Costs>& costs) {
  for (int index = 0; index < count; ++index) step(Phase::iteration, costs);
  return *this;
}

Recording JobMaker::finished() const {
  Recording whole(batch);
  whole.outcome = Outcome{.verified = true};
  return whole;
}

}  // namespace cltare
