// The words for the findings that only a traced program can have.
#pragma once

#include "core/report/finding_words.h"

namespace cltare {

/// Borrows the run and the finding.
class ProgramWording {
 public:
  ProgramWording(const AnalysedRun& run, const Finding& finding)
      : recording_(run.recording), sites_(run.analysis.sites), finding_(finding) {}

  FindingWords operator()(const evidence::FailedCall& seen) const;
  FindingWords operator()(const evidence::RepeatedBuild& seen) const;
  FindingWords operator()(const evidence::ProgramSlowingDown& seen) const;
  FindingWords operator()(const evidence::SpinningThread& seen) const;
  FindingWords operator()(const evidence::SyncEveryLaunch& seen) const;
  FindingWords operator()(const evidence::SerialisedDevices& seen) const;
  FindingWords operator()(const evidence::RepeatedAllocation& seen) const;
  FindingWords operator()(const evidence::Leak& seen) const;
  FindingWords operator()(const evidence::HostBound& seen) const;
  FindingWords operator()(const evidence::SmallTransfers& seen) const;
  FindingWords operator()(const evidence::RepeatedTransfer& seen) const;
  FindingWords operator()(const evidence::SlowBuild& seen) const;
  FindingWords operator()(const evidence::RepeatedKernel& seen) const;
  FindingWords operator()(const evidence::BuildOptions& seen) const;
  FindingWords operator()(const evidence::RegisterSpill& seen) const;
  FindingWords operator()(const evidence::PoorWorkSize& seen) const;
  FindingWords operator()(const evidence::PartialTiming& seen) const;

 protected:
  [[nodiscard]] std::string name(DeviceIndex device) const { return recording_.device_name(device); }
  [[nodiscard]] const std::string& id(DeviceIndex device) const { return recording_.devices[device].id; }

  const Recording& recording_;
  const SiteTable& sites_;
  const Finding& finding_;

 private:
  /// Adds the launches to the evidence, and their time to the message.
  [[nodiscard]] FindingWords with_launches(const evidence::AlikeLaunches& launches, FindingWords words) const;
};

}  // namespace cltare
