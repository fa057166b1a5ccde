#include "core/job/job_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/io/capture_file.h"
#include "core/job/device_choice.h"
#include "core/job/kernel_file.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/workload/built_in.h"
#include "core/workload/capture/launch_shape.h"
#include "core/workload/capture/source_text.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

KernelFile kernel_file_of(const JobOptions& options) {
  if (parse_kernel(options.kernel) != Kernel::file) {
    if (options.local)
      reject_option("local size", *options.local,
                    "the built-in kernels fix their own, so give it only with a kernel file");
    return {};
  }
  KernelFile file{options.kernel, read_kernel_source(options.kernel)};
  if (options.local) {
    const auto sides = parse_sides(*options.local);
    if (sides.size() != 2)
      reject_option("local size", *options.local, "use WxH with whole numbers from 1 up, such as 16x16");
    file.local_width = sides[0];
    file.local_height = sides[1];
  }
  return file;
}

WorkloadFacts parse_workload(std::string_view text) {
  const Workload* workload = find_workload(lower_case(trimmed(text)));
  if (workload == &capture_workload())
    reject_option("workload", text, "name its file instead, with --capture FILE");
  if (workload != nullptr) return workload->facts();
  reject_option("workload", text, "use " + list_of_choices(workload_names()));
}

Shape shape_of(const JobOptions& options, const WorkloadFacts& facts) {
  const std::string text = options.size.value_or(std::to_string(facts.default_size));
  if (!facts.is_vector) return parse_size(text);
  if (const auto sides = parse_sides(text); sides.size() == 1) return {sides[0], 1, 1};
  reject_option("size", text,
                std::string(facts.name) + " takes a length, which is a whole number from 1 to " +
                    std::to_string(largest_side));
}

std::int64_t batch_of(const JobOptions& options, const WorkloadFacts& facts) {
  const std::int64_t batch = parse_count("batch", options.batch, 1, largest_side);
  if (batch == 1) return 1;
  if (facts.is_vector)
    reject_option("batch", options.batch, "only multiplies are batched, so use a longer vector instead");
  if (parse_kernel(options.kernel) == Kernel::file) {
    reject_option("batch", options.batch,
                  "a kernel file does one multiply, so use a built-in kernel or a batch of 1");
  }
  const auto [m, n, k] = shape_of(options, facts);
  if (std::max({m * n, m * k, k * n}) > largest_side * largest_side / batch) {
    reject_option("batch", options.batch, "no memory holds so many matrices of that size");
  }
  return batch;
}

void reject_what_a_capture_fixes(const JobOptions& options) {
  const JobOptions usual;
  const auto reject = [](bool is_given, std::string_view option, const std::string& value) {
    if (is_given) reject_option(option, value, "a capture has its own, so leave it out");
  };
  reject(options.workload != usual.workload && options.workload != capture_workload().facts().name,
         "workload", options.workload);
  reject(options.size.has_value(), "size", options.size.value_or(""));
  reject(options.batch != usual.batch, "batch", options.batch);
  reject(options.precision != usual.precision, "precision", options.precision);
  reject(parse_kernel(options.kernel) < Kernel::tuned, "kernel", options.kernel);
  if (parse_word<Transfer>("transfer", options.transfer) == Transfer::pipelined)
    reject_option("transfer", options.transfer,
                  "nothing says which of a capture's bytes a work-group uses, so choose another");
}

/// An edited source finds its included files on the disk, or else in the capture.
KernelFile edited_source(const std::string& path, const Capture& capture) {
  if (!capture.launch.has_source())
    reject_option("kernel", path,
                  "the capture has no source to take the place of, so capture it again with --cold");
  const auto lookup = [&](const std::string& name) {
    std::error_code ignored;
    return name.starts_with('/') && std::filesystem::is_regular_file(name, ignored)
               ? read_kernel_source(name, true)
               : stored_files(capture)(name);
  };
  const std::string whole = std::filesystem::absolute(path);
  const std::string source =
      with_includes({read_kernel_source(path), capture.program.options}, whole, capture.folder, lookup);
  if (source.size() > KernelFile::largest_source)
    reject_option("kernel", path,
                  "with its included files, it is larger than " + format_bytes(KernelFile::largest_source));
  return {path, first_line_of(whole) + source};
}

/// `job` has the settings that any workload takes.
Plan with_capture(Plan job, const JobOptions& options) {
  reject_what_a_capture_fixes(options);
  const CaptureFile file(options.capture);
  const CapturedLaunch& launch = job.capture.emplace(file.capture().launch);
  job.workload = capture_workload().facts().name;
  job.kernel = parse_kernel(options.kernel);
  if (job.kernel == Kernel::file) job.kernel_file = edited_source(options.kernel, file.capture());
  LaunchChange change;
  if (options.local) {
    const auto sides = parse_sides(*options.local);
    const auto wanted = launch.grid.dimensions();
    if (std::ssize(sides) != wanted) {
      reject_option("local size", *options.local,
                    "the launch has " + format_count(wanted, "dimension") +
                        ", so give a whole number for each, with x between");
    }
    std::ranges::copy(sides, change.local.emplace().local.begin());
  }
  return with_change(job, change);
}

/// With no split asked for, a capture runs as in its program.
std::vector<DeviceInfo> default_devices_for_capture(const JobOptions& options,
                                                    std::vector<DeviceInfo> devices) {
  std::erase_if(devices, [](const DeviceInfo& one) { return one.type == DeviceType::host; });
  const DeviceInfo own = CaptureFile(options.capture).capture().launch.device;
  const auto rank = [&](const DeviceInfo& one) {
    return std::pair(!options.split && !own.is_or_is_part_of(one),
                     std::ranges::count(default_devices(devices), one) == 0);
  };
  std::vector<DeviceInfo> chosen = devices;
  std::ranges::stable_sort(chosen, {}, rank);
  chosen.resize(std::min<std::size_t>(chosen.size(), options.split ? 2 : 1));
  return chosen;
}

Kernel kernel_of(const JobOptions& options, const WorkloadFacts& facts) {
  const Kernel kernel = parse_kernel(options.kernel);
  if (facts.is_vector && kernel != Kernel::tuned) {
    reject_option("kernel", options.kernel,
                  std::string(facts.name) + " has only its tuned kernel, so leave it out");
  }
  return kernel;
}

}  // namespace

std::vector<DeviceInfo> choose_devices(const JobOptions& options, const std::vector<DeviceInfo>& devices) {
  std::vector<DeviceInfo> chosen;
  if (options.devices.empty())
    chosen =
        options.capture.empty() ? default_devices(devices) : default_devices_for_capture(options, devices);
  for (const auto& selector : options.devices) {
    const DeviceInfo& device = select_device(devices, selector);
    if (std::ranges::find(chosen, device) != chosen.end()) {
      reject_option("device", selector,
                    label(device) + " is already in the job, so choose another or leave it out");
    }
    chosen.push_back(device);
  }
  if (chosen.empty()) {
    throw Failure(
        ErrorCode::bad_argument,
        "There is no device to run on. Install an OpenCL driver or OpenBLAS; `cltare devices` says more.");
  }
  return chosen;
}

Plan job_of(const JobOptions& options) {
  Plan job{.transfer = parse_word<Transfer>("transfer", options.transfer),
           .repeat = parse_count("repeat count", options.repeat, 0, most_repeats),
           .cores = parse_cores(options.cores),
           .cold = options.cold,
           .timeout = parse_seconds("timeout", options.timeout),
           .checks_profiling_cost = true};
  if (!options.capture.empty()) return with_capture(job, options);
  const WorkloadFacts facts = parse_workload(options.workload);
  job.workload = facts.name;
  job.kernel = kernel_of(options, facts);
  job.shape = shape_of(options, facts);
  job.batch = batch_of(options, facts);
  job.precision = parse_word<Precision>("precision", options.precision);
  job.kernel_file = kernel_file_of(options);
  job.beside_tuned = options.beside_tuned && job.kernel != Kernel::tuned;
  return job;
}

JobOptions options_of(const Plan& plan, const JobOptions& others) {
  const auto& [m, n, k] = plan.shape;
  const KernelFile& file = plan.kernel_file;
  JobOptions options{.size = facts_of(plan).is_vector || (m == n && m == k)
                                 ? std::to_string(m)
                                 : fmt::format("{}x{}x{}", m, n, k),
                     .batch = std::to_string(plan.batch),
                     .workload = plan.workload,
                     .precision = std::string(word(plan.precision)),
                     .kernel = plan.kernel == Kernel::file ? file.path : std::string(word(plan.kernel)),
                     .beside_tuned = plan.beside_tuned,
                     .transfer = std::string(word(plan.transfer)),
                     .repeat = std::to_string(plan.repeat),
                     .cores = plan.cores > 0 ? std::to_string(plan.cores) : "all",
                     .timeout = others.timeout,
                     .cold = others.cold};
  if (file.local_width > 0) options.local = fmt::format("{}x{}", file.local_width, file.local_height);
  if (plan.capture) {
    options.capture = plan.capture->path;
    options.size.reset();
    if (plan.change.local) options.local = format_sides(plan.change.local->local);
  }
  std::vector<std::string> percents;
  for (const Share& share : plan.shares) {
    options.devices.push_back(share.device.id);
    percents.push_back(fmt::format("{:.4g}%", share.percent));
  }
  if (percents.size() > 1) options.split = join(percents, ",");
  return options;
}

void check_options(const JobOptions& options) {
  job_of(options);
  if (options.split && !is_auto(options.split)) parse_percents(*options.split);
}

Plan make_plan(const JobOptions& options, const std::vector<DeviceInfo>& devices) {
  Plan job = job_of(options);
  const auto chosen = choose_devices(options, devices);
  if (chosen.size() > 1) job = ready_to_split(job);
  if (job.kernel == Kernel::file && chosen.size() == 1 && chosen[0].type == DeviceType::host) {
    reject_option("kernel", options.kernel,
                  "the plain CPU runs OpenBLAS, not kernels, so choose an OpenCL device");
  }
  Plan plan = share_out(job, chosen,
                        options.split && !is_auto(options.split)
                            ? parse_split(*options.split, chosen.size())
                            : std::vector(chosen.size(), 100.0 / static_cast<double>(chosen.size())));
  plan.is_split_auto = is_auto(options.split) && chosen.size() > 1;
  check_plan(plan, devices);
  return plan;
}

}  // namespace cltare
