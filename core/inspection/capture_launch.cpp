#include "core/inspection/capture_launch.h"

#include <fmt/format.h>

#include <random>

#include "core/analysis/analysis.h"
#include "core/io/clock.h"
#include "core/io/descriptor.h"
#include "core/model/text.h"
#include "core/system/own_files.h"
#include "core/tracing/capture_receiver.h"
#include "core/workload/capture/source_text.h"
#include "core/workload/capture/source_words.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

using Words = SourceWords::Words;

[[noreturn]] void reject_missing_launch(const CaptureRequest& request, const Analysis& analysis) {
  std::int64_t count = 0;
  std::vector<std::string> names;
  for (const Total& kernel : analysis.kernels) {
    if (kernel.name == request.kernel) count += kernel.count;
    if (names.size() < 12) names.push_back(printable(kernel.name));
  }
  const std::string kernel = in_quotes(request.kernel);
  std::string message = fmt::format("The program launched {} {}, so there is no launch {}.", kernel,
                                    how_often(count), request.number);
  if (count == 0) {
    message = names.empty()
                  ? "The program launched no kernel."
                  : "The program launched no kernel " + kernel + ". Name " + list_of_choices(names) + ".";
  } else if (count >= request.number) {
    message = "The kernel " + kernel +
              " can't be captured, since it is launched from a command buffer, or by a " +
              "process that can't reach cltare.";
  }
  throw Failure(ErrorCode::nothing_recorded, message);
}

/// Gives the file of the line that launched it, or nothing.
std::filesystem::path add_trace(CapturedLaunch& launch, const Recording& recording,
                                const Analysis& analysis) {
  std::filesystem::path file;
  launch.command = format_command_line(*recording.program());
  launch.program_time = analysis.prediction.untraced;
  for (const Total& kernel : analysis.kernels) {
    if (kernel.name != launch.kernel) continue;
    launch.launches += kernel.count;
    if (!kernel.variants.empty()) launch.private_bytes = kernel.variants[0].private_bytes.value_or(0);
    launch.all_launches_time += kernel.time ? kernel.time->total : 0;
    if (kernel.device != no_device && launch.device.id.empty())
      launch.device = recording.devices[kernel.device];
  }
  std::int64_t number = 0;
  std::vector<Nanos> neighbours;
  for (const Call& call : analysis.timing.calls.all()) {
    const Command* command = call.result == 0 ? analysis.timing.calls.command_of(call) : nullptr;
    if (command == nullptr || command->kind != CommandKind::kernel ||
        recording.name(command->name) != launch.kernel || std::abs(++number - launch.number) > 3)
      continue;
    const Nanos time =
        analysis.timing.placed_command_of(recording, call).value_or(PlacedCommand{}).running().length();
    if (number != launch.number) {
      neighbours.push_back(time);
      continue;
    }
    launch.time = time;
    if (const DeviceIndex device = recording.device_of(call.queue); device != no_device)
      launch.device = recording.devices[device];
    if (const Frame& frame = *analysis.sites[analysis.sites.of(call)].frame; frame.line > 0) {
      file = frame.file;
      launch.site = fmt::format("{}:{}", file.filename().string(), frame.line);
    }
  }
  // Reading its memories has emptied the caches and let the device rest. Where the launches around it are all
  // alike, they tell better what it takes undisturbed.
  const Spread around = spread_of(neighbours);
  if (around.count >= 3 && 4 * around.upper_quartile <= 5 * around.lower_quartile &&
      around.median < launch.time)
    launch.time = around.median;
  return file;
}

/// The bytes stay as the driver read them.
std::optional<std::string> keep_included_file(Capture& capture, const std::string& path) {
  if (auto known = stored_files(capture)(path)) return known;
  std::error_code ignored;
  if (!path.starts_with('/') || !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  // Compilers skip this mark only at the start of a file.
  return capture.includes.emplace_back(IncludedFile{path, replaced(content_of(path), "\xEF\xBB\xBF", "")})
      .text;
}

bool has_type(const Words& words, std::initializer_list<std::string_view> types) {
  return std::ranges::any_of(words, [&](std::string_view one) {
    return std::ranges::count(types, one.substr(0, one.find_last_not_of("0123456789") + 1)) > 0;
  });
}

bool depends_on_groups(const Words& words) {
  constexpr std::array marks{"get_local_",         "get_group_id", "get_num_groups",
                             "get_enqueued_local", "work_group",   "sub_group"};
  return has_type(words, {"local", "__local", "barrier"}) ||
         std::ranges::any_of(words, [&](const std::string& one) {
           return std::ranges::any_of(marks,
                                      [&](const char* mark) { return one.find(mark) != std::string::npos; });
         });
}

void describe_memories(Capture& capture, const std::vector<SourceWords::Parameter>& parameters,
                       const Words& used) {
  constexpr std::uint32_t cl_float = 0x10DE;
  const bool are_known = parameters.size() == capture.arguments.size();
  for (std::size_t index = 0; index < capture.arguments.size(); ++index) {
    if (capture.arguments[index].kind != KernelArgument::Kind::memory) continue;
    CapturedMemory& memory = capture.launch.memories[capture.arguments[index].memory];
    if (memory.name.empty())
      memory.name = are_known ? parameters[index].name : fmt::format("argument {}", index);
    const Words& type = are_known ? parameters[index].type : used;
    memory.may_hold_floats |=
        memory.image ? memory.image->channel_type == cl_float : has_type(type, {"float"});
    memory.may_hold_doubles |= !memory.image && has_type(type, {"double"});
    memory.may_hold_integers |= !memory.image && has_type(type, {"char", "uchar", "short", "ushort", "int",
                                                                 "uint", "long", "ulong", "unsigned"});
  }
}

/// Among the .cl files near where the program ran, or near the line that launched it.
std::string file_with(std::string_view source, const std::vector<std::filesystem::path>& folders) {
  namespace fs = std::filesystem;
  constexpr int most_entries = 5000;
  for (const fs::path& folder : folders) {
    std::error_code error;
    int entries = 0;
    for (fs::recursive_directory_iterator one(folder, fs::directory_options::skip_permission_denied, error);
         !error && one != end(one) && ++entries < most_entries; one.increment(error)) {
      if (one.depth() >= 2 || one->path().filename().native().starts_with('.'))
        one.disable_recursion_pending();
      std::error_code ignored;
      // A program may drop a file's carriage returns.
      if (one->path().extension() != ".cl" || one->file_size(ignored) / 2 > source.size()) continue;
      if (trimmed(replaced(content_of(one->path()), "\r", "")) ==
          trimmed(replaced(std::string(source), "\r", "")))
        return one->path();
    }
  }
  return "";
}

void add_source(Capture& capture) {
  ProgramText& program = capture.program;
  CapturedLaunch& launch = capture.launch;
  const auto expanded = [&](const ProgramText::Part& part) {
    return with_includes(part, "", capture.folder, std::bind_front(keep_included_file, std::ref(capture)));
  };
  const auto line_in = [&](const ProgramText::Part& part) {
    return SourceWords(part.source, part.options, launch.kernel).kernels_line();
  };
  if (!program.other_parts.empty()) {
    const auto own = std::ranges::max_element(program.other_parts, {}, line_in);
    program.source = own->source;
    program.options = own->options;
    program.other_parts.erase(own);
  }
  launch.form = program.form;
  launch.options = program.options;
  std::string all;
  if (launch.has_source()) {
    all = expanded({program.source, program.options});
    for (const ProgramText::Part& part : program.other_parts) all += "\n" + expanded(part);
    launch.line = line_in({program.source, program.options});
  }
  const SourceWords words(all, program.options, launch.kernel);
  const Words used = words.used();
  launch.uses_groups = !launch.has_source() || depends_on_groups(used);
  launch.handles_nan = words.handles_nan();
  describe_memories(capture, words.parameters(), used);
}

CaptureResult trace_and_save(const CaptureRequest& request, CaptureWriter& writer, TracingHooks& hooks) {
  CaptureReceiver receiver(request.kernel, request.number, writer);
  Launch launch = request.launch;
  launch.wants_samples = false;
  // These two libraries would load a binary from their caches, and the source would be missing.
  launch.environment["PYOPENCL_NO_CACHE"] = "1";
  launch.environment["OPENCV_OPENCL_CACHE_ENABLE"] = "0";
  Recording recording;
  Nanos announce_from = latest_time;
  auto announce = std::exchange(hooks.on_recording_end, nullptr);
  hooks.capture = &receiver;
  hooks.on_batch = [&](const Batch& batch) {
    recording.append(batch);
    if (receiver.is_over()) announce_from = std::min(announce_from, host_time() + 3 * second);
    if (announce && !recording.outcome && host_time() > announce_from) std::exchange(announce, nullptr)();
  };
  trace_program(launch, hooks);
  std::optional<Capture> capture = receiver.take();
  const Outcome outcome = recording.outcome.value_or(Outcome{});
  if (outcome.is_empty()) throw Failure(*recording.error());
  const Analysis analysis = analyse(recording);
  if (!capture) reject_missing_launch(request, analysis);
  capture->launch.id = std::random_device()();
  const std::filesystem::path launcher = add_trace(capture->launch, recording, analysis);
  add_source(*capture);
  if (capture->launch.has_source())
    capture->launch.source_file =
        file_with(capture->program.source, {capture->folder, launcher.parent_path()});
  writer.finish(*capture);
  return {capture->launch, outcome.exit_status};
}

}  // namespace

CaptureRequest capture_of_multiply(const Plan& job) {
  if (!uses_opencl(job))
    throw Failure(ErrorCode::bad_argument, "The host device runs no kernel. Choose an OpenCL device.");
  const Share& share = *std::ranges::max_element(
      job.shares, {}, [](const Share& one) { return one.runs_kernels() ? one.rows : 0; });
  const KernelFile& file = job.kernel_file;
  const bool is_file = job.kernel == Kernel::file;
  CaptureRequest request{.kernel = "gemm_" + std::string(word(job.kernel))};
  if (is_file)
    request.kernel =
        SourceWords(file.source, "", "gemm").kernels_line() > 0 ? "gemm" : first_kernel_in(file.source);
  std::vector<std::string>& words = request.launch.program.arguments;
  words = {
      engine_program(),
      "run",
      "--device=" + share.device.id,
      "--repeat=2",
      "--transfer=resident",
      "--kernel=" + (is_file ? std::filesystem::absolute(file.path).string() : std::string(word(job.kernel))),
      fmt::format("--size={}x{}x{}", job.shape.m, job.shape.n, job.shape.k),
      fmt::format("--batch={}", job.batch),
      fmt::format("--precision={}", word(job.precision))};
  if (is_file && file.local_width > 0)
    words.push_back(fmt::format("--local={}x{}", file.local_width, file.local_height));
  if (is_file) request.launch.program.folder = std::filesystem::absolute(file.path).parent_path();
  return request;
}

std::string capture_file_name(const std::string& kernel) {
  return replaced(kernel, "/", "_") + ".capture.cltare";
}

CaptureResult capture_launch(const CaptureRequest& request, OutputFile& file, TracingHooks hooks) {
  CaptureWriter writer(file);
  try {
    return trace_and_save(request, writer, hooks);
  } catch (const std::exception&) {
    file.discard();
    throw;
  }
}

}  // namespace cltare
