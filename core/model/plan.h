// A job with every choice made: what the engine runs, and what a file says was run.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/model/capture.h"
#include "core/model/device.h"
#include "core/model/tiling.h"
#include "core/model/time.h"
#include "core/model/words.h"

namespace cltare {

enum class Precision : std::uint8_t { f32, f64 };
constexpr auto words_of(Precision /*tag*/) {
  return word_list("f32", "f64");
}
constexpr std::size_t element_bytes(Precision precision) {
  return precision == Precision::f64 ? sizeof(double) : sizeof(float);
}

enum class Kernel : std::uint8_t { naive, tiled, tuned, file };
constexpr auto words_of(Kernel /*tag*/) {
  return word_list("naive", "tiled", "tuned", "file");
}

/// The user's own kernel. A recording keeps its text, since the file will change.
struct KernelFile {
  static constexpr std::size_t largest_source = std::size_t{3} << 20;  ///< A plan must fit one frame.

  std::string path;
  std::string source;            ///< UTF-8, with line feeds.
  std::int64_t local_width = 0;  ///< 0 leaves the local size to the driver.
  std::int64_t local_height = 0;

  bool operator==(const KernelFile&) const = default;
};

enum class Transfer : std::uint8_t { pageable, pinned, mapped, resident, pipelined };
constexpr auto words_of(Transfer /*tag*/) {
  return word_list("pageable", "pinned", "mapped", "resident", "pipelined");
}
constexpr bool is_pinned(Transfer transfer) {
  return transfer == Transfer::pinned || transfer == Transfer::pipelined;
}

/// A is m×k, B is k×n and C is m×n, all row-major. A vector has m rows of one element.
struct Shape {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;

  [[nodiscard]] double flops() const {
    return 2 * static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k);
  }
  bool operator==(const Shape&) const = default;
};

/// One device's part of a job. The devices take consecutive rows, in the plan's order. A batch's matrices
/// count as stacked, and are shared out whole.
struct Share {
  DeviceInfo device;
  double percent = 0;
  std::int64_t rows = 0;
  /// Why the device's timestamps can't be trusted. Unless it is empty, the engine finishes after each command
  /// and the host's clock times it.
  std::string timer_fault;
  std::optional<Tiling> tiling;  ///< From a tuning run. None leaves the choice to the defaults.

  [[nodiscard]] bool has_rows() const { return rows > 0; }
  [[nodiscard]] bool is_host_timed() const { return !timer_fault.empty(); }
  [[nodiscard]] bool runs_kernels() const { return rows > 0 && device.type != DeviceType::host; }
  [[nodiscard]] bool uses_cores() const { return rows > 0 && device.is_processor(); }
  bool operator==(const Share&) const = default;
};

struct Plan {
  std::vector<Share> shares;
  std::string workload = "gemm";
  Shape shape;
  std::int64_t batch = 1;  ///< Independent multiplies in one launch.
  Precision precision = Precision::f32;
  Kernel kernel = Kernel::tuned;
  KernelFile kernel_file;     ///< For Kernel::file.
  bool beside_tuned = false;  ///< Afterwards, runs the tuned kernel too.
  Transfer transfer = Transfer::pageable;
  std::uint32_t repeat = 0;  ///< Iterations after the first.
  std::uint32_t cores = 0;   ///< For each processor device. 0 means all.
  bool cold = false;
  /// The shares are equal until trials, after the first run, have chosen them.
  bool is_split_auto = false;
  /// The first device's percentages that were fastest before. An auto split races its own against them.
  std::vector<double> standing_splits;
  Nanos timeout = 0;
  bool checks_profiling_cost = false;  ///< Alternates the iterations with unprofiled ones.
  /// For the workload "capture", whose rows are work-groups. A kernel file then holds its edited source.
  std::optional<CapturedLaunch> capture;
  LaunchChange change;
  bool is_experiment = false;  ///< A result that differs is then an answer, and no error.
  /// A kernel that is rewritten to count gets a zeroed log of that size as its first argument. The engine
  /// then writes the log to `log_file`.
  std::uint64_t log_bytes = 0;
  std::string log_file;

  /// Of all devices together.
  [[nodiscard]] std::int64_t rows() const { return shape.m * batch; }

  bool operator==(const Plan&) const = default;
};

/// The compute units that may be used of `device`, given a plan's or a probe's `cores`.
inline std::uint32_t usable_units(const DeviceInfo& device, std::uint32_t cores) {
  return cores > 0 && device.is_processor() ? std::min(cores, device.compute_units) : device.compute_units;
}

/// What a search for the best split can change of a plan.
struct Split {
  std::vector<std::int64_t> rows;  ///< For each share.
  std::uint32_t cores = 0;

  [[nodiscard]] std::size_t devices_used() const;
  bool operator==(const Split&) const = default;
};

struct SplitTrial {
  Split split;
  std::vector<Nanos> walls;  ///< The median iteration of each time that it was run.

  bool operator==(const SplitTrial&) const = default;
};

struct SplitChoice {
  Split chosen;
  std::vector<SplitTrial> trials;  ///< The first has the first run's shares.

  bool operator==(const SplitChoice&) const = default;
};

std::vector<DeviceInfo> devices_of(const Plan& plan);

/// Unchanged unless `split` shares the plan's rows among its devices.
Plan with_split(Plan plan, const Split& split);

/// `job` shared among `devices`, unchecked.
Plan share_out(Plan job, const std::vector<DeviceInfo>& devices, const std::vector<double>& percents);

/// All of `job` on one device.
Plan alone(const Plan& job, const DeviceInfo& device);

/// Whole rows for each percentage. They add up to `rows`, and 0% gets none.
std::vector<std::int64_t> share_rows(std::int64_t rows, std::span<const double> percents);

/// "1024×1024×1024".
std::string format_shape(const Shape& shape);

/// Whether more than one device has rows.
bool is_split(const Plan& plan);

/// Whether any OpenCL device has rows. If none has, no kernel runs.
bool uses_opencl(const Plan& plan);

/// Whether the devices that compute on the machine's own cores may together use more than it has.
bool overbooks_cores(const Plan& plan);

/// "tuned", or the name of the user's file or of the captured kernel.
std::string kernel_label(const Plan& plan);

}  // namespace cltare
