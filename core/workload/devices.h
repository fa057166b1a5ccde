// What a workload may ask of a device. The engine implements both kinds, and records each call.
#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <variant>

#include "core/model/grid.h"
#include "core/model/plan.h"
#include "core/workload/launch_pacer.h"

namespace cltare {

/// The host's copy of a built-in workload's arrays, or of one part of them.
struct Operands {
  std::span<const std::byte> a;
  std::span<const std::byte> b;
  std::span<std::byte> c;
};

template <class Real>
std::span<const Real> elements_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const Real*>(bytes.data()), bytes.size() / sizeof(Real)};
}
template <class Real>
std::span<Real> elements_of(std::span<std::byte> bytes) {
  return {reinterpret_cast<Real*>(bytes.data()), bytes.size() / sizeof(Real)};
}

/// One of a job's arrays, or a device's part of one. A kernel that changes it in place has both spans.
struct HostArray {
  const char* name = "";
  std::span<const std::byte> input;
  std::span<std::byte> output;
  std::optional<ImageLayout> image;
  /// For an input that a kernel could write: gets the first byte that differs, with each result.
  std::optional<std::uint64_t>* stray_write = nullptr;

  [[nodiscard]] std::size_t bytes() const { return std::max(input.size(), output.size()); }
};

/// Of a built-in workload's three arrays.
inline Operands operands_of(std::span<const HostArray> arrays) {
  return {arrays[0].input, arrays[1].input, arrays[2].output};
}

/// It lives as long as its device.
struct BuiltKernel {
  std::string name;
  std::size_t largest_group = 0;
  std::uint64_t spilled_bytes = 0;  ///< What a GPU's work-item keeps in memory, for lack of registers.
  LaunchPacer pacer;
};

/// The device's own copy of its part, and its scratch arrays.
enum class Array : std::uint8_t { a, b, c, packed_b, partial_sums };
using Argument = std::variant<std::int32_t, std::int64_t, Array, const KernelArgument*>;

/// All throw Failure.
class OpenclDevice {
 public:
  virtual ~OpenclDevice() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  virtual BuiltKernel& build(const ProgramText& text, const std::string& name) = 0;
  virtual BuiltKernel& build(const KernelFile& file) = 0;
  /// Leaves it as it is if it has that room already.
  virtual void make_scratch(Array array, std::size_t bytes) = 0;

  virtual void launch(const BuiltKernel& kernel, const Grid& grid, const Grid::Sides& offset,
                      std::span<const Argument> arguments) = 0;
  void launch(const BuiltKernel& kernel, const Grid& grid, std::initializer_list<Argument> arguments) {
    launch(kernel, grid, {}, arguments);
  }
  virtual void finish() = 0;
};

class HostDevice {
 public:
  using Task = std::function<void(std::int64_t first, std::int64_t end, std::size_t thread)>;

  virtual ~HostDevice() = default;

  [[nodiscard]] virtual std::size_t threads() const = 0;
  /// Shares [0, count) among as many threads as get `least_each` of it, and waits for them.
  virtual void in_parallel(std::int64_t count, std::int64_t least_each, const Task& task) = 0;
  /// By OpenBLAS: on all threads, or inside `in_parallel` on the caller's.
  virtual void multiply(const Shape& shape, Precision precision, const Operands& operands) = 0;
};

struct HostRoutine {
  const char* name = "";  ///< Begins with "cblas_" or "host_", which makes its time `compute`.
  std::function<void()> run;
};

}  // namespace cltare
