#include "core/analysis/call_cutter.h"

namespace cltare {

void CallCutter::add(Nanos end, Category category, bool inferred, bool is_blocked) {
  end = std::min(end, rest_.end);
  if (end <= rest_.begin) return;
  parts_.emplace_back() = {{{rest_.begin, end}, category, inferred}, calls_ - 1, is_blocked};
  rest_.begin = end;
}

void CallCutter::add_wait(std::optional<Nanos> work_end) {
  if (work_end) add_blocked(*work_end, Category::unexplained);
  add_rest(work_end ? Category::sync : Category::wait);
}

void CallCutter::add_launch(const PlacedCommand& kernel) {
  const Nanos until = kernel.at.end <= rest_.end ? kernel.at.start : rest_.end;
  add(until, kernel.compiled_in_call ? Category::compile : Category::launch, kernel.compiled_in_call, false);
  add_blocked(kernel.at.end, Category::launch);
  add_rest(Category::launch);
}

}  // namespace cltare
