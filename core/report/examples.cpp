#include "core/report/examples.h"

#include "core/analysis/findings/remedies.h"
#include "core/model/text.h"
#include "core/report/example_texts.h"

namespace cltare {
namespace {

using example_texts::CodeChange;

struct ChangeChooser {
  const Recording& recording;

  template <class Evidence>
  const CodeChange* operator()(const Evidence& /*seen*/) const {
    return nullptr;
  }

  const CodeChange* operator()(const evidence::SyncEveryLaunch& /*seen*/) const {
    return &example_texts::wait_once;
  }
  const CodeChange* operator()(const evidence::LateFlush& /*seen*/) const { return &example_texts::flush; }
  const CodeChange* operator()(const evidence::SerialisedDevices& /*seen*/) const {
    return &example_texts::both_devices;
  }
  const CodeChange* operator()(const evidence::RepeatedAllocation& /*seen*/) const {
    return &example_texts::buffer_once;
  }
  const CodeChange* operator()(const evidence::RepeatedBuild& /*seen*/) const {
    return &example_texts::build_once;
  }
  const CodeChange* operator()(const evidence::RepeatedKernel& /*seen*/) const {
    return &example_texts::kernel_once;
  }
  const CodeChange* operator()(const evidence::BuildOptions& /*seen*/) const {
    return &example_texts::optimise;
  }
  const CodeChange* operator()(const evidence::RegisterSpill& /*seen*/) const {
    return &example_texts::unroll;
  }
  const CodeChange* operator()(const evidence::PartialTiming& /*seen*/) const {
    return &example_texts::clock;
  }
  const CodeChange* operator()(const evidence::SlowBuild& seen) const {
    return seen.is_from_binaries || seen.is_cached == true ? nullptr : &example_texts::binary;
  }
  const CodeChange* operator()(const evidence::LaunchTimeCompile& seen) const {
    return seen.recompiles > 0 ? &example_texts::larger_groups : nullptr;
  }
  const CodeChange* operator()(const evidence::SpinningThread& seen) const {
    return seen.polls > 0 ? &example_texts::no_polling : nullptr;
  }
  const CodeChange* operator()(const evidence::ProgramSlowingDown& seen) const {
    return seen.is_compute ? &example_texts::no_denormals : nullptr;
  }
  const CodeChange* operator()(const evidence::RepeatedTransfer& seen) const {
    return seen.is_round_trip ? &example_texts::stay_on_device : &example_texts::upload_once;
  }
  const CodeChange* operator()(const evidence::TransferBound& seen) const {
    return can_map(seen.load) ? &example_texts::map : &example_texts::fewer_transfers;
  }
  const CodeChange* operator()(const evidence::PageableTransfer& seen) const {
    return can_map(seen.load) ? &example_texts::map : &example_texts::pin;
  }
  const CodeChange* operator()(const evidence::LaunchBound& seen) const {
    return seen.is_for_markers ? &example_texts::no_markers : &example_texts::one_launch;
  }
  const CodeChange* operator()(const evidence::SmallTransfers& seen) const {
    if (seen.is_each_iteration)
      return seen.is_upload ? &example_texts::as_argument : &example_texts::read_seldom;
    return seen.is_upload ? &example_texts::one_write : &example_texts::one_read;
  }
  const CodeChange* operator()(const evidence::HostBound& seen) const {
    using namespace example_texts;
    return std::array{&no_sleep, &example_texts::overlap, &on_device, &one_kernel}.at(
        static_cast<std::size_t>(seen.cause));
  }
  const CodeChange* operator()(const evidence::PoorWorkSize& seen) const {
    using namespace example_texts;
    return std::array{&pad, &larger_groups, &more_groups}.at(static_cast<std::size_t>(seen.cause));
  }

  [[nodiscard]] bool can_map(const evidence::DeviceLoad& load) const {
    return recording.devices[load.device].shares_host_memory;
  }
};

bool is_in_python(const AnalysedRun& run, SiteId site) {
  if (site != SiteId{} && run.analysis.sites[site].frame->line > 0)
    return is_python(run.analysis.sites, site);
  return std::ranges::any_of(run.recording.program()->arguments,
                             [](const std::string& word) { return word.ends_with(".py"); });
}

}  // namespace

std::string Example::without(char mark) const {
  std::vector<std::string> lines;
  for (const std::string_view line : split(change, '\n')) {
    if (line.front() != mark) lines.emplace_back(line.substr(1));
  }
  return join(lines, "\n");
}

std::optional<Example> example_for(const AnalysedRun& run, const Finding& finding) {
  const CodeChange* change = run.recording.program() != nullptr
                                 ? std::visit(ChangeChooser{run.recording}, finding.evidence)
                                 : nullptr;
  if (change == nullptr) return std::nullopt;
  if (change->in_python.empty() || !is_in_python(run, finding.site()))
    return Example{"C", change->in_c.substr(1)};
  return Example{"Python", change->in_python.substr(1)};
}

}  // namespace cltare
