// The JSON that scripts rely on, as docs/json.md describes it. Fields may be added, never changed.
#pragma once

#include <string>

#include "core/report/shown_run.h"

namespace cltare {

std::string devices_json(const DeviceList& list);

/// `error` is the run's own unless something else failed, such as writing its file. It may be null.
std::string run_json(const ShownRun& run, const Error* error);

/// For a failure before there was anything to report.
std::string error_json(const Error& error);

}  // namespace cltare
