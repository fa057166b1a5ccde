#include "core/inspection/capture_launch.h"

#include <fmt/format.h>

#include <random>

#include "core/analysis/analysis.h"
#include "core/inspection/capture_source.h"
#include "core/io/clock.h"
#include "core/model/text.h"
#include "core/system/own_files.h"
#include "core/tracing/capture_receiver.h"
#include "core/workload/capture/source_words.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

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
  const std::filesystem::path launching_file = add_trace(capture->launch, recording, analysis);
  describe_source(*capture, launching_file);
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
