// Rewrites a kernel's source so that it counts what it does, and gives the same result.
//
// Text is only inserted, at the places that clang's tree gives. The kernel and each function that it reaches
// get a first parameter, which is the work-item's row of the log (see kernels/counting.cl).
// - Statements that always run together share a counter. So do their operations, but for those in a loop's
//   head or in a branch of ?:, && or ||.
// - An access `E` of type T becomes `*(T*)cltare_access(..., (size_t)&(E))`, so E is still worked out once.
#pragma once

#include "core/counting/clang.h"
#include "core/model/kernel_counts.h"

namespace cltare {

/// How many of a work-item's addresses are kept for each access. That bounds the log.
constexpr std::size_t logged_turns = 8;
constexpr std::size_t slots_per_access = 4 + logged_turns;

/// Each `slot` is a place in a work-item's row, which counts how often that ran.
struct RewrittenKernel {
  struct Statement {
    SourcePlace place;
    std::size_t slot = 0;
    bool is_guard = false;  ///< An `if` of the kernel itself, before its last write.
  };
  struct Operation {
    SourcePlace place;
    std::size_t slot = 0;
    int flops = 0;
    bool is_double = false;
    std::optional<CostlyOperation> costly;  ///< With the count for one execution.
  };
  struct Access {
    SourcePlace place;
    std::size_t slot = 0;
    CountedAccess counted;  ///< With only what the source tells.
    std::string image;      ///< The expression that names it.
  };
  struct Function {
    SourcePlace first;
    SourcePlace last;
  };

  std::string source;
  std::size_t row_slots = 0;  ///< The first counts the work-item itself.
  std::vector<Statement> statements;
  std::vector<Operation> operations;
  std::vector<Access> accesses;
  std::vector<Function> functions;  ///< The kernel is the first.
  bool declares_doubles = false;
  std::vector<std::string> uncounted_calls;
};

/// Throws Failure, with a clause, if the source has no such kernel.
RewrittenKernel rewrite_to_count(const ParsedSource& parsed, const std::string& kernel);

}  // namespace cltare
