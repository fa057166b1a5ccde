#include "core/engine/log.h"

#include <spdlog/cfg/env.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "core/model/text.h"
#include "core/model/user_folders.h"

namespace cltare {
void start_log() {
  const auto logger = spdlog::stderr_logger_st("cltare");
  spdlog::set_default_logger(logger);
  spdlog::cfg::load_env_levels();
  logger->set_pattern("cltare: %v");
  logger->sinks().front()->set_level(logger->level());
  logger->set_level(spdlog::level::debug);
  logger->flush_on(spdlog::level::debug);
  // A log that can't be written is no reason to stop a measurement, or to complain on every line.
  logger->set_error_handler([](const std::string& /*message*/) {});
  try {
    constexpr std::size_t file_bytes = std::size_t{1} << 20;
    constexpr std::size_t older_files = 3;
    const auto file =
        std::make_shared<spdlog::sinks::rotating_file_sink_st>(log_file(), file_bytes, older_files);
    file->set_pattern("%Y-%m-%d %H:%M:%S.%e [%P] %l: %v");
    logger->sinks().push_back(file);
  } catch (const spdlog::spdlog_ex& error) {
    logger->warn("no log file is kept: {}", printable(error.what()));
  }
}

void log_progress(std::string_view text) {
  spdlog::info(printable_lines(text));
}

void log_detail(std::string_view text) {
  spdlog::debug(printable_lines(text));
}

}  // namespace cltare
