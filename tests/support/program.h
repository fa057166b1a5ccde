// Running the built programs as a user would.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace cltare {

/// A new empty folder, removed with its owner.
class TestFolder {
 public:
  TestFolder();
  ~TestFolder();
  TestFolder(const TestFolder&) = delete;
  TestFolder& operator=(const TestFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);
/// Makes its folders too.
void write_file(const std::filesystem::path& path, const std::string& bytes);

/// "format-1" for tests/fixtures/format-1.cltare.
std::string fixture(const std::string& name);
/// Those that have a folder there, with the files that they wrote.
constexpr auto releases = std::to_array({"0.1.0", "0.2.0", "0.3.0"});
std::filesystem::path release_folder(const std::string& version);

/// As one word of a shell command.
std::string shell_word(const std::string& text);

struct Ran {
  int status = 0;
  std::string out;
  std::string err;

  [[nodiscard]] nlohmann::json json() const;
};

/// In sh, with the built programs on the PATH.
Ran shell(const std::string& command);

/// The report of `cltare run --json`, which must succeed. `variables` go before the command.
nlohmann::json run_job(const std::string& flags, const std::string& variables = "");

/// Variables that load tests/fakes/fault_layer.cpp with `faults`.
std::string with_faults(const std::string& faults);

/// Variables that make Oclgrind the only driver, and a pattern for all that it objects to.
constexpr const char* under_oclgrind =
    "SPDLOG_LEVEL=warn OCLGRIND_DATA_RACES=1 OCLGRIND_CHECK_API=1 OCL_ICD_VENDORS='" OCLGRIND_DRIVER "'";
constexpr const char* oclgrind_complaints = "Invalid|race|diverge|FATAL|Unaligned";

/// A tool that packaging/packages.txt calls optional, with a command that succeeds if it is installed.
struct Tool {
  const char* name;
  const char* check;
};
constexpr Tool oclgrind{"Oclgrind", "test -e '" OCLGRIND_DRIVER "'"};
constexpr Tool clang{"clang", "command -v clang"};
constexpr Tool clpeak{"clpeak", "command -v clpeak"};
constexpr Tool pyopencl{"PyOpenCL", "/usr/bin/python3 -c 'import pyopencl'"};
/// No package, but a setting: see docs/your-code.md.
constexpr Tool perf_events{"perf events", "sampled_client as-user 0 sampled_client can-sample"};

#define SKIP_WITHOUT(tool) \
  if (shell((tool).check).status != 0) GTEST_SKIP() << "needs " << (tool).name

/// Shell code that waits for the word in the file, while the last background job lives.
std::string until_it_says(const std::string& word, const std::string& file);

/// Polls for up to a minute.
bool eventually(const std::function<bool()>& condition);

constexpr const char* fault_layer = BUILD_FOLDER "/lib/libfault_layer.so";
constexpr const char* broken_driver = BUILD_FOLDER "/lib/libbroken_driver.so";

}  // namespace cltare
