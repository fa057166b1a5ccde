// The workloads that cltare brings, which compute C from random A and B. Each file in workloads/ defines one
// function, named after the file, that returns its workload, and the build lists them.
#pragma once

#include "core/workload/workload.h"

namespace cltare {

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

/// What is wrong with a part of C, as a sentence. None if it is right.
using Check = std::function<std::optional<std::string>(const Part& part)>;

class BuiltInWorkload : public Workload {
 public:
  [[nodiscard]] virtual Layout layout(const Plan& plan, const Part& part) const = 0;
  /// A part of `rows` for pipelined transfers, in the order of computing. By default, a few runs of rows.
  [[nodiscard]] virtual std::vector<Chunk> chunks(const Plan& plan, std::int64_t rows) const {
    return row_chunks(plan, rows, 4);
  }
  /// `all` holds the inputs, and outlives the check. The check serves any split of the plan's job.
  [[nodiscard]] virtual Check make_check(const Plan& plan, const Operands& all, std::uint64_t seed) const = 0;
  /// It keeps references to its arguments.
  [[nodiscard]] virtual HostRoutine prepare_on_host(HostDevice& host, const Plan& plan, std::int64_t rows,
                                                    const Operands& operands) const = 0;

  [[nodiscard]] std::vector<double> array_bytes(const Plan& plan, const Part& part) const final;
  [[nodiscard]] double host_bytes(const Plan& plan) const final;
  [[nodiscard]] std::unique_ptr<JobData> make_data(const Plan& plan) const final;

 protected:
  /// At most `count`, which hold whole multiplies of a batch.
  [[nodiscard]] std::vector<Chunk> row_chunks(const Plan& plan, std::int64_t rows, std::int64_t count) const;
};

const std::vector<const BuiltInWorkload*>& built_in_workloads();
std::vector<std::string> workload_names();

/// For what only those can do, which is to run on the host and in chunks. Throws Failure for any other.
const BuiltInWorkload& built_in_workload_of(const Plan& plan);

}  // namespace cltare
