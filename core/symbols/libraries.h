// Tells libraries from the user's own code, by where they are installed and by their names.
#pragma once

#include <filesystem>

#include "core/model/records.h"

namespace cltare {

/// Whether a file of code came with the system, a conda environment or a Python package. The program itself
/// is the user's own, wherever it is installed, unless it is Python.
bool is_library_file(const std::filesystem::path& file);

/// Whether a frame, with its function still mangled, is in a library, wherever the user keeps a copy of that.
bool is_in_library(const Frame& frame);

}  // namespace cltare
