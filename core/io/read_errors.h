// A reader's messages continue "The file ...", since only its caller knows the name.
#pragma once

#include <filesystem>

#include "core/io/descriptor.h"
#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {

/// For the current errno.
[[noreturn]] inline void reject_unreadable() {
  throw Failure(ErrorCode::unreadable_file, "can't be read: " + system_error_text());
}

/// Runs `read`, and makes a whole sentence of any failure but a stop.
void naming_file(const std::filesystem::path& path, const auto& read) {
  try {
    read();
  } catch (const Failure& failure) {
    if (failure.error().code == ErrorCode::interrupted) throw;
    throw Failure(ErrorCode::unreadable_file,
                  "The file " + in_quotes(path.string()) + " " + failure.error().message + ".");
  }
}

}  // namespace cltare
