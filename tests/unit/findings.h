#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "core/report/json_report.h"

namespace cltare {

inline nlohmann::json report_of(const Recording& recording) {
  nlohmann::json report = nlohmann::json::parse(run_json(ShownRun({recording, analyse(recording)}), nullptr));
  for (const nlohmann::json& finding : report.at("findings"))
    EXPECT_EQ(finding.at("basis") == "assumed" || finding.at("basis").is_null(),
              finding.at("condition").is_string())
        << finding;
  return report;
}

/// The whole finding, or null.
inline nlohmann::json finding_of(const Recording& recording, std::string_view id) {
  const nlohmann::json findings = report_of(recording).at("findings");
  const auto found =
      std::ranges::find_if(findings, [&](const nlohmann::json& one) { return one.at("id") == id; });
  return found != findings.end() ? *found : nlohmann::json();
}

/// A finding's evidence and cost as a script gets them, or null if it is not raised.
inline nlohmann::json figures_of(const Recording& recording, std::string_view id, bool with_cover = false) {
  const nlohmann::json finding = finding_of(recording, id);
  if (finding.is_null()) return nullptr;
  nlohmann::json figures = finding.at("evidence");
  figures["cost_ns"] = finding.at("cost_ns");
  if (with_cover) figures["within"] = finding.at("within");
  return figures;
}

}  // namespace cltare
