#include <dlfcn.h>
#include <link.h>

#include <filesystem>

#include "core/engine/library_file.h"

namespace cltare {

std::string file_of_library(const std::string& library) {
  void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  const link_map* loaded = nullptr;
  if (handle == nullptr || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) return library;
  std::error_code error;
  const std::filesystem::path path = std::filesystem::canonical(loaded->l_name, error);
  return error ? library : path.string();
}

}  // namespace cltare
