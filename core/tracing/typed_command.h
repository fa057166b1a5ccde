// A command as people paste it from a terminal. No shell runs it, so that cltare traces the program itself.
#pragma once

#include "core/tracing/trace_program.h"

namespace cltare {

/// With the home folder in place of a leading ~.
std::string with_home(const std::string& path);

/// Adds to `launch` the words of `text`: NAME=value before the program, the program and its arguments, and
/// `< FILE`. Throws Failure (bad_argument) for what only a shell can do. `field` is the text's name in that
/// message.
void add_typed_words(Launch& launch, std::string_view text, std::string_view field);

}  // namespace cltare
