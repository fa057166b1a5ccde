#include "tests/support/program.h"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>

#include "core/model/text.h"

namespace cltare {

TestFolder::TestFolder() {
  std::string name = std::filesystem::temp_directory_path() / "cltare-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

TestFolder::~TestFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

void write_file(const std::filesystem::path& path, const std::string& bytes) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
}

std::filesystem::path release_folder(const std::string& version) {
  return SOURCE_FOLDER "/tests/fixtures/" + version;
}

std::string fixture(const std::string& name) {
  return SOURCE_FOLDER "/tests/fixtures/" + name + ".cltare";
}

std::string shell_word(const std::string& text) {
  return "'" + replaced(text, "'", "'\\''") + "'";
}

nlohmann::json Ran::json() const {
  return nlohmann::json::parse(out);
}

Ran shell(const std::string& command) {
  const TestFolder streams;
  const std::string line =
      "PATH='" BUILD_FOLDER "/bin':$PATH; (" + command + "\n) >" + streams / "out" + " 2>" + streams / "err";
  const int status = std::system(line.c_str());
  return {WEXITSTATUS(status), read_file(streams / "out"), read_file(streams / "err")};
}

nlohmann::json run_job(const std::string& flags, const std::string& variables) {
  const Ran ran = shell(variables + " cltare run --json " + flags);
  EXPECT_EQ(ran.status, 0) << flags << "\n" << ran.err;
  nlohmann::json report = ran.json();
  EXPECT_EQ(report["verified"], true) << flags;
  return report;
}

std::string with_faults(const std::string& faults) {
  return "OPENCL_LAYERS='" + std::string(fault_layer) + "' " + faults + " ";
}

std::string until_it_says(const std::string& word, const std::string& file) {
  return "until grep -qs " + word + " " + file + "; do kill -0 $! || exit; sleep 0.02; done; ";
}

bool eventually(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 3000; ++attempt) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return false;
}

}  // namespace cltare
