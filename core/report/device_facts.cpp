#include "core/report/device_facts.h"

#include <fmt/format.h>

#include "core/model/text.h"
#include "core/report/table.h"

namespace cltare {
namespace {

std::string units_text(const DeviceInfo& device) {
  const std::uint32_t count = device.compute_units;
  if (device.type == DeviceType::host) return fmt::format("{}. Each is a thread of OpenBLAS.", count);
  if (device.type == DeviceType::cpu) {
    return fmt::format("{}. Each is a hardware thread, of which a core may have two. A kernel uses them all.",
                       count);
  }
  if (device.type != DeviceType::gpu) return fmt::format("{}. Each runs whole work-groups.", count);
  const char* kind = device.vendor_id == nvidia_vendor  ? "a streaming multiprocessor"
                     : device.vendor_id == intel_vendor ? "an execution unit"
                                                        : "a block";
  if (device.lanes_per_unit == 0) {
    return fmt::format(
        "{}. Each is {} with many lanes. Makers count the lanes as cores, so their number is far higher.",
        count, kind);
  }
  return fmt::format("{}. Each is {} with {} lanes, which makes the {} cores that the maker advertises.",
                     count, kind, device.lanes_per_unit, std::uint64_t{count} * device.lanes_per_unit);
}

std::string memory_text(const DeviceInfo& device) {
  const std::string total = format_bytes(static_cast<double>(device.memory_bytes));
  if (device.type == DeviceType::host)
    return total + " is free. It works on the program's own arrays, with no copies.";
  return fmt::format("{}, and at most {} in one buffer. {}", total,
                     format_bytes(static_cast<double>(device.largest_buffer_bytes)),
                     device.shares_host_memory
                         ? "It is the host's own memory, so mapping a buffer can replace copying it."
                         : "It is apart from the host's, so data has to be copied there and back.");
}

std::string timer_text(const DeviceInfo& device) {
  if (device.type == DeviceType::host) return "It has no events, so the host's clock times it.";
  if (device.timer_resolution_ns == 0) return "The driver doesn't tell its resolution.";
  return fmt::format("Its events' timestamps move in steps of {} ns.", device.timer_resolution_ns);
}

std::string driver_text(const DeviceInfo& device) {
  if (device.type == DeviceType::host) {
    return fmt::format("OpenBLAS {}, with its {} kernels.", device.platform_version, device.driver_version);
  }
  return fmt::format("{} {} ({}), from {}", device.platform, device.driver_version, device.platform_version,
                     device.library);
}

std::string limiting_text(const DeviceInfo& device) {
  if (device.type == DeviceType::host)
    return "In your program, call openblas_set_num_threads or set OPENBLAS_NUM_THREADS.";
  if (device.can_limit_cores) {
    return "In your program, call clCreateSubDevices with CL_DEVICE_PARTITION_BY_COUNTS, and make both the "
           "context and the queue on that sub-device.";
  }
  return device.type == DeviceType::cpu
             ? "This driver can't make sub-devices. Start your program under taskset instead."
             : "Core limits apply only to CPU devices.";
}

std::string facts_section(const DeviceInfo& device) {
  constexpr std::size_t name_width = 18;
  std::string text = "\n" + full_label(device) + "\n";
  for (const Fact& fact : device_facts(device))
    text += fmt::format("  {:{}}{}", fact.name, name_width, wrapped(fact.text, name_width + 2));
  return text;
}

}  // namespace

std::optional<double> estimated_peak_gflops(const DeviceInfo& device) {
  if (device.lanes_per_unit == 0 || device.clock_mhz == 0 || device.compute_units == 0) return std::nullopt;
  return 2.0 * device.lanes_per_unit * device.compute_units * device.clock_mhz / 1000;
}

std::vector<Fact> device_facts(const DeviceInfo& device) {
  std::vector<Fact> facts{{"Id", device.id}, {"Compute units", units_text(device)}};
  if (device.clock_mhz > 0)
    facts.push_back({"Clock", fmt::format("{} MHz, as the driver reports it.", device.clock_mhz)});
  if (const auto peak = estimated_peak_gflops(device)) {
    facts.push_back({"Estimated peak", format_number(*peak) +
                                           " GFLOP/s in f32. This is lanes × clock × 2, not a measurement."});
  }
  facts.insert(facts.end(), {{"Memory", memory_text(device)},
                             {"Double precision", device.has_f64 ? "Yes." : "No, so it can't run f64."},
                             {"Timer", timer_text(device)},
                             {"Driver", driver_text(device)},
                             {"Limiting cores", limiting_text(device)}});
  for (Fact& fact : facts) fact.text = printable(fact.text);
  return facts;
}

std::string devices_text(const DeviceList& list, bool is_verbose) {
  std::vector<TableRow> rows{{"index", "id", "name", "type", "platform", "units", "memory", "f64"}};
  for (const DeviceInfo& device : list.devices) {
    rows.push_back({std::to_string(rows.size() - 1), device.id, label(device), std::string(word(device.type)),
                    printable(device.platform), std::to_string(device.compute_units),
                    format_bytes(static_cast<double>(device.memory_bytes)), device.has_f64 ? "yes" : "no"});
  }
  std::string text = format_table(rows, "rllllrrl");
  for (const DeviceInfo& device : list.devices) text += is_verbose ? facts_section(device) : "";
  for (const std::string& problem : list.problems) text += "\n" + wrapped("Note: " + printable(problem));
  return text;
}

}  // namespace cltare
