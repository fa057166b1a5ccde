#include <unistd.h>

#include "core/system/own_files.h"

namespace cltare {

namespace fs = std::filesystem;

fs::path engine_program() {
  return fs::read_symlink("/proc/self/exe").replace_filename("cltare");
}

fs::path folder_in_memory(std::uintmax_t bytes) {
  std::error_code error;
  const fs::space_info space = fs::space("/dev/shm", error);
  return !error && space.available >= bytes && access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "";
}

}  // namespace cltare
