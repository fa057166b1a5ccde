#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/file.h>

#include <cerrno>
#include <cstdlib>

#include "tests/support/program.h"

namespace {

/// PoCL 5 can fail a build while another process puts the same one into its cache. So each running test has a
/// cache to itself, which stays locked until it exits and is warm for the next.
std::string claim_pocl_cache() {
  for (int number = 0;; ++number) {
    std::string folder = BUILD_FOLDER "/tests/pocl-cache/" + std::to_string(number);
    std::filesystem::create_directories(folder);
    const int lock = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
    if (flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return folder;
  }
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  // The tests see PoCL alone, and keep out of the user's own caches, logs and settings.
  const cltare::TestFolder home;
  setenv("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd", 1);
  for (const char* name :
       {"OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH", "OPENCL_LAYERS", "POCL_DEVICES", "CLIENT_PLATFORM"})
    unsetenv(name);
  // The fakes are layers, which the loader in CUDA's toolkit would ignore.
  std::filesystem::create_symlink(LINKED_LOADER, home / "libOpenCL.so.1");
  const char* libraries = std::getenv("LD_LIBRARY_PATH");
  setenv("LD_LIBRARY_PATH",
         (home.path().string() + (libraries != nullptr ? std::string(":") + libraries : "")).c_str(), 1);
  setenv("POCL_CACHE_DIR", claim_pocl_cache().c_str(), 1);
  for (const char* name : {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"}) {
    setenv(name, home.path().c_str(), 1);
  }
  // Counting also measures the device, so only the tests of counting clear this.
  setenv("CLTARE_CLANG", "no-clang", 1);
  setenv("QT_QPA_PLATFORM", "offscreen", 1);
  setenv("RC_PARAMS", "seed=20261225 max_success=200", 0);
  return RUN_ALL_TESTS();
}
