#include "core/session/tracing/loaders.h"

#include <fstream>
#include <sstream>

#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;

std::string content_of(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace

std::string linked_loader(const fs::path& file, const fs::path& folder, const EnvironmentChanges& changes) {
  std::string list;
  try {
    // Only the dynamic linker knows all of its own rules.
    UserProcess ldd(find_program("ldd", {}, {{"PATH", "/usr/bin:/bin:" + variable_in({}, "PATH")}}),
                    {"ldd", file}, folder, changes, UserProcess::Streams::captured);
    if (ldd.wait(std::chrono::seconds(10))) list = ldd.take_output();
  } catch (const Failure&) {
    return "";
  }
  // "libOpenCL.so.1 => /lib/libOpenCL.so.1 (0x7f00)"
  for (const std::string_view line : split(list, '\n')) {
    const std::size_t arrow = line.find(" => ");
    const std::size_t address = line.rfind(" (0x");
    if (trimmed(line).starts_with("libOpenCL.so") && arrow < address && address != std::string_view::npos) {
      return fs::absolute(folder / line.substr(arrow + 4, address - arrow - 4));
    }
  }
  return "";
}

std::string loaded_loader(pid_t process) {
  const fs::path folder = "/proc/" + std::to_string(process);
  const std::string maps = content_of(folder / "maps");
  for (const std::string_view line : split(maps, '\n')) {
    if (line.find("/libOpenCL") != std::string_view::npos) return std::string(line.substr(line.find('/')));
  }
  std::istringstream children(content_of(folder / "task" / std::to_string(process) / "children"));
  for (pid_t child = 0; children >> child;) {
    if (std::string loader = loaded_loader(child); !loader.empty()) return loader;
  }
  return "";
}

bool supports_layers(const std::string& loader) {
  return content_of(loader).find("OPENCL_LAYERS") != std::string::npos;
}

}  // namespace cltare
