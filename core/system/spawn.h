// Starting another program, and the environment that it gets.
#pragma once

#include <spawn.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cltare {

/// Changes to the environment that a child inherits. No value removes the variable.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

/// A variable as a child with `changes` would see it. Empty if it is not set.
std::string variable_in(const EnvironmentChanges& changes, const std::string& name);

enum class ProcessGroup : std::uint8_t { shared, own };
enum class IgnoredSignals : std::uint8_t { inherited, reset };

/// Returns 0 or an errno value. `arrange` sets up the child's descriptors and folder.
int spawn(pid_t& id, const std::filesystem::path& file, std::vector<std::string> arguments,
          const EnvironmentChanges& changes, ProcessGroup group,
          const std::function<void(posix_spawn_file_actions_t*)>& arrange,
          IgnoredSignals ignored = IgnoredSignals::inherited);

}  // namespace cltare
