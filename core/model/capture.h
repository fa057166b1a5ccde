// One launch of a program's kernel, with all that it takes to run it again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/device.h"
#include "core/model/grid.h"
#include "core/model/time.h"

namespace cltare {

struct ProgramText {
  /// `linked` is source too, which is compiled in parts.
  enum class Form : std::uint8_t { source, linked, binary, spirv };
  struct Part {
    std::string source;
    std::string options;

    auto operator<=>(const Part&) const = default;
  };

  std::string source;
  std::string options;
  Form form = Form::source;
  // These two are for one that is linked.
  std::vector<Part> other_parts;
  std::string link_options;

  auto operator<=>(const ProgramText&) const = default;
};
constexpr auto words_of(ProgramText::Form /*tag*/) {
  return word_list("source", "linked", "binary", "spirv");
}

struct IncludedFile {
  std::string path;
  std::string text;
};

/// Its pixels are stored row after row, with no gap.
struct ImageLayout {
  // OpenCL's own constants.
  std::uint32_t type = 0;
  std::uint32_t channel_order = 0;
  std::uint32_t channel_type = 0;
  Grid::Sides region{};  ///< An array's layers are its last side.

  bool operator==(const ImageLayout&) const = default;
};

/// An image, or a stretch of a buffer that holds one argument or several that overlap.
struct CapturedMemory {
  std::uint64_t bytes = 0;
  std::optional<ImageLayout> image;
  std::string name;  ///< Of its first parameter.
  bool was_changed = false;
  // The types that the source may give it. Only floating point has a tolerance.
  bool may_hold_floats = false;
  bool may_hold_doubles = false;
  bool may_hold_integers = false;

  bool operator==(const CapturedMemory&) const = default;
};

struct KernelArgument {
  enum class Kind : std::uint8_t { value, local, memory, sampler };

  Kind kind = Kind::value;
  std::string value;
  std::uint64_t bytes = 0;  ///< Of local memory, or of its stretch of a captured memory.
  std::uint32_t memory = 0;
  std::uint64_t offset = 0;
  // A sampler's, in OpenCL's own constants.
  bool is_normalised = false;
  std::uint32_t addressing = 0;
  std::uint32_t filter = 0;
};

/// What is said of a capture. It has none of its code or data, so a job's recording can hold it.
struct CapturedLaunch {
  std::string path;      ///< From which it was read.
  std::uint64_t id = 0;  ///< Tells it from a later capture of that name.
  std::string kernel;
  Grid grid;
  Grid::Sides offset{};
  std::vector<CapturedMemory> memories;
  ProgramText::Form form = ProgramText::Form::source;
  std::string options;
  std::string source_file;         ///< A file that held exactly its source, or empty.
  std::uint32_t line = 0;          ///< Where the kernel begins in its source, or 0.
  bool uses_groups = true;         ///< It may depend on its local size.
  bool needs_exact_maths = false;  ///< Its program's source has NaN, infinity or a compensated sum.

  // As the program ran it. A time that is not known is 0.
  std::string command;
  std::string site;
  DeviceInfo device;
  std::int64_t number = 0;    ///< Counted from 1.
  std::int64_t launches = 0;  ///< Of this kernel.
  Nanos time = 0;
  Nanos all_launches_time = 0;
  Nanos program_time = 0;
  std::uint64_t private_bytes = 0;  ///< Of each work-item, outside its registers.

  [[nodiscard]] bool has_source() const { return form <= ProgramText::Form::linked; }
  [[nodiscard]] bool has_changed_memory() const;
  [[nodiscard]] double bytes() const;
  /// Whether its local size can stay as it is when dimensions 0 and 1 are swapped.
  [[nodiscard]] bool swap_keeps_local_size() const;
  /// Whether that is the device and the driver that ran it, which should give the same bits.
  [[nodiscard]] bool ran_on(const DeviceInfo& other) const;
  bool operator==(const CapturedLaunch&) const = default;
};

/// All of a capture but what its memories hold.
struct Capture {
  CapturedLaunch launch;
  ProgramText program;
  std::vector<IncludedFile> includes;
  std::string folder;  ///< Where the program was, and so where relative paths begin.
  std::vector<KernelArgument> arguments;
};

struct MemorySpan {
  std::uint32_t memory = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  bool operator==(const MemorySpan&) const = default;
};

/// What begins as zeros in a replay. Where an output holds the result already, that shows the kernel's work.
struct Clearing {
  std::vector<std::uint32_t> memories;
  std::vector<MemorySpan> spared;         ///< Their parts that the kernel doesn't fill, such as a border.
  std::optional<std::uint32_t> refilled;  ///< One of them that begins with the launch's result instead.

  bool operator==(const Clearing&) const = default;
};

/// How a replay differs from the program's launch.
struct LaunchChange {
  bool swaps_dimensions = false;  ///< An edited source is taken to have swapped its own ids.
  std::optional<Grid> local;  ///< Only its local size counts, after any swap. Zeros leave it to the driver.
  std::string added_options;
  bool optimises = false;  ///< Drops -cl-opt-disable.
  Clearing cleared;

  bool operator==(const LaunchChange&) const = default;
};

/// How a replay's result compares with the program's own.
struct Agreement {
  enum class Match : std::uint8_t { same, close, differs };

  Match match = Match::same;
  double largest_error = 0;  ///< Relative, among floating-point elements.
  std::string difference;    ///< The first that is too large, or else the largest, as a clause.
  bool varies = false;       ///< Two runs of the replay gave different results.

  bool operator==(const Agreement&) const = default;
};
constexpr auto words_of(Agreement::Match /*tag*/) {
  return word_list("same", "close", "differs");
}

/// The largest errors that count as `close`.
constexpr double float_tolerance = 1e-4;
constexpr double double_tolerance = 1e-11;

/// "4096×4096", with only the sides that are there.
std::string format_sides(const Grid::Sides& sides);

}  // namespace cltare
