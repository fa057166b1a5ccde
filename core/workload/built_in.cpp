#include "core/workload/built_in.h"

#include <numeric>
#include <random>

#include "core/workload/arrays.h"
#include "core/workload/kernel_building.h"

namespace cltare {
namespace {

class RandomData final : public JobData {
 public:
  RandomData(const BuiltInWorkload& workload, const Plan& plan)
      : workload_(workload),
        arrays_(workload.layout(plan, parts_of(plan).back()), plan.precision, std::random_device()()),
        check_(workload.make_check(plan, arrays_.all(), std::random_device()())) {}

  std::vector<HostArray> arrays_of(const Plan& plan, const Part& part) override {
    const auto [a, b, c] = arrays_.part(workload_.layout(plan, part));
    return {{"A", a}, {"B", b}, {"C", {}, c}};
  }

  void poison_results() override { poison(arrays_.all().c); }

  void check(const Plan& plan) override {
    for (const Part& part : parts_of(plan)) {
      const DeviceInfo& device = plan.shares[part.position].device;
      if (const auto fault = part.rows > 0 ? check_(part) : std::nullopt) {
        throw Failure({ErrorCode::wrong_result, "The result from " + label(device) + " is wrong: " + *fault,
                       device.id});
      }
    }
  }

 private:
  const BuiltInWorkload& workload_;
  Arrays arrays_;
  Check check_;
};

}  // namespace

std::vector<double> BuiltInWorkload::array_bytes(const Plan& plan, const Part& part) const {
  const auto bytes = [&](const Range& range) {
    return static_cast<double>(range.count) * static_cast<double>(element_bytes(plan.precision));
  };
  const auto [a, b, c] = layout(plan, part);
  return {bytes(a), bytes(b), bytes(c)};
}

double BuiltInWorkload::host_bytes(const Plan& plan) const {
  // The multiply's verifier keeps a few vectors of doubles along each side.
  constexpr double verifier_bytes_per_side = 3 * sizeof(double);
  const std::int64_t sides = facts().is_vector ? 0 : plan.rows() + plan.shape.n + plan.shape.k;
  const std::vector<double> arrays = array_bytes(plan, {0, plan.rows()});
  return std::reduce(arrays.begin(), arrays.end()) + verifier_bytes_per_side * static_cast<double>(sides);
}

std::unique_ptr<JobData> BuiltInWorkload::make_data(const Plan& plan) const {
  return std::make_unique<RandomData>(*this, plan);
}

std::vector<Chunk> BuiltInWorkload::row_chunks(const Plan& plan, std::int64_t rows,
                                               std::int64_t count) const {
  constexpr std::int64_t tallest_tile = 128;
  const std::int64_t whole_tiles = rows / count >= 2 * tallest_tile ? tallest_tile : 1;
  const std::int64_t unit = plan.batch > 1 ? plan.shape.m : whole_tiles;
  const std::int64_t height = ceil_div(rows, unit * count) * unit;
  Plan job = plan;
  if (plan.batch == 1) job.shape.m = ceil_div(plan.shape.m, count);
  std::vector<Chunk> chunks;
  for (std::int64_t first = 0; first < rows; first += height) {
    const Part part{first, std::min(height, rows - first)};
    const auto [a, b, c] = layout(plan, part);
    chunks.push_back({job, part.rows, {a.first, a.count}, {b.first, b.count}, {c.first, c.count}});
  }
  return chunks;
}

std::vector<std::string> workload_names() {
  std::vector<std::string> names;
  for (const Workload* workload : built_in_workloads()) names.emplace_back(workload->facts().name);
  return names;
}

const BuiltInWorkload& built_in_workload_of(const Plan& plan) {
  if (const auto* workload = dynamic_cast<const BuiltInWorkload*>(&workload_of(plan))) return *workload;
  throw Failure(ErrorCode::bad_argument, "A capture runs only on OpenCL devices, and is not pipelined.");
}

}  // namespace cltare
