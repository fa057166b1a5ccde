// Every record's fields with their numbers on the wire. Stored files depend on these numbers: add new
// fields at the end, and never reuse a number.
#pragma once

#include <concepts>
#include <type_traits>

#include "core/io/capture_piece.h"
#include "core/io/format_1.h"
#include "core/model/request.h"
#include "core/model/study.h"

namespace cltare::wire {

/// `Record`, const or not, so that one table serves both writing and reading.
template <class Candidate, class Record>
concept Is = std::same_as<std::remove_const_t<Candidate>, Record>;

/// The numerous records, whose fields are all integers. A list of them is stored column by column.
template <class Record>
concept Columnar =
    Is<Record, Call> || Is<Record, Command> || Is<Record, Mark> || Is<Record, Completion> ||
    Is<Record, Dependency> || Is<Record, Allocation> || Is<Record, Build> || Is<Record, Polling> ||
    Is<Record, KernelVariant> || Is<Record, CpuUse> || Is<Record, Stack> || Is<Record, NewKernel> ||
    Is<Record, TimestampRead> || Is<Record, Digest> || Is<Record, Detour> || Is<Record, Repeat> ||
    Is<Record, Access> || Is<Record, Sample> || Is<Record, ThreadStart> || Is<Record, Format1Upgrade::Detail>;

/// One alternative of a variant, as a field of its own. Of several in a frame, the last counts.
template <class Alternative, class Variant>
struct OneOf {
  Variant& variant;
};
template <class Alternative, class Variant>
OneOf<Alternative, Variant> one_of(Variant& variant) {
  return {variant};
}

/// A bit-field, which has no address. `Set` takes any record and the value.
template <class Set>
struct Bit {
  using Setter = Set;
  bool value = false;

  explicit operator std::int64_t() const { return value ? 1 : 0; }
};
#define CLTARE_BIT(record, name)                                   \
  Bit<decltype([](auto& one, bool value) { one.name = value; })> { \
    (record).name                                                  \
  }

/// Passes `field` each value with its number. They are numbered consecutively from `first`.
void number(auto& field, std::uint32_t first, auto&&... values) {
  (field(first++, values), ...);
}

void fields(Is<DeviceInfo> auto& device, auto&& field) {
  number(field, 1, device.id, device.name, device.type, device.platform, device.platform_version);
  number(field, 6, device.driver_version, device.library, device.twin, device.compute_units);
  number(field, 10, device.clock_mhz, device.float_lanes, device.memory_bytes, device.largest_buffer_bytes);
  number(field, 14, device.local_memory_bytes, device.largest_group_sides, device.largest_group);
  number(field, 17, device.timer_resolution_ns, device.has_f64, device.shares_host_memory);
  number(field, 20, device.may_drive_display, device.vendor_id, device.can_limit_cores);
  number(field, 23, device.lanes_per_unit, device.compute_capability);
}

void fields(Is<Tiling> auto& tiling, auto&& field) {
  number(field, 1, tiling.tile_rows, tiling.tile_columns, tiling.depth, tiling.rows, tiling.columns);
  number(field, 6, tiling.by_columns, tiling.design);
}

void fields(Is<Share> auto& share, auto&& field) {
  number(field, 1, share.device, share.percent, share.rows, share.timer_fault, share.tiling);
}

void number_sides(auto& field, std::uint32_t first, auto& sides) {
  number(field, first, sides[0], sides[1], sides[2]);
}

void fields(Is<Grid> auto& grid, auto&& field) {
  number_sides(field, 1, grid.global);
  number_sides(field, 4, grid.local);
}

void fields(Is<ImageLayout> auto& image, auto&& field) {
  number(field, 1, image.type, image.channel_order, image.channel_type);
  number_sides(field, 4, image.region);
}

void fields(Is<CapturedMemory> auto& memory, auto&& field) {
  number(field, 1, memory.bytes, memory.image, memory.name, memory.was_changed, memory.may_hold_floats);
  number(field, 6, memory.may_hold_doubles, memory.may_hold_integers);
}

void fields(Is<CapturedLaunch> auto& launch, auto&& field) {
  number(field, 1, launch.path, launch.id, launch.kernel, launch.grid, launch.memories, launch.form);
  number_sides(field, 7, launch.offset);
  number(field, 10, launch.options, launch.line, launch.uses_groups, launch.command, launch.site);
  number(field, 15, launch.device, launch.number, launch.launches, launch.time, launch.all_launches_time);
  number(field, 20, launch.program_time, launch.needs_exact_maths, launch.source_file, launch.private_bytes);
}

void fields(Is<ProgramText::Part> auto& part, auto&& field) {
  number(field, 1, part.source, part.options);
}

void fields(Is<ProgramText> auto& text, auto&& field) {
  number(field, 1, text.source, text.options, text.form, text.other_parts, text.link_options);
}

void fields(Is<IncludedFile> auto& file, auto&& field) {
  number(field, 1, file.path, file.text);
}

void fields(Is<KernelArgument> auto& argument, auto&& field) {
  number(field, 1, argument.kind, argument.value, argument.bytes, argument.memory, argument.offset);
  number(field, 6, argument.is_normalised, argument.addressing, argument.filter);
}

void fields(Is<Capture> auto& capture, auto&& field) {
  number(field, 1, capture.launch, capture.program, capture.includes, capture.folder, capture.arguments);
}

void fields(Is<MemorySpan> auto& span, auto&& field) {
  number(field, 1, span.memory, span.begin, span.end);
}

void fields(Is<LaunchChange> auto& change, auto&& field) {
  number(field, 1, change.swaps_dimensions, change.local, change.added_options, change.optimises);
  number(field, 5, change.cleared.memories, change.cleared.spared, change.cleared.refilled);
}

void fields(Is<Agreement> auto& agreement, auto&& field) {
  number(field, 1, agreement.match, agreement.largest_error, agreement.difference, agreement.varies);
}

void fields(Is<Experiment> auto& one, auto&& field) {
  number(field, 1, one.time, one.finals, one.rejection, one.change, one.other_device, one.edited_file);
  number(field, 7, one.agreement, one.with_transfers);
}

void fields(Is<CountedAccess> auto& one, auto&& field) {
  number(field, 1, one.text, one.space, one.kind, one.count, one.bytes, one.distinct_bytes, one.extent);
  number(field, 8, one.stride, one.loop_stride, one.turns, one.waits_in_loop, one.neighbours, one.requests);
  number(field, 14, one.sectors, one.least_sectors, one.cache_lines, one.addresses, one.bank_turns);
  number(field, 19, one.used_by_item, one.used_by_group, one.crowding);
}

void fields(Is<CostlyOperation> auto& one, auto&& field) {
  number(field, 1, one.text, one.kind, one.count, one.is_double);
}

void fields(Is<CountedLine> auto& line, auto&& field) {
  number(field, 1, line.file, line.line, line.source, line.executions, line.flops, line.double_flops);
  number(field, 7, line.costly, line.accesses, line.is_guard, line.warp_executions);
}

void fields(Is<KernelCounts> auto& counts, auto&& field) {
  number(field, 1, counts.lines, counts.groups, counts.counted_groups, counts.group_items);
  number(field, 5, counts.distinct_bytes, counts.idle_items, counts.idle_work, counts.declares_doubles);
  number(field, 9, counts.uncounted_calls);
}

void fields(Is<Inspection> auto& inspection, auto&& field) {
  number(field, 1, inspection.launch, inspection.source, inspection.device, inspection.experiments);
  number(field, 5, inspection.untried, inspection.was_stopped, inspection.counts, inspection.why_uncounted);
  number(field, 9, inspection.limits.gbps, inspection.limits.gflops, inspection.limits.double_gflops);
}

void fields(Is<Plan> auto& plan, auto&& field) {
  number(field, 1, plan.shares, plan.shape.m, plan.shape.n, plan.shape.k, plan.precision, plan.kernel);
  number(field, 7, plan.transfer, plan.repeat, plan.cold, plan.timeout, plan.kernel_file.path);
  number(field, 12, plan.kernel_file.source, plan.kernel_file.local_width, plan.kernel_file.local_height);
  number(field, 15, plan.beside_tuned, plan.checks_profiling_cost, plan.cores, plan.workload, plan.batch);
  number(field, 24, plan.is_split_auto, plan.standing_splits);  // Format 1 used 20 to 23.
  number(field, 26, plan.capture, plan.change, plan.is_experiment, plan.log_bytes, plan.log_file);
}

void fields(Is<Split> auto& split, auto&& field) {
  number(field, 1, split.rows, split.cores);
}

void fields(Is<SplitTrial> auto& trial, auto&& field) {
  number(field, 1, trial.split, trial.walls);
}

void fields(Is<SplitChoice> auto& choice, auto&& field) {
  number(field, 1, choice.chosen, choice.trials);
}

void fields(Is<Probe> auto& probe, auto&& field) {
  number(field, 1, probe.kind, probe.device, probe.bytes, probe.room, probe.cores, probe.cold, probe.timeout);
  number(field, 8, probe.timer_fault);
}

void fields(Is<Program> auto& program, auto&& field) {
  number(field, 1, program.arguments, program.folder, program.is_calls_only, program.stood_in_for);
  number(field, 5, program.cost_per_call, program.records_after, program.records_for, program.stacks);
  number(field, 9, program.knows_memory, program.sampling);
}

void fields(Is<RunInfo> auto& run, auto&& field) {
  number(field, 1, one_of<Plan>(run.subject), run.start, run.version, run.unix_time);
  number(field, 5, one_of<Program>(run.subject), one_of<Probe>(run.subject));
}

void fields(Is<WorkSize> auto& size, auto&& field) {
  number(field, 1, size.global, size.local);
}

void fields(Is<Thread> auto& thread, auto&& field) {
  number(field, 1, thread.id, thread.process, thread.device);
}

void fields(Is<Queue> auto& queue, auto&& field) {
  number(field, 1, queue.id, queue.device, queue.is_out_of_order, queue.was_profiled,
         queue.refuses_profiling);
}

void fields(Is<Call> auto& call, auto&& field) {
  number(field, 1, call.begin, call.end, call.thread, call.name, call.queue, call.command, call.result);
  number(field, 8, call.detail, call.stack, call.asleep_us);
}

void fields(Is<Command> auto& command, auto&& field) {
  number(field, 1, command.id, command.queue, command.kind, command.name, command.work_size, command.bytes);
  number(field, 7, command.timestamps.queued, command.timestamps.submit, command.timestamps.start);
  number(field, 10, command.timestamps.end, CLTARE_BIT(command, is_blocking),
         CLTARE_BIT(command, gives_event), CLTARE_BIT(command, is_pageable));
  number(field, 14, command.build, command.status, command.ended_by, command.new_data_mib);
  number(field, 18, command.new_memory_mib, command.accesses, CLTARE_BIT(command, has_new_values));
}

void fields(Is<Access> auto& access, auto&& field) {
  number(field, 1, access.memory, access.range.begin, access.range.end, access.argument, access.use);
  number(field, 6, access.side, access.is_last);
}

void fields(Is<Sample> auto& sample, auto&& field) {
  number(field, 1, sample.time, sample.length, sample.process, sample.thread, sample.stack, sample.state);
}

void fields(Is<ThreadStart> auto& start, auto&& field) {
  number(field, 1, start.time, start.thread, start.system_id);
}

void fields(Is<ProcessInfo> auto& process, auto&& field) {
  number(field, 1, process.id, process.arguments, process.rank);
}

void fields(Is<Completion> auto& completion, auto&& field) {
  number(field, 1, completion.command, completion.status, completion.ended_by, completion.timestamps.queued);
  number(field, 5, completion.timestamps.submit, completion.timestamps.start, completion.timestamps.end);
}

void fields(Is<Dependency> auto& dependency, auto&& field) {
  number(field, 1, dependency.waiter, dependency.awaited);
}

void fields(Is<Allocation> auto& allocation, auto&& field) {
  number(field, 1, allocation.bytes, allocation.copies_data, allocation.user_time, allocation.system_time);
  number(field, 5, allocation.memory, allocation.uses_host_memory);
}

void fields(Is<NewKernel> auto& kernel, auto&& field) {
  number(field, 1, kernel.name, kernel.build);
}

void fields(Is<TimestampRead> auto& read, auto&& field) {
  number(field, 1, read.command, read.which);
}

void fields(Is<Digest> auto& digest, auto&& field) {
  number(field, 1, digest.value, digest.bytes, digest.begin, digest.end, digest.thread, digest.stack);
  number(field, 8, digest.series);  // Release 0.2.0 used 7 and 9.
  number(field, 10, digest.source, digest.command, digest.new_buffer);
}

void fields(Is<Detour> auto& detour, auto&& field) {
  number(field, 1, detour.begin, detour.end, detour.thread);
}

void fields(Is<Repeat> auto& repeat, auto&& field) {
  number(field, 1, repeat.wall, repeat.startup, repeat.compile, repeat.commands, repeat.tracing);
}

void fields(Is<Build> auto& build, auto&& field) {
  number(field, 1, build.digest, build.options, build.log, build.shape, build.text_before, build.text_after);
}

void fields(Is<KernelVariant> auto& variant, auto&& field) {
  number(field, 1, variant.digest, variant.options, variant.knows_memory, variant.private_bytes);
  number(field, 5, variant.local_bytes, variant.largest_group, variant.group_multiple);
}

void fields(Is<CpuUse> auto& use, auto&& field) {
  number(field, 1, use.percent);
}

void fields(Is<Frame> auto& frame, auto&& field) {
  number(field, 1, frame.function, frame.file, frame.line, frame.is_library, frame.source, frame.source_from);
  number(field, 7, frame.is_source_newer);
}

void fields(Is<Location> auto& location, auto&& field) {
  number(field, 1, location.module, location.build_id, location.offset, location.frames);
}

void fields(Is<Stack> auto& stack, auto&& field) {
  number(field, 1, stack.location, stack.caller);
}

void fields(Is<Polling> auto& polling, auto&& field) {
  number(field, 1, polling.calls, polling.end);
}

void fields(Is<Format1Upgrade::Detail> auto& detail, auto&& field) {
  number(field, 1, detail.begin, detail.thread, detail.value);
}

void fields(Is<Mark> auto& mark, auto&& field) {
  number(field, 1, mark.time, mark.thread_cpu_time, mark.region, mark.device, mark.phase, mark.is_end);
}

void fields(Is<Gap> auto& gap, auto&& field) {
  number(field, 1, gap.cause, gap.since, gap.name);
}

void fields(Is<Crash> auto& crash, auto&& field) {
  number(field, 1, crash.signal, crash.process, crash.module, crash.was_sent, crash.lacked_memory);
}

void fields(Is<Heartbeat> auto& heartbeat, auto&& field) {
  number(field, 1, heartbeat.time, heartbeat.open_calls, heartbeat.crashed_thread, heartbeat.lost_records);
  number(field, 5, heartbeat.own_time);
  number(field, 7, heartbeat.gaps, heartbeat.crash);  // Format 1 used 6.
  number(field, 9, heartbeat.unknown_python, heartbeat.layer_work, heartbeat.cut_stacks);
  number(field, 12, heartbeat.dropped_stacks, heartbeat.tracer_cpu_time, heartbeat.lost_samples);
}

void fields(Is<Timings> auto& timings, auto&& field) {
  number(field, 1, timings.operation, timings.by_clock, timings.by_events, timings.device);
}

void fields(Is<Error> auto& error, auto&& field) {
  number(field, 1, error.code, error.message, error.device, error.call);
}

void fields(Is<Outcome> auto& outcome, auto&& field) {
  number(field, 1, outcome.verified, outcome.error, outcome.exit_status, outcome.has_filled_cache);
  number(field, 5, outcome.agreement, outcome.unfilled);
}

void fields(Is<Batch> auto& batch, auto&& field) {
  number(field, 1, batch.run, batch.names, batch.work_sizes, batch.threads, batch.queues, batch.calls);
  number(field, 7, batch.commands, batch.marks, batch.heartbeat, batch.outcome, batch.timings);
  number(field, 12, batch.completions, batch.dependencies);
  number(field, 15, batch.devices);  // Format 1 used 14.
  number(field, 16, batch.split_choice, batch.allocations, batch.builds, batch.pollings);
  number(field, 20, batch.variants, batch.cpu_uses, batch.locations, batch.stacks);
  number(field, 24, batch.new_kernels, batch.timestamp_reads, batch.digests, batch.detours);
  number(field, 28, batch.repeats, batch.accesses, batch.samples, batch.offered_devices);
  number(field, 32, batch.thread_starts, batch.processes);
}

void fields(Is<StudyInfo> auto& study, auto&& field) {
  number(field, 1, study.kind, study.job, study.devices, study.largest, study.time_allowed, study.version);
  number(field, 7, study.unix_time);
}

void fields(Is<SplitPoint> auto& point, auto&& field) {
  auto& spread = point.spread;
  number(field, 1, point.percent, point.time, point.margin, point.age, point.has_other_cores, spread.count);
  number(field, 7, spread.low, spread.lower_quartile, spread.median, spread.upper_quartile, spread.high);
}

void fields(Is<SavedPage> auto& page, auto&& field) {
  number(field, 1, page.points, page.chosen, page.has_cold_run);
}

/// Its frames lie among a run's, so the two share one range of numbers.
void fields(Is<FileNote> auto& note, auto&& field) {
  number(field, 50, note.info, note.outcome, note.page, note.inspection, note.is_capture);
}

/// A capture's pieces take their numbers from that range too.
void fields(Is<CapturePiece> auto& piece, auto&& field) {
  number(field, 60, piece.memory, piece.is_after, piece.bytes, piece.digest, piece.stored_bytes);
}

void fields(Is<CompressedBytes> auto& compressed, auto&& field) {
  number(field, 65, compressed.bytes);
}

// These two pass only between a session and its engine.

void fields(Is<Request> auto& request, auto&& field) {
  number(field, 1, request.kind, one_of<Plan>(request.task), one_of<Probe>(request.task), request.is_quiet);
  number(field, 5, request.library);
}

void fields(Is<DeviceList> auto& list, auto&& field) {
  number(field, 1, list.devices, list.problems);
}

}  // namespace cltare::wire
