// Where drivers keep the kernels that they have compiled.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/system/spawn.h"

namespace cltare {

/// Gives each driver an empty cache inside `folder`. Throws Failure.
void point_caches_at(const std::filesystem::path& folder, EnvironmentChanges& changes);

/// Whether any driver has written to its cache since then, for a process with those changes. None if the
/// caches are too large to look through.
std::optional<bool> has_cache_grown(const EnvironmentChanges& changes, std::filesystem::file_time_type since);

/// The folder and the reason, as in "'/data/pocl': Permission denied". None if PoCL can write there.
std::optional<std::string> why_pocl_cannot_cache();

}  // namespace cltare
