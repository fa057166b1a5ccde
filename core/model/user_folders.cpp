#include "core/model/user_folders.h"

#include <cstdlib>

namespace cltare {
namespace {

std::filesystem::path user_folder(const char* variable, const char* below_home) {
  const char* chosen = std::getenv(variable);
  if (chosen != nullptr && *chosen == '/') return std::filesystem::path(chosen) / "cltare";
  const char* home = std::getenv("HOME");
  return home != nullptr && *home != '\0' ? std::filesystem::path(home) / below_home / "cltare" : "";
}

std::filesystem::path state_file(const char* name) {
  const std::filesystem::path folder = user_folder("XDG_STATE_HOME", ".local/state");
  return folder.empty() ? folder : folder / name;
}

}  // namespace

std::filesystem::path cache_folder() {
  return user_folder("XDG_CACHE_HOME", ".cache");
}

std::filesystem::path log_file() {
  return state_file("engine.log");
}

std::filesystem::path runs_folder() {
  return state_file("runs");
}

}  // namespace cltare
