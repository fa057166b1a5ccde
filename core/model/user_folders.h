#pragma once

#include <filesystem>

namespace cltare {

// cltare's own places in the user's home. They may not exist yet, and are empty paths if there is no home.

std::filesystem::path cache_folder();
std::filesystem::path log_file();
/// Where the window keeps its recent runs and traces.
std::filesystem::path runs_folder();

}  // namespace cltare
