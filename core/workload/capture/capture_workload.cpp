// A captured launch as a workload. Nothing says which bytes a work-group uses, so each device gets all of
// every memory, and gives back those that the launch changes.
#include <fmt/format.h>

#include <fstream>

#include "core/io/capture_file.h"
#include "core/model/large_vector.h"
#include "core/model/text.h"
#include "core/workload/arrays.h"
#include "core/workload/capture/launch_shape.h"
#include "core/workload/capture/result_check.h"
#include "core/workload/capture/source_text.h"
#include "core/workload/kernel_building.h"
#include "core/workload/workload.h"

namespace cltare {
namespace {

const CapturedLaunch& launch_of(const Plan& plan) {
  if (!plan.capture) throw Failure(ErrorCode::bad_argument, "Name the capture to run, with --capture FILE.");
  return *plan.capture;
}

bool is_cleared(const Plan& plan, std::size_t memory) {
  return std::ranges::count(plan.change.cleared.memories, memory) > 0;
}

/// Zeros all but the spared spans, which are in order.
void clear(std::span<std::byte> bytes, std::size_t memory, const Clearing& clearing) {
  std::size_t done = 0;
  const auto clear_up_to = [&](std::size_t end) {
    if (end = std::min(end, bytes.size()); end > done)
      std::ranges::fill(bytes.subspan(done, end - done), std::byte{0});
  };
  for (const MemorySpan& span : clearing.spared) {
    if (span.memory != memory) continue;
    clear_up_to(span.begin);
    done = span.end;
  }
  clear_up_to(bytes.size());
}

bool is_output(const Plan& plan, std::size_t memory) {
  return launch_of(plan).memories[memory].was_changed || is_cleared(plan, memory);
}

bool must_give_same_bits(const Plan& plan) {
  return plan.shares.size() == 1 && launch_of(plan).ran_on(plan.shares[0].device) &&
         plan.kernel != Kernel::file && plan.change == LaunchChange{.cleared = plan.change.cleared};
}

class CapturedData final : public JobData {
 public:
  explicit CapturedData(const Plan& plan)
      : file_(launch_of(plan).path), results_(plan.shares.size()), log_(2 * plan.log_bytes) {
    if (capture().launch != plan.capture) {
      throw Failure(ErrorCode::unreadable_file, "The file " + in_quotes(capture().launch.path) +
                                                    " holds another capture now. Open it again.");
    }
    for (std::size_t index = 0; index < memories().size(); ++index) {
      const std::span input = inputs_.emplace_back(memories()[index].bytes).bytes();
      file_.read(index, input);
      if (is_cleared(plan, index)) clear(input, index, plan.change.cleared);
      for (std::size_t at = 0; plan.change.cleared.refilled == index && at < input.size(); at += piece_bytes)
        std::ranges::copy(file_.read_after(index, at / piece_bytes), input.subspan(at).begin());
      for (std::vector<Result>& own : results_)
        own.push_back({HostMemory(is_output(plan, index) ? input.size() : 0)});
    }
    std::ranges::fill(log_.bytes(), std::byte{0});
  }

  [[nodiscard]] const Capture& capture() const { return file_.capture(); }
  [[nodiscard]] const KernelArgument* log_argument() const { return &log_argument_; }

  std::vector<HostArray> arrays_of(const Plan& plan, const Part& part) override {
    std::vector<HostArray> arrays;
    for (Result& result : results_[part.position]) {
      const CapturedMemory& memory = memories()[arrays.size()];
      const std::span output = result.memory.bytes();
      arrays.push_back({memory.name.c_str(), inputs_[arrays.size()].bytes(), output, memory.image,
                        output.empty() ? &result.stray_write : nullptr});
    }
    if (plan.log_bytes > 0)
      arrays.push_back({"the log", log_.bytes().first(plan.log_bytes), log_.bytes().last(plan.log_bytes)});
    return arrays;
  }

  void poison_results() override {
    for (const std::vector<Result>& own : results_) {
      for (const Result& result : own) poison(result.memory.bytes());
    }
  }

  void check(const Plan& plan) override {
    Comparison now;
    for (const Share& share : plan.shares) now.rows.push_back(share.rows);
    for (std::size_t memory = 0; memory < memories().size(); ++memory) {
      if (!is_output(plan, memory)) find_stray_writes(memory, now);
      for (std::size_t offset = 0; is_output(plan, memory) && offset < memories()[memory].bytes;
           offset += piece_bytes)
        compare(plan, memory, offset, now);
    }
    agreement_.varies = agreement_.varies || (now.rows == last_.rows && now.digests != last_.digests);
    add_agreement(agreement_, now.agreement);
    last_ = now;
    if (now.agreement.match != Agreement::Match::same && !plan.change.cleared.memories.empty())
      unfilled_ = unfilled_parts_of(plan.change.cleared.memories.back());
    if (now.agreement.match != Agreement::Match::differs || !is_split(plan)) return;
    throw Failure(
        ErrorCode::wrong_result,
        fmt::format("The kernel {} can't be split between these devices: {}. Give one device all of it.",
                    in_quotes(capture().launch.kernel),
                    now.clash.empty()
                        ? "their merged result is not your program's, since " + now.agreement.difference
                        : now.clash));
  }

  Outcome conclude(const Plan& plan) override {
    using enum Agreement::Match;
    last_ = {};
    if (plan.log_bytes > 0) {
      std::ofstream(plan.log_file, std::ios::binary)
          .write(reinterpret_cast<const char*>(log_.bytes().last(plan.log_bytes).data()),
                 static_cast<std::streamsize>(plan.log_bytes));
    }
    const Agreement found = std::exchange(agreement_, {});
    const bool is_right =
        found.match == same || (found.match == close && (found.varies || !must_give_same_bits(plan)));
    Outcome outcome{.verified = is_right, .agreement = found, .unfilled = std::exchange(unfilled_, {})};
    if (!is_right && !found.varies && !plan.is_experiment) {
      const DeviceInfo& device = std::ranges::max_element(plan.shares, {}, &Share::rows)->device;
      outcome.error = {
          ErrorCode::wrong_result,
          "The result from " + label(device) + " is not your program's: " + printable(found.difference) + ".",
          device.id};
    }
    return outcome;
  }

 private:
  struct Result {
    HostMemory memory;  ///< Empty unless the launch changes it.
    std::optional<std::uint64_t> stray_write;
  };
  struct Comparison {
    std::vector<std::int64_t> rows;
    std::vector<std::uint64_t> digests;
    Agreement agreement;
    std::string clash;
  };

  [[nodiscard]] const std::vector<CapturedMemory>& memories() const { return capture().launch.memories; }

  [[nodiscard]] std::vector<MemorySpan> unfilled_parts_of(std::uint32_t memory) const {
    const std::span result = results_[0].at(memory).memory.bytes();
    UnfilledParts parts(memory);
    for (std::size_t offset = 0; offset < result.size(); offset += piece_bytes) {
      const std::vector<std::byte> expected = file_.read_after(memory, offset / piece_bytes);
      parts.add(result.subspan(offset, expected.size()), expected);
    }
    return parts.spans();
  }

  void find_stray_writes(std::size_t memory, Comparison& now) const {
    for (std::size_t share = 0; share < results_.size(); ++share) {
      const std::optional<std::uint64_t>& at = results_[share][memory].stray_write;
      if (now.rows[share] == 0 || !at) continue;
      add_agreement(now.agreement,
                    {Agreement::Match::differs, 0,
                     fmt::format("byte {} of {} was written, which your program's launch left alone", *at,
                                 memories()[memory].name)});
    }
  }

  void compare(const Plan& plan, std::size_t memory, std::size_t offset, Comparison& now) const {
    const std::size_t bytes = std::min<std::size_t>(piece_bytes, memories()[memory].bytes - offset);
    std::span<const std::byte> found;
    std::vector<std::byte> merged;
    for (std::size_t share = 0; share < results_.size(); ++share) {
      if (now.rows[share] == 0) continue;
      const std::span own = results_[share][memory].memory.bytes().subspan(offset, bytes);
      if (found.empty()) {
        found = own;
        continue;
      }
      if (merged.empty()) merged.assign(found.begin(), found.end());
      found = merged;
      const auto clash = merge_changes(merged, inputs_[memory].bytes().subspan(offset, bytes), own);
      if (clash && now.clash.empty())
        now.clash = fmt::format("both change the same bytes, such as byte {} of {}", offset + *clash,
                                memories()[memory].name);
    }
    const std::size_t piece = offset / piece_bytes;
    if (now.digests.emplace_back(digest_of(found)) == file_.digest_after(memory, piece)) return;
    // Another device may round as it likes, but other code has to show that it does the work.
    const bool is_other_code = plan.kernel == Kernel::file || !plan.change.added_options.empty();
    add_agreement(now.agreement,
                  compare_piece(memories()[memory], offset, found, file_.read_after(memory, piece),
                                is_other_code ? file_.read_before(memory, piece) : std::vector<std::byte>{}));
  }

  CaptureFile file_;
  std::vector<HostMemory> inputs_;
  std::vector<std::vector<Result>> results_;  ///< For each share, and in that for each memory.
  HostMemory log_;                            ///< Its zeros, and then what was counted.
  KernelArgument log_argument_{.kind = KernelArgument::Kind::memory,
                               .memory = static_cast<std::uint32_t>(memories().size())};
  Comparison last_;
  Agreement agreement_;
  std::vector<MemorySpan> unfilled_;
};

ProgramText changed_program(const Capture& capture, const Plan& plan, const std::string& macros) {
  ProgramText text = capture.program;
  if (!capture.launch.has_source()) return text;
  const auto change = [&](std::string& source, std::string& options) {
    source = with_includes({source, options}, "", capture.folder, stored_files(capture));
    if (!macros.empty()) source = macros + first_line_of("") + source;
    if (plan.change.optimises) options = replaced(options, "-cl-opt-disable", "");
    if (!plan.change.added_options.empty()) options += " " + plan.change.added_options;
  };
  if (plan.kernel == Kernel::file) text.source = plan.kernel_file.source;
  change(text.source, text.options);
  for (ProgramText::Part& part : text.other_parts) change(part.source, part.options);
  return text;
}

class CaptureWorkload final : public Workload {
 public:
  [[nodiscard]] WorkloadFacts facts() const override { return {"capture", "launch", 0, false, "work-group"}; }
  [[nodiscard]] RowCost row_cost(const Plan& /*plan*/) const override { return {}; }

  [[nodiscard]] std::vector<double> array_bytes(const Plan& plan, const Part& /*part*/) const override {
    std::vector<double> all;
    for (const CapturedMemory& memory : launch_of(plan).memories)
      all.push_back(static_cast<double>(memory.bytes));
    return all;
  }

  [[nodiscard]] double host_bytes(const Plan& plan) const override {
    const std::vector<double> arrays = array_bytes(plan, {});
    double all = 0;
    for (std::size_t memory = 0; memory < arrays.size(); ++memory)
      all += arrays[memory] * static_cast<double>(1 + (is_output(plan, memory) ? plan.shares.size() : 0));
    return all;
  }

  [[nodiscard]] std::unique_ptr<JobData> make_data(const Plan& plan) const override {
    map_large_blocks_afresh();
    return std::make_unique<CapturedData>(plan);
  }

  [[nodiscard]] std::function<void()> prepare(OpenclDevice& device, const Plan& plan, const Part& part,
                                              const JobData& data) const override {
    const auto& captured = dynamic_cast<const CapturedData&>(data);
    const Capture& capture = captured.capture();
    const LaunchShape shape(capture.launch, plan.change);
    const bool is_shared = plan.shares.size() > 1;
    const bool is_in_parts = capture.launch.has_source() && (is_shared || device.info().may_drive_display);
    BuiltKernel& kernel =
        device.build(changed_program(capture, plan, shape.macros(is_in_parts, plan.kernel == Kernel::file)),
                     capture.launch.kernel);
    std::vector<Argument> arguments;
    if (plan.log_bytes > 0) arguments.emplace_back(captured.log_argument());
    for (const KernelArgument& argument : capture.arguments) arguments.emplace_back(&argument);
    if (!is_in_parts)
      return [=, &device, &kernel] { device.launch(kernel, shape.grid(), shape.offset(), arguments); };

    // Nothing is known of its speed, which a change can make far worse. So the pacer begins with a sliver.
    kernel.pacer = {};
    const double flops_per_row = 256 * LaunchPacer::first_flops / static_cast<double>(shape.rows());
    const std::int64_t least_rows = ceil_div(device.info().compute_units, shape.groups_per_row());
    const bool fixes_groups = capture.launch.uses_groups;
    return [=, &device, &kernel] {
      launch_in_blocks(device, kernel.pacer, {0, 0, part.rows, 1}, flops_per_row, least_rows,
                       [&](const Block& block) {
                         const std::int64_t first = part.first + block.row;
                         device.launch(kernel, shape.grid_of(first, block.rows, fixes_groups),
                                       shape.offset_of(first), arguments);
                       });
    };
  }
};

}  // namespace

const Workload& capture_workload() {
  static const CaptureWorkload workload;
  return workload;
}

}  // namespace cltare
