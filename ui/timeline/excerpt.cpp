#include "ui/timeline/excerpt.h"

#include "ui/timeline/viewport.h"

namespace cltare {

Excerpt excerpt_of(const Shown& shown, Focus focus, Nanos least_length) {
  if (const auto& first = shown.first->analysis.first; first && focus == Focus::first) {
    return {shown.first, padded(first->span)};
  }
  const Analysis& analysis = shown.current->analysis;
  if (!analysis.loops.empty() && focus == Focus::first)
    return {shown.current, padded(analysis.loops[0].before.span)};
  if (const Steady* steady = analysis.iterations(); steady != nullptr && focus == Focus::iteration) {
    const Interval span = steady->budgets.span;
    const Nanos length = std::max({span.length(), least_length, narrowest_view});
    return {shown.current, {span.begin, span.begin + length}, span};
  }
  return {shown.current, padded(whole_span(*shown.current))};
}

}  // namespace cltare
