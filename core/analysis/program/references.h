// How many references a traced program holds, told from the names of its calls.
#pragma once

#include "core/analysis/analysis.h"

namespace cltare {

enum class ObjectKind : std::uint8_t { memory, event, kernel, program, queue, context, sampler };
constexpr auto words_of(ObjectKind /*tag*/) {
  return word_list("buffer", "event", "kernel", "program", "queue", "context", "sampler");
}

/// The function that lets one go.
std::string_view release_function(ObjectKind kind);

struct ReferenceChange {
  const Call* call = nullptr;
  ObjectKind kind = ObjectKind::memory;
  int change = 0;
  bool is_new = false;  ///< It made the object.
};

/// In order.
std::vector<ReferenceChange> reference_changes(const Trace& trace, const ProgramAnalysis& traced);

}  // namespace cltare
