// What a job computes. Each file in workloads/ defines one function, named after the file, that returns its
// Workload, and the build lists them. None calls a driver: the engine does that for it.
#pragma once

#include <functional>
#include <optional>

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

/// In elements.
struct Range {
  std::int64_t first = 0;
  std::int64_t count = 0;

  [[nodiscard]] std::int64_t end() const { return first + count; }
};

/// Where a part lies in the inputs A and B and in the output C. The last part ends where the arrays do.
struct Layout {
  Range a;
  Range b;
  Range c;
};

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

  [[nodiscard]] std::string_view row_noun() const { return is_vector ? "element" : "row"; }
};

struct RowCost {
  double flops = 0;
  double elements = 0;  ///< Read and written, where that is what sets the speed.
};

/// What is wrong with a part of C, as a sentence. None if it is right.
using Check = std::function<std::optional<std::string>(const Part& part)>;

class Workload {
 public:
  virtual ~Workload() = default;

  [[nodiscard]] virtual WorkloadFacts facts() const = 0;
  [[nodiscard]] virtual RowCost row_cost(const Plan& plan) const = 0;
  [[nodiscard]] virtual Layout layout(const Plan& plan, const Part& part) const = 0;
  /// What `prepare` will ask of the device, where that is enough to matter.
  [[nodiscard]] virtual double scratch_bytes(const Plan& /*plan*/, const Share& /*share*/) const { return 0; }

  /// A part of `rows` for pipelined transfers, in the order of computing. By default, a few runs of rows.
  [[nodiscard]] virtual std::vector<Chunk> chunks(const Plan& plan, std::int64_t rows) const {
    return row_chunks(plan, rows, 4);
  }

  /// `all` holds the inputs, and outlives the check. The check serves any split of the plan's job.
  [[nodiscard]] virtual Check make_check(const Plan& plan, const Operands& all, std::uint64_t seed) const = 0;

  // Both keep references to their arguments.

  /// Builds the kernels, and returns what enqueues them.
  [[nodiscard]] virtual std::function<void()> prepare(OpenclDevice& device, const Plan& plan,
                                                      std::int64_t rows) const = 0;
  [[nodiscard]] virtual HostRoutine prepare(HostDevice& host, const Plan& plan, std::int64_t rows,
                                            const Operands& operands) const = 0;

 protected:
  /// At most `count`, which hold whole multiplies of a batch.
  [[nodiscard]] std::vector<Chunk> row_chunks(const Plan& plan, std::int64_t rows, std::int64_t count) const;
};

/// What one launch computes when a device has all the rows: the plan, or its first chunk.
Plan launched_job(const Plan& plan);

const std::vector<const Workload*>& all_workloads();
std::vector<std::string> workload_names();

/// Null if there is none of that name, as for a later version's file.
const Workload* find_workload(std::string_view name);

/// For a plan that is to be run. Throws Failure if the workload is unknown.
const Workload& workload_of(const Plan& plan);

}  // namespace cltare
