// Where cltare's other files are. The build folder and every installed copy have the same layout.
#pragma once

#include <filesystem>

namespace cltare {

/// The `cltare` beside the running program.
std::filesystem::path engine_program();

/// `path` begins with lib or share.
inline std::filesystem::path own_file(const std::filesystem::path& path) {
  return engine_program().parent_path().parent_path() / path;
}

/// A folder whose files never reach a disk, if one has that much room. Otherwise empty.
std::filesystem::path folder_in_memory(std::uintmax_t bytes);

}  // namespace cltare
