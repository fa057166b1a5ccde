// Reports for a terminal. Names from drivers and files are made printable.
#pragma once

#include <string>

#include "core/analysis/analysis.h"

namespace cltare {

/// With `is_verbose`, each device's facts follow the table.
std::string devices_text(const DeviceList& list, bool is_verbose);
std::string run_text(const Trace& trace, const Analysis& analysis);

}  // namespace cltare
