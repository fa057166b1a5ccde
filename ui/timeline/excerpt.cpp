#include "ui/timeline/excerpt.h"

#include "ui/timeline/viewport.h"

namespace cltare {

Excerpt excerpt_of(const Shown& shown, Focus focus) {
  if (const auto& first = shown.first->analysis.first; first && focus == Focus::first) {
    return {shown.first, padded(first->span)};
  }
  if (const auto& steady = shown.current->analysis.steady; steady && focus == Focus::iteration) {
    return {shown.current, padded(steady->budgets.span)};
  }
  return {shown.current, padded(whole_span(*shown.current))};
}

}  // namespace cltare
