// Which libOpenCL a program gets, and whether the layer can come in through it.
#pragma once

#include "core/tracing/user_process.h"

#include "core/tracing/trace_program.h"

namespace cltare {

/// Changes the environment so that `file` loads the layer, through links in `scratch`. Gives the
/// loader that cltare stands in for, or nothing if the program's own takes layers. Throws Failure.
std::string bring_layer_in(const Launch& launch, const std::filesystem::path& file,
                           const std::filesystem::path& scratch, EnvironmentChanges& changes);

bool supports_layers(const std::string& loader);

}  // namespace cltare
