// .cltare files.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "core/model/trace.h"

namespace cltare {

/// Reads a stream from `next_bytes`, which returns nothing at the end. A cut-off stream gives the records
/// up to its last whole frame. Throws Failure, with a message that continues "The file ...".
Trace read_trace(const std::function<std::string()>& next_bytes);

/// Throws Failure (unreadable_file) with a message that names the file and the cause.
Trace load_trace(const std::filesystem::path& path);

/// Throws Failure, and then leaves an earlier file as it was.
void save_trace(const std::filesystem::path& path, const Trace& trace);

}  // namespace cltare
