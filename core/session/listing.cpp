#include "core/session/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "core/io/codec.h"
#include "core/model/text.h"
#include "core/session/engine_process.h"
#include "core/system/installed_drivers.h"
#include "core/system/unused_gpus.h"

namespace cltare {
namespace {

using Clock = std::chrono::steady_clock;

DeviceList await_list(EngineProcess& engine, Clock::time_point begin, Nanos timeout,
                      const std::function<bool()>& should_stop) {
  const std::string who =
      engine.libraries().empty() ? "OpenBLAS" : "The driver " + in_quotes(*engine.libraries().begin());
  while (!should_stop()) {
    try {
      if (const auto payload = engine.receive(std::chrono::milliseconds(20)))
        return decode<DeviceList>(*payload);
    } catch (const Failure&) {
      return {.problems = {who + " was skipped: the list of its devices arrived damaged."}};
    }
    if (engine.has_ended()) {
      return {.problems = {
                  fmt::format("{} was skipped: it {} while its devices were listed.", who, engine.end())}};
    }
    if (Clock::now() - begin > std::chrono::nanoseconds(timeout)) {
      return {.problems = {fmt::format("{} was skipped: it hung for {} while its devices were listed.", who,
                                       format_duration(timeout))}};
    }
  }
  throw Failure(ErrorCode::interrupted, "Stopped while the devices were listed.");
}

void add_with_unique_id(std::vector<DeviceInfo>& devices, DeviceInfo device) {
  const std::string stem = device.id;
  for (int number = 2; std::ranges::find(devices, device.id, &DeviceInfo::id) != devices.end(); ++number) {
    device.id = fmt::format("{}/{}", stem, number);
  }
  devices.push_back(std::move(device));
}

std::string advice_without_driver(const InstalledDrivers& drivers) {
  std::string advice =
      "No OpenCL device was found, so only the plain CPU can run the job. For the CPU, install PoCL (on "
      "Debian and Ubuntu: sudo apt install pocl-opencl-icd); for a GPU, its maker's OpenCL driver.";
  if (!drivers.narrowed_by.empty())
    advice += " " + drivers.narrowed_by + " is set, which hides all other drivers.";
  return advice;
}

}  // namespace

DeviceList list_devices(Nanos timeout, const std::function<bool()>& should_stop) {
  const InstalledDrivers drivers = find_installed_drivers();
  // Drivers create their cache folders as they load, and a cold run must not touch the user's.
  std::list<EngineProcess> engines;
  for (const std::string& library : drivers.libraries) {
    engines.emplace_back(Libraries{library}, Caches::empty)
        .send({.kind = Request::Kind::list_opencl, .library = library});
  }
  engines.emplace_back(Libraries{}, Caches::empty).send({.kind = Request::Kind::list_host});

  DeviceList all{.problems = drivers.problems};
  const Clock::time_point begin = Clock::now();
  for (EngineProcess& engine : engines) {
    DeviceList part = await_list(engine, begin, timeout, should_stop);
    const bool is_listed_already =
        !part.devices.empty() &&
        std::ranges::find(all.devices, part.devices[0].library, &DeviceInfo::library) != all.devices.end();
    if (is_listed_already) continue;
    for (DeviceInfo& device : part.devices) add_with_unique_id(all.devices, std::move(device));
    std::ranges::move(part.problems, std::back_inserter(all.problems));
  }
  if (std::ranges::all_of(all.devices,
                          [](const DeviceInfo& device) { return device.type == DeviceType::host; })) {
    all.problems.push_back(advice_without_driver(drivers));
  }
  for (const std::string& sentence : describe_unused_gpus(all.devices)) {
    all.problems.push_back(
        sentence + (drivers.narrowed_by.empty()
                        ? ""
                        : " If that is done, unset " + drivers.narrowed_by + ", which hides drivers."));
  }
  return all;
}

}  // namespace cltare
