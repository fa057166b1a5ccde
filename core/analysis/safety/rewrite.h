// A remedy as an edit to the graph: what becomes of each call, and how long things then take.
#pragma once

#include "core/analysis/replay/edit.h"

namespace cltare {

enum class Fate : std::uint8_t {
  kept,
  dropped,
  unblocked,  ///< Its wait comes later, and each transfer has host memory of its own.
  joined,     ///< With its line's call before.
  copied,     ///< Its bytes come from a copy that is kept on the device.
  forwarded,  ///< They come straight from the place that they were downloaded from.
  inlined,    ///< Its bytes become a kernel's argument.
  // For a call that makes a buffer.
  shared,    ///< It is the one that its line made before.
  reused,    ///< It is one that was released.
  refilled,  ///< The same, with its data written into it.
};

constexpr bool is_device_copy(Fate fate) {
  return fate == Fate::copied || fate == Fate::forwarded;
}

/// How a change could alter the result. Those before `overwritten` lie where cltare can't see.
enum class Hazard : std::uint8_t {
  unrecorded,     ///< The recording has no accesses.
  lost_wait,      ///< A call that goes also waited for other commands.
  still_in_use,   ///< Another queue may not be done with a buffer.
  unknown_parts,  ///< Launches share a buffer, and each may have a part of its own.
  host_looks,     ///< At a download that comes later or never.
  overwritten,
  other_place,
  lost_data,
  scattered,
  host_memory,
  feeds_upload,
  other_queue,
  dependent_launches,
  awaited,
};
constexpr bool is_sure(Hazard hazard) {
  return hazard >= Hazard::overwritten;
}

struct Rewrite {
  Edit timing;  ///< Null if its effect can't be known.
  /// For each call. Empty if it leaves all commands, waits and buffers as they are.
  std::vector<Fate> fates;

  [[nodiscard]] Fate fate_of(std::size_t call) const { return fates.empty() ? Fate::kept : fates[call]; }

  void set(const CallIndex& calls, const Call& call, Fate fate) {
    fates.resize(calls.all().size());
    fates[calls.position_of(call)] = fate;
  }

  /// Where both concern a call, the first decides its fate, unless the second drops it.
  friend Rewrite operator+(Rewrite first, const Rewrite& then) {
    first.fates.resize(std::max(first.fates.size(), then.fates.size()));
    for (std::size_t call = 0; call < then.fates.size(); ++call) {
      if (first.fates[call] == Fate::kept || then.fates[call] == Fate::dropped)
        first.fates[call] = then.fates[call];
    }
    if (then.timing) first.timing = first.timing ? both(first.timing, then.timing) : then.timing;
    return first;
  }
};

}  // namespace cltare
