// Running the built programs as a user would.
#pragma once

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

/// Polls for up to a minute.
bool eventually(const std::function<bool()>& condition);

constexpr const char* fault_layer = BUILD_FOLDER "/lib/libfault_layer.so";
constexpr const char* broken_driver = BUILD_FOLDER "/lib/libbroken_driver.so";

}  // namespace cltare
