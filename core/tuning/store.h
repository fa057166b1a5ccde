// The winners of tuning runs, in the user's cache folder: a JSON file for each device and precision, with a
// tiling for each class of size.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/model/plan.h"

namespace cltare {

/// Whether the job runs a kernel that has a tiling.
bool is_tunable(const Plan& job);

/// Gives each share the tiling that is remembered for it. Returns a note for each file that had to be
/// ignored.
std::vector<std::string> apply_tuning(Plan& plan);

/// Makes the folder, so that a search isn't wasted. Throws Failure.
void prepare_tuning_folder();

/// For the job's only device. Keeps the file's other classes, if it can be used. Returns its path, or throws
/// Failure.
std::filesystem::path remember_tuning(const Plan& job, const Tiling& tiling);

}  // namespace cltare
