#pragma once

#include <cstdint>

#include "core/model/words.h"

namespace cltare {

enum class CommandKind : std::uint8_t {
  other,
  kernel,
  write,
  read,
  fill,
  first_touch,
  pin,
  unpin,
  map,
  unmap,
  copy,
  marker,
  barrier
};
constexpr auto words_of(CommandKind /*tag*/) {
  return word_list("command", "kernel", "write", "read", "fill", "first touch", "pin", "unpin", "map",
                   "unmap", "copy", "marker", "barrier");
}

}  // namespace cltare
