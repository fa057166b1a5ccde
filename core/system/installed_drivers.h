#pragma once

#include <string>
#include <vector>

namespace cltare {

struct InstalledDrivers {
  std::vector<std::string> libraries;  ///< Each once, in the order of their .icd files' names.
  std::vector<std::string> problems;
  std::string narrowed_by;  ///< The variable that replaced the system's folder, or empty.
};

/// The drivers that an ICD loader would load, given OCL_ICD_VENDORS, OPENCL_VENDOR_PATH and
/// OCL_ICD_FILENAMES. It loads none of them.
InstalledDrivers find_installed_drivers();

}  // namespace cltare
