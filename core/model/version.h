#pragma once

#include <string_view>

namespace cltare {

std::string_view version();

}  // namespace cltare
