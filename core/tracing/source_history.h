#pragma once

#include <deque>

#include "core/model/batch_builder.h"

namespace cltare {

/// Remembers the latest programs' sources, to tell when one differs from an earlier one only in its numbers.
class SourceHistory {
 public:
  /// The source is empty for a program that was made from anything else.
  void add_program(std::uint64_t handle, std::string source);
  /// Fills in the build's shape, and what differs.
  void describe(std::uint64_t program, const std::string& options, Build& build, BatchBuilder& builder);

 private:
  struct Built {
    std::uint64_t shape = 0;
    std::string text;
    bool is_quoted = false;
  };

  std::deque<std::pair<std::uint64_t, std::string>> programs_;
  std::deque<Built> built_;
};

}  // namespace cltare
