// What the files that word findings share. Each kind of evidence has all its words in one function.
#pragma once

#include <fmt/format.h>

#include "core/model/text.h"
#include "core/report/finding_words.h"

namespace cltare {

/// Borrows the run and the finding.
class Wording {
 public:
  Wording(const AnalysedRun& run, const Finding& finding)
      : recording_(run.recording),
        sites_(run.analysis.sites),
        finding_(finding),
        wall_(run.analysis.total.overall.wall()),
        is_job_(run.recording.job() != nullptr) {}

#define CLTARE_DECLARE(Kind) FindingWords operator()(const evidence::Kind& seen) const;
  CLTARE_EVIDENCE(CLTARE_DECLARE)
#undef CLTARE_DECLARE

 private:
  [[nodiscard]] std::string name(DeviceIndex device) const { return recording_.device_name(device); }
  [[nodiscard]] std::string id(DeviceIndex device) const {
    return device != no_device ? recording_.devices[device].id : "";
  }
  [[nodiscard]] std::string cost() const { return format_duration(finding_.cost); }
  [[nodiscard]] bool advises(Remedy remedy) const { return finding_.remedy() == remedy; }

  // Each adds that evidence to the words.
  [[nodiscard]] FindingWords with_launches(const evidence::AlikeLaunches& launches, FindingWords words) const;
  [[nodiscard]] FindingWords with_load(const evidence::DeviceLoad& load, FindingWords words) const;
  [[nodiscard]] std::string describe_transfers(const evidence::DeviceLoad& load) const;
  [[nodiscard]] RemedyWords for_transfers(const evidence::DeviceLoad& load) const;
  static RemedyWords for_host_step();

  const Recording& recording_;
  const SiteTable& sites_;
  const Finding& finding_;
  Nanos wall_;
  bool is_job_;
};

/// For a figure from a file, which may be absurdly large.
inline std::int64_t as_count(auto value) {
  return static_cast<std::int64_t>(std::min<double>(static_cast<double>(value), latest_time));
}

/// Takes each name and then its value. Empty text and an empty optional are values that aren't known.
inline FindingWords::Facts facts() {
  return {};
}
template <class Value>
FindingWords::Facts facts(std::string_view name, const Value& value, const auto&... more) {
  FindingWords::Facts all = facts(more...);
  FindingWords::Value& entry = all.emplace_front(name, nullptr).second;
  if constexpr (requires { value.has_value(); }) {
    if (value) entry = *value;
  } else if constexpr (std::is_convertible_v<Value, std::string_view>) {
    if (!value.empty()) entry = std::string(value);
  } else {
    entry = value;
  }
  return all;
}

}  // namespace cltare
