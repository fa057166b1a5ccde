// The engine's log. Only its main thread writes it, between steps, so no line lands in a timed interval.
#pragma once

#include <string_view>

namespace cltare {

/// To stderr from the level in SPDLOG_LEVEL (default: info), and always in full to a rotating file,
/// cltare/engine.log in the user's state folder.
void start_log();

void log_progress(std::string_view text);
/// By default only to the file, for what the command line or the window reports itself.
void log_detail(std::string_view text);

}  // namespace cltare
