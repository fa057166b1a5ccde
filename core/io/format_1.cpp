#include "core/io/format_1.h"

#include <algorithm>
#include <map>

#include "core/io/wire.h"

namespace cltare {
namespace wire {

struct OldPlan {
  std::vector<Share> shares;
  Probe probe{.kind = {}};
};
struct OldRun {
  OldPlan plan;
};
struct OldHeartbeat {
  std::optional<std::uint32_t> live_processes;
};
struct OldBatch {
  OldRun run;
  OldHeartbeat heartbeat;
  std::vector<Format1Upgrade::Detail> details;
};

void fields(OldPlan& plan, auto&& field) {
  number(field, 1, plan.shares);
  number(field, 9, plan.probe.cold, plan.probe.timeout);
  number(field, 17, plan.probe.cores);
  number(field, 20, plan.probe.kind, plan.probe.bytes, plan.probe.room);
}

void fields(OldRun& run, auto&& field) {
  number(field, 1, run.plan);
}

void fields(OldHeartbeat& heartbeat, auto&& field) {
  number(field, 6, heartbeat.live_processes);
}

void fields(OldBatch& batch, auto&& field) {
  number(field, 1, batch.run);
  number(field, 9, batch.heartbeat);
  number(field, 14, batch.details);
}

}  // namespace wire

namespace {

/// Two calls of one thread can begin at the same reading of the clock, so the function decides between them.
void attach_detail(Recording& recording, const Format1Upgrade::Detail& detail) {
  for (Call& call : std::ranges::equal_range(recording.calls, detail.begin, {}, &Call::begin)) {
    if (call.thread != detail.thread || call.result != 0 || call.detail != DetailId{}) continue;
    const FunctionInfo& function = recording.function(call);
    const auto add = [&](auto& table) {
      table.push_back({detail.value});
      call.detail = static_cast<DetailId>(table.size());
    };
    if (function.role == FunctionRole::make && function.object == ObjectKind::memory)
      add(recording.allocations);
    if (function.role == FunctionRole::build) add(recording.builds);
    if (call.detail != DetailId{}) return;
  }
}

/// A job's command had ended when its queue was next finished, or on the host device when its call returned.
void complete_job_commands(Recording& recording, const Plan& job) {
  std::map<QueueId, std::vector<Command*>> unfinished;
  for (const Call& call : recording.calls) {
    const DeviceIndex device = recording.device_of(call.queue);
    if (device == no_device) continue;
    for (Command& command : std::ranges::equal_range(recording.commands, call.command, {}, &Command::id)) {
      command.is_pageable = !is_pinned(job.transfer) &&
                            (command.kind == CommandKind::write || command.kind == CommandKind::read);
      unfinished[call.queue].push_back(&command);
      break;
    }
    if (recording.function(call).role == FunctionRole::finish ||
        recording.devices[device].type == DeviceType::host) {
      for (Command* command : std::exchange(unfinished[call.queue], {})) command->ended_by = call.end;
    }
  }
}

}  // namespace

void Format1Upgrade::amend(Batch& batch, std::string_view payload) {
  auto [run, heartbeat, details] = wire::decode<wire::OldBatch>(payload);
  if (batch.run) *this = {};
  live_processes_ = heartbeat.live_processes.value_or(live_processes_);
  if (!batch.commands.empty()) last_command_ = batch.commands.back().id;
  std::ranges::copy_if(batch.completions, std::back_inserter(late_.completions),
                       [&](const Completion& one) { return one.command > last_command_; });
  details_.insert(details_.end(), details.begin(), details.end());
  auto& [shares, probe] = run.plan;
  if (!batch.run || shares.empty()) return;
  if (std::holds_alternative<Program>(batch.run->subject)) {
    batch.devices = devices_of(Plan{shares});  // The window saved a program's devices as a plan's.
  } else if (probe.kind != Probe::Kind{}) {
    probe.device = shares[0].device;
    probe.timer_fault = shares[0].timer_fault;
    batch.run->subject = probe;
  }
}

void Format1Upgrade::finish(Recording& recording) {
  for (const Detail& detail : std::exchange(details_, {})) attach_detail(recording, detail);
  recording.append(late_);
  if (const Plan* job = recording.job()) complete_job_commands(recording, *job);
  if (recording.program() == nullptr || !recording.heartbeat) return;
  // It had no list of gaps, only these signs of them.
  std::vector<Gap>& gaps = recording.heartbeat->gaps;
  if (recording.lost_records() > 0) gaps.push_back({Gap::Cause::lost_records});
  if (std::ranges::count(recording.queues, no_device, &Queue::device) > 0)
    gaps.push_back({Gap::Cause::unknown_queue});
  if (recording.outcome && live_processes_ > 0)
    gaps.push_back({Gap::Cause::process_ran_on, recording.heartbeat->time});
}

}  // namespace cltare
