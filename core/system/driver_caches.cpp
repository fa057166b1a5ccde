#include "core/system/driver_caches.h"

#include <unistd.h>

#include "core/io/clock.h"
#include "core/io/descriptor.h"
#include "core/model/text.h"
#include "core/system/scratch_folder.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;

struct DriverCache {
  const char* variable;   ///< Empty if it has none.
  const char* otherwise;  ///< Within XDG_CACHE_HOME, or within the home if it begins with a dot.
};
constexpr DriverCache pocl_cache{"POCL_CACHE_DIR", "pocl/kcache"};
constexpr std::array driver_caches{pocl_cache,
                                   DriverCache{"CUDA_CACHE_PATH", ".nv/ComputeCache"},
                                   DriverCache{"NEO_CACHE_DIR", "neo_compiler_cache"},
                                   DriverCache{"cl_cache_dir", "neo_compiler_cache"},
                                   DriverCache{"AMD_COMGR_CACHE_DIR", "comgr"},
                                   DriverCache{"MESA_SHADER_CACHE_DIR", "mesa_shader_cache"},
                                   DriverCache{"MESA_SHADER_CACHE_DIR", "mesa_shader_cache_db"},
                                   DriverCache{"", "pyopencl"}};

fs::path folder_of(const DriverCache& cache, const EnvironmentChanges& changes) {
  if (std::string chosen = variable_in(changes, cache.variable); !chosen.empty()) return chosen;
  const fs::path home = variable_in(changes, "HOME");
  if (cache.otherwise[0] == '.') return home / cache.otherwise;
  if (const fs::path caches = variable_in(changes, "XDG_CACHE_HOME"); !caches.empty())
    return caches / cache.otherwise;
  return (home.empty() ? "/tmp" : home / ".cache") / cache.otherwise;
}

/// PoCL touches empty files on every use and leaves temporary ones behind, and NVIDIA's driver rewrites an
/// index.
bool is_kept_code(const fs::directory_entry& entry) {
  std::error_code ignored;
  const std::string name = entry.path().filename();
  return entry.is_regular_file(ignored) && entry.file_size(ignored) > 0 && name != "index" &&
         !name.starts_with("tempfile") && entry.path().string().find("_UNCACHED_") == std::string::npos;
}

}  // namespace

void point_caches_at(const fs::path& folder, EnvironmentChanges& changes) {
  for (const DriverCache& cache : driver_caches) {
    if (*cache.variable != '\0') changes[cache.variable] = make_folder(folder / lower_case(cache.variable));
  }
  // For the drivers that have no variable of their own.
  changes["XDG_CACHE_HOME"] = make_folder(folder / "xdg_cache_home");
}

std::optional<bool> has_cache_grown(const EnvironmentChanges& changes, fs::file_time_type since) {
  const Nanos give_up = host_time() + 500 * millisecond;
  for (const DriverCache& cache : driver_caches) {
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder_of(cache, changes), error), end;
         !error && entry != end; entry.increment(error)) {
      std::error_code ignored;
      const bool is_new = entry->last_write_time(ignored) >= since;
      if (is_new && is_kept_code(*entry)) return true;
      // The top folders only spread the programs out. Below them, a new program makes a new entry.
      if (!is_new && entry.depth() > 0) entry.disable_recursion_pending();
      if (host_time() > give_up) return std::nullopt;
    }
  }
  return false;
}

/// Only a real write also finds a full disk, or a file in the folder's place.
std::optional<std::string> why_pocl_cannot_cache() {
  std::error_code ignored;
  const fs::path folder = fs::absolute(folder_of(pocl_cache, {}), ignored);
  fs::path nearest = folder;
  while (!fs::exists(nearest, ignored) && nearest.has_relative_path()) nearest = nearest.parent_path();
  std::string name = nearest / "cltare-XXXXXX";
  const Descriptor file(mkstemp(name.data()));
  if (file) unlink(name.c_str());
  if (file && file.write_all(std::string(1 << 16, ' '))) return std::nullopt;
  const std::string reason = system_error_text();
  return in_quotes(folder.string()) + ": " + reason;
}

}  // namespace cltare
