#include "core/system/scratch_folder.h"

#include <cstdlib>

#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;

// Its input ends when the owner dies. It sweeps again because the engine, which dies at the same moment,
// may still be writing.
constexpr const char* sweep_script =
    R"(trap '' HUP INT TERM; exec >/dev/null 2>&1; read -r _; rm -rf -- "$1"; sleep 0.2; rm -rf -- "$1")";

fs::path make_unique_folder(const fs::path& given) {
  const char* chosen = given.empty() ? std::getenv("TMPDIR") : given.c_str();
  const fs::path parent = fs::absolute(chosen != nullptr && *chosen != '\0' ? chosen : "/tmp");
  std::string name = parent / "cltare-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    const std::string reason = system_error_text();
    throw Failure(ErrorCode::write_failed, "Can't make a temporary folder in " + in_quotes(parent.string()) +
                                               ": " + reason +
                                               ". Set TMPDIR to a folder that you may write to.");
  }
  return name;
}

}  // namespace

ScratchFolder::ScratchFolder(const fs::path& parent)
    : path_(make_unique_folder(parent)),
      sweeper_({"/bin/sh", "-c", sweep_script, "cltare-sweeper", path_}, {}) {}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::filesystem::path make_folder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error)
    throw Failure(ErrorCode::write_failed, "Can't make " + path.string() + ": " + error.message() + ".");
  return path;
}

}  // namespace cltare
