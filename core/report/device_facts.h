// A device in plain words, for the window's device page and `cltare devices --verbose`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/device.h"

namespace cltare {

struct Fact {
  std::string name;
  std::string text;  ///< Printable.
};

std::vector<Fact> device_facts(const DeviceInfo& device);

/// In f32, if every lane did a multiply-add each cycle. None where the architecture is not known. That
/// includes CPUs, whose drivers count threads as cores and don't tell the boosted clock.
std::optional<double> estimated_peak_gflops(const DeviceInfo& device);

/// With `is_verbose`, each device's facts follow the table.
std::string devices_text(const DeviceList& list, bool is_verbose);

}  // namespace cltare
