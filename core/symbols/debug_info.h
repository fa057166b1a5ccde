#pragma once

#include <memory>

#include "core/model/records.h"
#include "core/symbols/caller_rule.h"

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
  [[nodiscard]] CallerRule caller_rule_at(std::uint64_t offset);

  // Each gives an offset as the two above take it, which is an address in the file.
  [[nodiscard]] std::optional<std::uint64_t> offset_of_byte(std::uint64_t position) const;
  [[nodiscard]] std::optional<std::uint64_t> offset_of_symbol(std::string_view name) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cltare
