#include "ui/common/time_axis.h"

#include "core/model/text.h"

namespace cltare {

Nanos round_step(Nanos span, int most_parts) {
  const Nanos least = (span + most_parts - 1) / most_parts;
  for (Nanos power = 1;; power *= 10) {
    for (const Nanos factor : {1, 2, 5}) {
      if (factor * power >= least) return factor * power;
    }
  }
}

TimeUnit unit_for(Nanos time) {
  if (time >= second) return {second, "s"};
  if (time >= millisecond) return {millisecond, "ms"};
  return time >= microsecond ? TimeUnit{microsecond, "µs"} : TimeUnit{1, "ns"};
}

std::string format_tick(Nanos time, Nanos step, TimeUnit unit) {
  int decimals = 0;
  for (Nanos digit = unit.size; digit > step; digit /= 10) ++decimals;
  return format_fixed(fraction(time, unit.size), decimals) + " " + unit.name;
}

}  // namespace cltare
