#pragma once

#include <string>

namespace cltare {

/// The file behind a loaded library's name, since one driver is often installed under two names.
std::string file_of_library(const std::string& library);

}  // namespace cltare
