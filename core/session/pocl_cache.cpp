#include "core/session/pocl_cache.h"

#include <unistd.h>

#include "core/io/descriptor.h"
#include "core/model/text.h"
#include "core/session/spawn.h"

namespace cltare {
namespace {

std::filesystem::path pocl_cache_folder() {
  if (std::string chosen = variable_in({}, "POCL_CACHE_DIR"); !chosen.empty()) return chosen;
  if (const std::string caches = variable_in({}, "XDG_CACHE_HOME"); !caches.empty())
    return caches + "/pocl/kcache";
  const std::string home = variable_in({}, "HOME");
  return (home.empty() ? "/tmp" : home + "/.cache") + "/pocl/kcache";
}

}  // namespace

/// Only a real write also finds a full disk, or a file in the folder's place.
std::optional<std::string> why_pocl_cannot_cache() {
  std::error_code ignored;
  const std::filesystem::path folder = std::filesystem::absolute(pocl_cache_folder(), ignored);
  std::filesystem::path nearest = folder;
  while (!std::filesystem::exists(nearest, ignored) && nearest.has_relative_path())
    nearest = nearest.parent_path();
  std::string name = nearest / "cltare-XXXXXX";
  const Descriptor file(mkstemp(name.data()));
  if (file) unlink(name.c_str());
  if (file && file.write_all(std::string(1 << 16, ' '))) return std::nullopt;
  const std::string reason = system_error_text();
  return in_quotes(folder.string()) + ": " + reason;
}

}  // namespace cltare
