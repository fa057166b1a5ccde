#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/support/program.h"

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
  setenv("POCL_CACHE_DIR", BUILD_FOLDER "/tests/pocl-cache", 1);
  for (const char* name : {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"}) {
    setenv(name, home.path().c_str(), 1);
  }
  // Counting also measures the device, so only the tests of counting clear this.
  setenv("CLTARE_CLANG", "no-clang", 1);
  setenv("QT_QPA_PLATFORM", "offscreen", 1);
  setenv("RC_PARAMS", "seed=20261225 max_success=200", 0);
  return RUN_ALL_TESTS();
}
