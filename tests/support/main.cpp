#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/support/program.h"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  // The tests see PoCL alone, and keep out of the user's own caches, logs and settings.
  const cltare::TestFolder home;
  setenv("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd", 1);
  unsetenv("OCL_ICD_FILENAMES");
  setenv("POCL_CACHE_DIR", BUILD_FOLDER "/tests/pocl-cache", 1);
  for (const char* name : {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"}) {
    setenv(name, home.path().c_str(), 1);
  }
  setenv("QT_QPA_PLATFORM", "offscreen", 1);
  setenv("RC_PARAMS", "seed=20261225 max_success=200", 0);
  return RUN_ALL_TESTS();
}
