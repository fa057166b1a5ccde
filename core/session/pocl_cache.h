#pragma once

#include <optional>
#include <string>

namespace cltare {

/// The folder and the reason, as in "'/data/pocl': Permission denied". None if PoCL can write there.
std::optional<std::string> why_pocl_cannot_cache();

}  // namespace cltare
