#pragma once

#include <algorithm>

#include "core/model/api_functions.h"
#include "core/model/records.h"
#include "core/model/short_name.h"
#include "core/model/split_point.h"
#include "core/model/subject.h"

namespace cltare {

/// What is new since the batch before. Batches travel from an engine or a traced program, and files hold
/// them.
struct Batch : Tables {
  std::optional<RunInfo> run;       ///< Begins a new run, which replaces any earlier one.
  std::vector<DeviceInfo> devices;  ///< Those that a traced program has begun to use.
  std::vector<Completion> completions;
  std::optional<SplitChoice> split_choice;
  std::optional<Heartbeat> heartbeat;
  std::optional<Outcome> outcome;
};

/// One run so far. Its calls are in the order of their begins, and its commands in the order of their ids.
/// Every look-up takes any id, since a damaged file can hold any.
struct Recording : Tables {
  std::optional<RunInfo> run;  ///< None in a file that was cut off before its first frame.
  std::vector<DeviceInfo> devices;
  std::optional<SplitChoice> split_choice;  ///< Once it is set, the job has the chosen shares.
  std::optional<Heartbeat> heartbeat;       ///< The latest.
  std::optional<Outcome> outcome;           ///< None while it runs, and in a cut-off file.
  // These two are in a file that the window saved from a job's page.
  std::optional<SavedPage> page;
  std::vector<Recording> earlier_runs;

  Recording() = default;
  explicit Recording(const Batch& batch) { append(batch); }
  /// If memory runs out, the tables stay as they were.
  void append(const Batch& batch);

  // Each is null unless that is what was run.
  [[nodiscard]] const Plan* job() const { return run ? std::get_if<Plan>(&run->subject) : nullptr; }
  [[nodiscard]] const Probe* probe() const { return run ? std::get_if<Probe>(&run->subject) : nullptr; }
  [[nodiscard]] const Program* program() const { return run ? std::get_if<Program>(&run->subject) : nullptr; }

  /// The earlier run that gave a saved page its first result, or null.
  [[nodiscard]] const Recording* cold_run() const {
    return page && page->has_cold_run && !earlier_runs.empty() ? earlier_runs.data() : nullptr;
  }

  [[nodiscard]] Program::Stacks stacks_asked() const {
    return program() != nullptr ? program()->stacks : Program::Stacks::not_offered;
  }

  [[nodiscard]] bool is_sampled() const {
    return program() != nullptr && program()->sampling == Program::Sampling::on;
  }

  [[nodiscard]] std::string_view name(NameId id) const;
  [[nodiscard]] const FunctionInfo& function(const Call& call) const {
    const auto* const* found = entry(functions_, call.name);
    return found != nullptr ? **found : function_info(ApiFunction::unlisted);
  }
  [[nodiscard]] bool has_called(ApiFunction id) const {
    return std::ranges::count(functions_, id, &FunctionInfo::id) > 0;
  }
  // Each is null if there is no such record.
  [[nodiscard]] const WorkSize* work_size(WorkSizeId id) const { return entry(work_sizes, id); }
  [[nodiscard]] const Thread* thread(ThreadId id) const { return entry(threads, id); }
  [[nodiscard]] const Queue* queue(QueueId id) const { return entry(queues, id); }
  [[nodiscard]] const Allocation* allocation(const Call& call) const;
  [[nodiscard]] const Build* build(const Call& call) const;
  [[nodiscard]] const NewKernel* new_kernel(const Call& call) const {
    return function(call).id == ApiFunction::clCreateKernel ? entry(new_kernels, call.detail) : nullptr;
  }
  [[nodiscard]] const KernelVariant* variant(const Call& call) const {
    return function(call).launches() ? entry(variants, call.detail) : nullptr;
  }
  [[nodiscard]] const CpuUse* cpu_use(const Call& call) const {
    return function(call).may_wait() ? entry(cpu_uses, call.detail) : nullptr;
  }
  [[nodiscard]] std::span<const Access> accesses_of(const Command& command) const;
  [[nodiscard]] const Location* location(LocationId id) const { return entry(locations, id); }
  [[nodiscard]] const Polling* polling(const Call& call) const {
    const bool may_have = call.detail != DetailId{} && function(call).role == FunctionRole::query;
    return may_have ? entry(pollings, call.detail) : nullptr;
  }
  /// How many calls the record stands for.
  [[nodiscard]] std::int64_t count_of(const Call& call) const {
    return polling(call) != nullptr ? std::max(polling(call)->calls, 1U) : 1;
  }

  // Each is a position in `devices`, or `no_device`.
  [[nodiscard]] DeviceIndex device_of(ThreadId id) const { return device_in(thread(id)); }
  [[nodiscard]] DeviceIndex device_of(QueueId id) const { return device_in(queue(id)); }
  [[nodiscard]] DeviceIndex device_of(const Call& call) const {
    return std::min(device_of(call.thread), device_of(call.queue));
  }
  /// A position in a list with an entry for each thread, after one for those that the recording lacks.
  [[nodiscard]] std::size_t thread_slot(ThreadId id) const {
    return thread(id) != nullptr ? static_cast<std::size_t>(id) : 0;
  }
  /// The same for queues.
  [[nodiscard]] std::size_t queue_slot(QueueId id) const {
    return queue(id) != nullptr ? static_cast<std::size_t>(id) : 0;
  }
  [[nodiscard]] std::uint32_t process_of(const Call& call) const;
  /// Its short name.
  [[nodiscard]] std::string device_name(DeviceIndex device) const {
    return short_name(devices[device], devices);
  }

  [[nodiscard]] std::span<const Call> open_calls() const;
  [[nodiscard]] std::uint64_t lost_records() const { return heartbeat ? heartbeat->lost_records : 0; }
  /// Why some of a traced program's work may be missing.
  [[nodiscard]] std::span<const Gap> gaps() const {
    return heartbeat ? heartbeat->gaps : std::span<const Gap>();
  }
  [[nodiscard]] bool may_lack_commands() const { return std::ranges::any_of(gaps(), &Gap::hides_commands); }
  /// A record of polling counts as all the calls that it stands for.
  [[nodiscard]] std::int64_t count_calls() const;
  /// Whether the traced program ran on past the time that `--for` gave the recording.
  [[nodiscard]] bool is_outlived() const;
  [[nodiscard]] bool complete() const { return outcome && !outcome->error; }
  /// Null unless the run failed or was stopped.
  [[nodiscard]] const Error* error() const { return outcome && outcome->error ? &*outcome->error : nullptr; }

  bool operator==(const Recording&) const = default;

 private:
  template <class Record>
  static const Record* entry(const std::vector<Record>& table, auto id) {
    const std::size_t index = static_cast<std::size_t>(id) - 1;
    return index < table.size() ? &table[index] : nullptr;
  }
  [[nodiscard]] DeviceIndex device_in(const auto* record) const {
    return record != nullptr && record->device < devices.size() ? record->device : no_device;
  }

  std::vector<const FunctionInfo*> functions_;  ///< One for each name, so that no call's name is read twice.
};

}  // namespace cltare
