// What a job computes: one of the built-in workloads, or a captured launch. None calls a driver, since the
// engine does that for it.
#pragma once

#include <functional>
#include <memory>

#include "core/model/records.h"
#include "core/workload/devices.h"

namespace cltare {

/// One device's rows.
struct Part {
  std::int64_t first = 0;
  std::int64_t rows = 0;
  std::int64_t position = 0;  ///< Among the plan's shares.
};

/// One for each of the plan's shares.
std::vector<Part> parts_of(const Plan& plan);

/// Elements of a part's array: `lines` runs of `length`, which begin `pitch` apart.
struct ArrayRectangle {
  std::int64_t first = 0;
  std::int64_t length = 0;
  std::int64_t lines = 1;
  std::int64_t pitch = 0;

  auto operator<=>(const ArrayRectangle&) const = default;
};

/// A piece of a part that is a job of its own, so that it can compute while others are copied.
struct Chunk {
  Plan job;  ///< Its shape doesn't depend on the split.
  std::int64_t rows = 0;
  ArrayRectangle a;
  ArrayRectangle b;
  ArrayRectangle c;
};

struct WorkloadFacts {
  std::string_view name;  ///< For --workload.
  std::string_view noun;  ///< Names one iteration in reports: "multiply".
  std::int64_t default_size = 0;
  /// Its size is a length, it has one kernel and no batches, and memory sets its speed.
  bool is_vector = false;
  std::string_view row_noun = is_vector ? "element" : "row";
};

struct RowCost {
  double flops = 0;
  double elements = 0;  ///< Read and written, where that is what sets the speed.
};

/// The host's copy of a job's arrays, and what judges its result. It serves any split of that job.
class JobData {
 public:
  virtual ~JobData() = default;

  /// Any thread may ask.
  [[nodiscard]] virtual std::vector<HostArray> arrays_of(const Plan& plan, const Part& part) = 0;
  /// So that an earlier result can't pass for the next.
  virtual void poison_results() = 0;
  /// Throws Failure (wrong_result) where there is no point in going on.
  virtual void check(const Plan& plan) = 0;
  /// Of all checks since the last conclusion.
  virtual Outcome conclude(const Plan& /*plan*/) { return {.verified = true}; }
};

class Workload {
 public:
  virtual ~Workload() = default;

  [[nodiscard]] virtual WorkloadFacts facts() const = 0;
  [[nodiscard]] virtual RowCost row_cost(const Plan& plan) const = 0;
  /// Of each array that a device with that part holds. As doubles, since they can pass 64 bits.
  [[nodiscard]] virtual std::vector<double> array_bytes(const Plan& plan, const Part& part) const = 0;
  /// Of its JobData.
  [[nodiscard]] virtual double host_bytes(const Plan& plan) const = 0;
  /// What `prepare` will ask of the device, where that is enough to matter.
  [[nodiscard]] virtual double scratch_bytes(const Plan& /*plan*/, const Share& /*share*/) const { return 0; }

  [[nodiscard]] virtual std::unique_ptr<JobData> make_data(const Plan& plan) const = 0;
  /// Builds the kernels, and returns what enqueues them. That keeps references to the arguments, but for the
  /// part.
  [[nodiscard]] virtual std::function<void()> prepare(OpenclDevice& device, const Plan& plan,
                                                      const Part& part, const JobData& data) const = 0;
};

/// What one launch computes when a device has all the rows: the plan, or its first chunk.
Plan launched_job(const Plan& plan);

const Workload& capture_workload();

/// Null if there is none of that name, as for a later version's file.
const Workload* find_workload(std::string_view name);

/// For a plan that is to be run. Throws Failure if the workload is unknown.
const Workload& workload_of(const Plan& plan);

}  // namespace cltare
