#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program.h"

namespace cltare {

class Tracing : public testing::Test {
 protected:
  /// `variables` go before the command. Leaves the report of its file in `report`.
  Ran trace(const std::string& program, const std::string& variables = "", const std::string& flags = "") {
    std::filesystem::remove(file);
    Ran ran = shell(variables + " cltare trace -o " + file + " " + flags + " -- " + program);
    report = shell("cltare report --json " + file).json();
    return ran;
  }

  /// The entry of a list in the report whose `key` is `value`, or null.
  [[nodiscard]] nlohmann::json entry(const char* list, const std::string& value,
                                     const char* key = "name") const {
    for (const nlohmann::json& one : report.at(list)) {
      if (one.at(key) == value) return one;
    }
    return {};
  }

  /// The evidence of the report's first finding, which must have that id.
  [[nodiscard]] nlohmann::json leading(const std::string& id) const {
    EXPECT_EQ(report.at("findings").at(0).at("id"), id) << report.at("findings");
    return report.at("findings").at(0).at("evidence");
  }

  [[nodiscard]] std::int64_t time_in(const char* category) const {
    return report.at("total").at("budget_ns").at(category);
  }

  const TestFolder folder;
  const std::string file = folder / "trace.cltare";
  nlohmann::json report;
};

}  // namespace cltare
