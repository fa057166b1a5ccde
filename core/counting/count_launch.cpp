#include "core/counting/count_launch.h"

#include <fmt/format.h>

#include <fstream>

#include "core/counting/count_log.h"
#include "core/model/text.h"
#include "core/system/scratch_folder.h"
#include "core/workload/capture/launch_shape.h"
#include "core/workload/capture/source_text.h"

namespace cltare {
namespace {

/// A counted work-item takes many times as long, so of a slow launch only this much is counted.
constexpr Nanos counted_time = 50 * millisecond;

/// The compiler's log can have warnings first.
std::string first_error(const std::string& message) {
  const std::vector<std::string_view> lines = split(message, '\n');
  const auto found = std::ranges::find_if(
      lines, [](std::string_view line) { return line.find("error:") != std::string::npos; });
  return printable(found != lines.end() ? *found : lines.front());
}

/// Which of the macros that the source tests are defined by the device's compiler. An `#error` for each makes
/// its log name them.
CompilerMacros probe_predefined_macros(const ProgramText::Part& part, Plan plan, const PlanRunner& run) {
  CompilerMacros macros;
  for (const std::string& name : macros_from_outside(part.source, part.options)) {
    // These have values, which clang gives them.
    const bool is_version =
        name.starts_with("CL_VERSION_") || (name.starts_with("__OPENCL_") && name.ends_with("VERSION__"));
    if (!is_version && !name.starts_with("__has_") && name != "__LINE__" && name != "__FILE__")
      macros[name] = false;
  }
  // A compiler may stop after a few errors, and is then asked for the rest.
  for (bool has_more = !macros.empty(); has_more;) {
    plan.kernel_file.source.clear();
    for (const auto& [name, is_defined] : macros) {
      if (!is_defined)
        plan.kernel_file.source += fmt::format("#ifdef {0}\n#error cltare_has_{0}_too\n#endif\n", name);
    }
    plan.kernel_file.source += "#error cltare_has_no_more\n";
    const std::string log = run(plan).rejection.value_or(Error{}).message;
    const CompilerMacros before = macros;
    for (auto& [name, is_defined] : macros)
      is_defined = is_defined || log.find("cltare_has_" + name + "_too") != std::string::npos;
    has_more = macros != before && log.find("cltare_has_no_more") == std::string::npos;
  }
  return macros;
}

void add_source_lines(KernelCounts& counts, const std::string& source, const std::string& own_file) {
  constexpr std::size_t longest_line = 240;
  std::map<std::string, std::map<std::uint32_t, std::string_view>> texts = numbered_lines(source);
  for (CountedLine& line : counts.lines) {
    line.source = texts[line.file][line.line].substr(0, longest_line);
    if (line.file.empty()) line.file = own_file;
  }
}

}  // namespace

KernelCounts count_launch(const Capture& capture, const Plan& job, Nanos time, const PlanRunner& run,
                          const std::function<bool()>& should_stop) {
  const DeviceInfo& device = job.shares[0].device;
  const std::string& options = capture.program.options;
  const ProgramText::Part part{
      job.kernel == Kernel::file
          ? job.kernel_file.source
          : with_includes({capture.program.source, options}, "", capture.folder, stored_files(capture)),
      options};
  const ScratchFolder scratch;
  Plan plan = job;
  plan.kernel = Kernel::file;
  plan.change.optimises = true;
  plan.change.added_options = "-w";
  plan.repeat = 0;
  plan.log_file = scratch.path() / "log";
  const CompilerMacros macros = probe_predefined_macros(part, plan, run);
  const RewrittenKernel kernel = rewrite_to_count(
      parse_with_clang(part, capture.folder, device, macros, should_stop), capture.launch.kernel);
  // The counts must fit one frame of a file.
  if (kernel.statements.size() + kernel.accesses.size() > 3000)
    throw Failure(ErrorCode::bad_argument, "it has over 3000 statements and accesses");
  CapturedLaunch launch = capture.launch;
  const LaunchShape shape(launch, job.change);
  std::tie(launch.grid, launch.offset) = std::pair(shape.grid(), shape.offset());
  const LogLayout layout(launch, kernel, fraction(counted_time, std::max<Nanos>(time, 1)));
  plan.kernel_file.source.clear();
  // The options' macros are expanded already.
  for (const std::string& name : macros_from_options(options))
    plan.kernel_file.source += "#undef " + name + "\n";
  plan.kernel_file.source += layout.prelude + kernel.source;
  if (plan.kernel_file.source.size() > KernelFile::largest_source)
    throw Failure(ErrorCode::bad_argument, "with its macros expanded, the source is larger than " +
                                               format_bytes(KernelFile::largest_source));
  std::vector<std::uint64_t> log(layout.slots());
  plan.log_bytes = std::span(log).size_bytes();
  const Experiment outcome = run(plan);
  if (outcome.rejection)
    throw Failure(ErrorCode::build_failed,
                  "the rewritten kernel failed: " + first_error(outcome.rejection->message));
  if (!outcome.has_right_result()) {
    throw Failure(ErrorCode::wrong_result, "the rewritten kernel's result is not your program's: " +
                                               printable(outcome.agreement.difference));
  }
  if (!std::ifstream(plan.log_file, std::ios::binary)
           .read(reinterpret_cast<char*>(log.data()), static_cast<std::streamsize>(plan.log_bytes)))
    throw Failure(ErrorCode::write_failed, "the log could not be written to " + in_quotes(plan.log_file));
  KernelCounts counts = read_log(log, layout, kernel, launch);
  add_source_lines(counts, part.source, capture.launch.source_file);
  return counts;
}

}  // namespace cltare
