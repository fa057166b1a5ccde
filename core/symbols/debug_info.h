#pragma once

#include <memory>

#include "core/model/records.h"

namespace cltare {

/// The symbols and the DWARF of one executable or library. Nothing is ever fetched over the network.
class DebugInfo {
 public:
  /// It knows nothing if the file can't be read, or is no longer the one with that build id. Without
  /// `wants_lines` it gives only functions, which is much quicker.
  DebugInfo(const std::string& path, const std::string& build_id, bool wants_lines);
  ~DebugInfo();

  /// Innermost first, and at least one. Functions have their mangled names, where there are any.
  [[nodiscard]] std::vector<Frame> frames_at(std::uint64_t offset);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cltare
