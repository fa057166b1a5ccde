#pragma once

#include <rapidcheck/gtest.h>

namespace cltare {

/// From `least` up to, but without, `limit`. Unlike RapidCheck's own, it uses the whole range from the first
/// case on.
template <class Number>
Number any_between(Number least, std::type_identity_t<Number> limit) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, limit));
}

}  // namespace cltare
