#pragma once

#include <filesystem>

namespace cltare {

// cltare's own places in the user's home. They may not exist yet, and are empty paths if there is no home.

std::filesystem::path cache_folder();
std::filesystem::path log_file();
/// Where the window writes its traces.
std::filesystem::path traces_folder();

}  // namespace cltare
