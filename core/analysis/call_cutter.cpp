#include "core/analysis/call_cutter.h"

namespace cltare {

void CallCutter::add(Activity activity, bool is_blocked) {
  activity.span = {rest_.begin, std::min(activity.span.end, rest_.end)};
  if (activity.span.empty()) return;
  parts_.push_back({activity, calls_ - 1, is_blocked});
  rest_.begin = activity.span.end;
}

void CallCutter::add_wait(std::optional<Nanos> work_end) {
  if (work_end) add_blocked(*work_end, Category::unexplained);
  add_rest(work_end ? Category::sync : Category::wait);
}

void CallCutter::add_launch(const PlacedCommand& kernel) {
  const Nanos until = kernel.at.end <= rest_.end ? kernel.at.start : rest_.end;
  add({{0, until}, kernel.compiled_in_call ? Category::compile : Category::launch, kernel.compiled_in_call},
      false);
  add_blocked(kernel.at.end, Category::launch);
  add_rest(Category::launch);
}

}  // namespace cltare
