#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program.h"

namespace cltare {

class Capturing : public testing::Test {
 protected:
  /// Of a scene of capture_client, in the test's folder.
  Ran capture(const std::string& scene, const std::string& kernel, const std::string& flags = "",
              const std::string& variables = "") {
    return shell("cd " + folder.path().string() + " && " + variables + " cltare capture --kernel " + kernel +
                 " -o " + file + " " + flags + " -- capture_client " + scene);
  }

  [[nodiscard]] Ran replay(const std::string& flags = "", const std::string& variables = "") const {
    return shell(variables + " cltare run --json --repeat 2 --capture " + file + " " + flags);
  }

  [[nodiscard]] Ran inspect(const std::string& flags = "", const std::string& variables = "") const {
    return shell(variables + " cltare inspect --json --seconds 600 " + file + " " + flags);
  }

  static constexpr const char* two_devices = "POCL_DEVICES='pthread basic'";
  const TestFolder folder;
  const std::string file = folder / "launch.cltare";
};

}  // namespace cltare
