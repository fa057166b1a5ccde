#pragma once

#include <filesystem>

#include "core/model/capture.h"

namespace cltare {

/// Adds to a new capture the files that its source includes, and what that says of the kernel and its
/// memories. The source's own file is looked for near where the program ran, and near `launching_file`.
void describe_source(Capture& capture, const std::filesystem::path& launching_file);

}  // namespace cltare
