#include "core/system/installed_drivers.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "core/model/text.h"
#include "core/system/spawn.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;

void add_library(InstalledDrivers& drivers, std::string_view library) {
  if (!library.empty() && std::ranges::find(drivers.libraries, library) == drivers.libraries.end()) {
    drivers.libraries.emplace_back(library);
  }
}

void add_icd_file(InstalledDrivers& drivers, const fs::path& path) {
  std::string line;
  std::ifstream file(path);
  std::getline(file, line);
  if (trimmed(line).empty()) {
    drivers.problems.push_back("The driver file " + in_quotes(path.string()) +
                               " was skipped: it can't be read, or names no library.");
  }
  add_library(drivers, trimmed(line));
}

void add_folder(InstalledDrivers& drivers, const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code ignored;  // No folder means no drivers.
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".icd") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  for (const fs::path& file : files) add_icd_file(drivers, file);
}

}  // namespace

InstalledDrivers find_installed_drivers() {
  InstalledDrivers drivers;
  const std::string extra_libraries = variable_in({}, "OCL_ICD_FILENAMES");
  for (const std::string_view library : split(extra_libraries, ':')) add_library(drivers, library);

  fs::path folder = "/etc/OpenCL/vendors";
  if (const std::string replacement = variable_in({}, "OPENCL_VENDOR_PATH"); !replacement.empty()) {
    folder = replacement;
    drivers.narrowed_by = "OPENCL_VENDOR_PATH";
  }
  const fs::path chosen = variable_in({}, "OCL_ICD_VENDORS");
  if (chosen.empty()) {
    add_folder(drivers, folder);
    return drivers;
  }

  // ocl-icd takes a folder, an .icd file by path or by name, or a library.
  drivers.narrowed_by = "OCL_ICD_VENDORS";
  std::error_code ignored;
  if (fs::is_directory(chosen, ignored)) {
    add_folder(drivers, chosen);
  } else if (chosen.extension() == ".icd") {
    add_icd_file(drivers, !chosen.has_parent_path() && fs::exists(folder / chosen, ignored) ? folder / chosen
                                                                                            : chosen);
  } else {
    add_library(drivers, chosen.string());
  }
  return drivers;
}

}  // namespace cltare
