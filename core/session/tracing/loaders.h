// Which libOpenCL a program gets, and whether the layer can come in through it.
#pragma once

#include "core/session/tracing/user_process.h"

namespace cltare {

/// The one that `file` is linked with. Empty if there is none, as for a script.
std::string linked_loader(const std::filesystem::path& file, const std::filesystem::path& folder,
                          const EnvironmentChanges& changes);

/// The one that a process or any of its descendants has loaded now, or empty.
std::string loaded_loader(pid_t process);

bool supports_layers(const std::string& loader);

}  // namespace cltare
