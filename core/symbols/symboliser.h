#pragma once

#include <filesystem>
#include <map>

#include "core/symbols/debug_info.h"

namespace cltare {

/// Looks up what a location is in the source, while the program's files are still as they were.
class Symboliser {
 public:
  /// Gives it its frames, and those of the user's own their text. Relative paths count from `folder`.
  void fill_in(Location& location, const std::filesystem::path& folder);
  /// It is valid until the next call of either.
  DebugInfo& debug_info(const std::string& module, const std::string& build_id);

 private:
  void add_source(Frame& frame, const std::string& module);

  std::map<std::pair<std::string, std::string>, DebugInfo> modules_;  ///< By path and build id.
  std::map<std::string, std::vector<std::string>> lines_;             ///< Of each source file.
};

}  // namespace cltare
