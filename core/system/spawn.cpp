#include "core/system/spawn.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "core/model/text.h"

namespace cltare {
namespace {

std::vector<std::string> changed_environment(const EnvironmentChanges& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains(std::string(split(*entry, '=').front()))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

std::string variable_in(const EnvironmentChanges& changes, const std::string& name) {
  if (const auto changed = changes.find(name); changed != changes.end()) return changed->second.value_or("");
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

int spawn(pid_t& id, const std::filesystem::path& file, std::vector<std::string> arguments,
          const EnvironmentChanges& changes, ProcessGroup group,
          const std::function<void(posix_spawn_file_actions_t*)>& arrange, IgnoredSignals ignored) {
  std::signal(SIGCHLD, SIG_DFL);  // While that is ignored, no exit status is kept.
  std::vector<std::string> environment = changed_environment(changes);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  arrange(&actions);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t reset{};
  ignored == IgnoredSignals::reset ? sigfillset(&reset) : sigemptyset(&reset);
  posix_spawnattr_setsigdefault(&attributes, &reset);
  const short own_group = group == ProcessGroup::own ? POSIX_SPAWN_SETPGROUP : 0;
  posix_spawnattr_setflags(&attributes, own_group | POSIX_SPAWN_SETSIGDEF);
  const int result = posix_spawn(&id, file.c_str(), &actions, &attributes, pointers_to(arguments).data(),
                                 pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return result;
}

}  // namespace cltare
