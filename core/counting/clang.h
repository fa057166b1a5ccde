// Has clang preprocess and parse a kernel's source. It runs as a program, so any version from 14 on will do.
#pragma once

#include <functional>
#include <map>
#include <nlohmann/json.hpp>

#include "core/model/capture.h"

namespace cltare {

struct SourcePlace {
  std::string file;  ///< Empty for the program's own text.
  std::uint32_t line = 0;

  auto operator<=>(const SourcePlace&) const = default;
};

struct ParsedSource {
  std::string text;                           ///< With its macros expanded, but for OpenCL's own.
  std::map<std::size_t, SourcePlace> places;  ///< By the offset of each line of that text.
  nlohmann::json tree;                        ///< Its offsets are into that text.

  [[nodiscard]] const SourcePlace& place_at(std::size_t offset) const {
    return std::prev(places.upper_bound(offset))->second;
  }
};

/// Whether the device's compiler defines each.
using CompilerMacros = std::map<std::string, bool>;

/// Relative paths begin at `folder`. Throws Failure, with a clause that says what is missing or wrong.
ParsedSource parse_with_clang(const ProgramText::Part& part, const std::string& folder,
                              const DeviceInfo& device, const CompilerMacros& macros,
                              const std::function<bool()>& should_stop);

}  // namespace cltare
