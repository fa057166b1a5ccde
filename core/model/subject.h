// What a run runs: a job, a probe of a device, or the user's own program.
#pragma once

#include <variant>

#include "core/model/plan.h"

namespace cltare {

/// Times the device's own operations instead of a workload, and records Timings.
struct Probe {
  enum class Kind : std::uint8_t { calls = 1, transfer, events };

  Kind kind = Kind::calls;
  DeviceInfo device;
  std::uint64_t bytes = 0;  ///< Of each transfer.
  std::uint64_t room = 0;   ///< The size of its buffers, which the engine keeps for later probes.
  // These mean what they do for a Plan and its shares.
  std::uint32_t cores = 0;
  bool cold = false;
  Nanos timeout = 0;
  std::string timer_fault;

  bool operator==(const Probe&) const = default;
};

/// The user's own program, as it was started.
struct Program {
  /// `not_offered` marks a release without call stacks, which also kept no build options or kernel's memory.
  enum class Stacks : std::uint8_t { not_offered, off, on };
  /// `forbidden` is by the setting kernel.perf_event_paranoid, and `refused` for any other reason.
  enum class Sampling : std::uint8_t { not_offered, off, on, forbidden, refused };

  std::vector<std::string> arguments;  ///< With its own name first.
  std::string folder;
  bool is_calls_only = false;
  std::string stood_in_for;  ///< Its loader, if that ignores layers. Only then is driver loading timed.
  Nanos cost_per_call = 0;   ///< What recording one call takes on that machine.
  Nanos records_after = 0;   ///< From its start.
  Nanos records_for = 0;     ///< 0 for all the rest.
  Stacks stacks = Stacks::not_offered;
  bool knows_memory = false;  ///< Otherwise its commands' accesses only say what any such command may do.
  Sampling sampling = Sampling::not_offered;

  [[nodiscard]] bool is_recorded_in_part() const { return records_after > 0 || records_for > 0; }
  bool operator==(const Program&) const = default;
};

constexpr auto words_of(Program::Sampling /*tag*/) {
  return word_list("not-offered", "off", "on", "forbidden", "refused");
}

using Subject = std::variant<Plan, Probe, Program>;
/// The subjects that cltare's own engine runs.
using EngineTask = std::variant<Plan, Probe>;

// The devices that are known before the run begins.
inline std::vector<DeviceInfo> devices_of(const Probe& probe) {
  return {probe.device};
}
inline std::vector<DeviceInfo> devices_of(const Program& /*program*/) {
  return {};
}
template <class... Kinds>
std::vector<DeviceInfo> devices_of(const std::variant<Kinds...>& subject) {
  return std::visit([](const auto& one) { return devices_of(one); }, subject);
}

inline Subject subject_of(const EngineTask& task) {
  return std::visit([](const auto& one) { return Subject(one); }, task);
}

enum class Start : std::uint8_t { cold, new_process, warm };
constexpr auto words_of(Start /*tag*/) {
  return word_list("cold", "new-process", "warm");
}

struct RunInfo {
  Subject subject;
  Start start = Start::new_process;
  std::string version;  ///< Of the cltare that recorded it.
  std::int64_t unix_time = 0;

  bool operator==(const RunInfo&) const = default;
};

}  // namespace cltare
