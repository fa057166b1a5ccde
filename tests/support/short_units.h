// For the made-up times of tests.
#pragma once

#include "core/model/time.h"

namespace cltare {

constexpr Nanos us = microsecond;
constexpr Nanos ms = millisecond;

}  // namespace cltare
