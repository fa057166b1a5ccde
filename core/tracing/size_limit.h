#pragma once

#include "core/io/pool.h"
#include "core/model/records.h"

namespace cltare {

constexpr std::size_t events_between_checks = 100'000;

/// Why a recording with that many events must end, if it must. All are kept in memory.
inline std::optional<Gap::Cause> limit_reached(std::size_t events, std::uint64_t free_bytes) {
  // It leaves room for a whole pool of records, which can arrive before the next check.
  constexpr std::size_t most =
      most_events - sizeof(pool::Pool) / (8 * pool::head_words) - events_between_checks;
  // About four times what the report needs, so that the program keeps most of what is free.
  constexpr std::uint64_t bytes_an_event = 400;
  if (events > most) return Gap::Cause::size_limit;
  if (events > free_bytes / bytes_an_event) return Gap::Cause::memory_limit;
  return std::nullopt;
}

}  // namespace cltare
