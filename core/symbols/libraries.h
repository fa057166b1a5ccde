// Tells libraries from the user's own code, by where they are installed and by their names.
#pragma once

#include <filesystem>

#include "core/model/records.h"

namespace cltare {

/// Whether a shared library or a source file came with the system, a conda environment or a Python package.
bool is_installed(const std::filesystem::path& file);

/// Whether a frame, with its function still mangled, is in a library, wherever the user keeps a copy of that.
bool is_in_library(const Frame& frame);

}  // namespace cltare
