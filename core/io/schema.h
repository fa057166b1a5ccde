// Every record's fields with their numbers on the wire. Stored files depend on these numbers: add new
// ones, and never reuse one.
#pragma once

#include <concepts>
#include <type_traits>

#include "core/model/request.h"
#include "core/model/study.h"
#include "core/model/trace.h"

namespace cltare::wire {

/// `Record`, const or not, so that one table serves both writing and reading.
template <class Candidate, class Record>
concept Is = std::same_as<std::remove_const_t<Candidate>, Record>;

/// The numerous records, whose fields are all integers. A list of them is stored column by column.
template <class Record>
concept Columnar = Is<Record, Call> || Is<Record, Command> || Is<Record, Mark> || Is<Record, Completion> ||
                   Is<Record, Dependency> || Is<Record, CallDetail>;

void fields(Is<DeviceInfo> auto& device, auto&& field) {
  field(1, device.id);
  field(2, device.name);
  field(3, device.type);
  field(4, device.platform);
  field(5, device.platform_version);
  field(6, device.driver_version);
  field(7, device.library);
  field(8, device.twin);
  field(9, device.compute_units);
  field(10, device.clock_mhz);
  field(11, device.float_lanes);
  field(12, device.memory_bytes);
  field(13, device.largest_buffer_bytes);
  field(14, device.local_memory_bytes);
  field(15, device.largest_group_sides);
  field(16, device.largest_group);
  field(17, device.timer_resolution_ns);
  field(18, device.has_f64);
  field(19, device.shares_host_memory);
  field(20, device.may_drive_display);
  field(21, device.vendor_id);
  field(22, device.can_limit_cores);
  field(23, device.lanes_a_unit);
}

void fields(Is<Tiling> auto& tiling, auto&& field) {
  field(1, tiling.tile_rows);
  field(2, tiling.tile_columns);
  field(3, tiling.depth);
  field(4, tiling.rows);
  field(5, tiling.columns);
  field(6, tiling.by_columns);
}

void fields(Is<Share> auto& share, auto&& field) {
  field(1, share.device);
  field(2, share.percent);
  field(3, share.rows);
  field(4, share.timer_fault);
  field(5, share.tiling);
}

void fields(Is<Plan> auto& plan, auto&& field) {
  field(1, plan.shares);
  field(2, plan.shape.m);
  field(3, plan.shape.n);
  field(4, plan.shape.k);
  field(5, plan.precision);
  field(6, plan.kernel);
  field(7, plan.transfer);
  field(8, plan.repeat);
  field(9, plan.cold);
  field(10, plan.timeout);
  field(11, plan.kernel_file.path);
  field(12, plan.kernel_file.source);
  field(13, plan.kernel_file.local_width);
  field(14, plan.kernel_file.local_height);
  field(15, plan.beside_tuned);
  field(16, plan.checks_profiling_cost);
  field(17, plan.cores);
  field(18, plan.workload);
  field(19, plan.batch);
  field(20, plan.probe.kind);
  field(21, plan.probe.bytes);
  field(22, plan.probe.room);
  field(23, plan.is_quiet);
  field(24, plan.is_split_auto);
}

void fields(Is<Split> auto& split, auto&& field) {
  field(1, split.rows);
  field(2, split.cores);
}

void fields(Is<SplitTrial> auto& trial, auto&& field) {
  field(1, trial.split);
  field(2, trial.walls);
}

void fields(Is<SplitChoice> auto& choice, auto&& field) {
  field(1, choice.chosen);
  field(2, choice.trials);
}

void fields(Is<Program> auto& program, auto&& field) {
  field(1, program.arguments);
  field(2, program.folder);
  field(3, program.is_calls_only);
  field(4, program.stood_in_for);
  field(5, program.cost_a_call);
}

void fields(Is<RunInfo> auto& run, auto&& field) {
  field(1, run.plan);
  field(2, run.start);
  field(3, run.version);
  field(4, run.unix_time);
  field(5, run.program);
}

void fields(Is<WorkSize> auto& size, auto&& field) {
  field(1, size.global);
  field(2, size.local);
}

void fields(Is<Thread> auto& thread, auto&& field) {
  field(1, thread.id);
  field(2, thread.process);
  field(3, thread.device);
}

void fields(Is<Queue> auto& queue, auto&& field) {
  field(1, queue.id);
  field(2, queue.device);
  field(3, queue.is_out_of_order);
  field(4, queue.was_profiled);
}

void fields(Is<Call> auto& call, auto&& field) {
  field(1, call.begin);
  field(2, call.end);
  field(3, call.thread);
  field(4, call.name);
  field(5, call.queue);
  field(6, call.command);
  field(7, call.result);
}

void fields(Is<Command> auto& command, auto&& field) {
  field(1, command.id);
  field(2, command.queue);
  field(3, command.kind);
  field(4, command.name);
  field(5, command.work_size);
  field(6, command.bytes);
  field(7, command.stamps.queued);
  field(8, command.stamps.submit);
  field(9, command.stamps.start);
  field(10, command.stamps.end);
  field(11, command.is_blocking);
  field(12, command.gives_event);
  field(13, command.is_pageable);
  field(14, command.build);
  field(15, command.status);
  field(16, command.seen);
}

void fields(Is<Completion> auto& completion, auto&& field) {
  field(1, completion.command);
  field(2, completion.status);
  field(3, completion.seen);
  field(4, completion.stamps.queued);
  field(5, completion.stamps.submit);
  field(6, completion.stamps.start);
  field(7, completion.stamps.end);
}

void fields(Is<Dependency> auto& dependency, auto&& field) {
  field(1, dependency.waiter);
  field(2, dependency.awaited);
}

void fields(Is<CallDetail> auto& detail, auto&& field) {
  field(1, detail.begin);
  field(2, detail.thread);
  field(3, detail.value);
}

void fields(Is<Mark> auto& mark, auto&& field) {
  field(1, mark.time);
  field(2, mark.thread_cpu_time);
  field(3, mark.step);
  field(4, mark.device);
  field(5, mark.phase);
  field(6, mark.is_end);
}

void fields(Is<Pulse> auto& pulse, auto&& field) {
  field(1, pulse.time);
  field(2, pulse.open_calls);
  field(3, pulse.crashed_thread);
  field(4, pulse.lost_records);
  field(5, pulse.own_time);
  field(6, pulse.live_processes);
}

void fields(Is<Timings> auto& timings, auto&& field) {
  field(1, timings.operation);
  field(2, timings.by_clock);
  field(3, timings.by_events);
}

void fields(Is<Error> auto& error, auto&& field) {
  field(1, error.code);
  field(2, error.message);
  field(3, error.device);
  field(4, error.call);
}

void fields(Is<Outcome> auto& outcome, auto&& field) {
  field(1, outcome.verified);
  field(2, outcome.error);
  field(3, outcome.exit_status);
}

void fields(Is<Trace> auto& batch, auto&& field) {
  field(1, batch.run);
  field(2, batch.names);
  field(3, batch.work_sizes);
  field(4, batch.threads);
  field(5, batch.queues);
  field(6, batch.calls);
  field(7, batch.commands);
  field(8, batch.marks);
  field(9, batch.pulse);
  field(10, batch.outcome);
  field(11, batch.timings);
  field(12, batch.completions);
  field(13, batch.dependencies);
  field(14, batch.details);
  field(15, batch.new_devices);
  field(16, batch.split_choice);
}

void fields(Is<StudyInfo> auto& study, auto&& field) {
  field(1, study.kind);
  field(2, study.job);
  field(3, study.devices);
  field(4, study.largest);
  field(5, study.time_allowed);
  field(6, study.version);
  field(7, study.unix_time);
}

/// Its frames lie among a Trace's, so the two share one range of numbers.
void fields(Is<StudyNote> auto& note, auto&& field) {
  field(50, note.info);
  field(51, note.outcome);
}

// These two pass only between a session and its engine.

void fields(Is<Request> auto& request, auto&& field) {
  field(1, request.kind);
  field(2, request.plan);
  field(3, request.library);
}

void fields(Is<DeviceList> auto& list, auto&& field) {
  field(1, list.devices);
  field(2, list.problems);
}

}  // namespace cltare::wire
