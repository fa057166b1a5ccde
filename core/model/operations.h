// The operations that the probes time. Files and JSON hold these names.
#pragma once

#include <algorithm>
#include <string_view>

#include "core/model/plan.h"

namespace cltare::operations {

constexpr std::string_view start_up = "start-up";
constexpr std::string_view context = "create-context";
constexpr std::string_view queue = "create-queue";
constexpr std::string_view cold_build = "build-cold";
constexpr std::string_view cached_build = "build-cached";
constexpr std::string_view kernel = "create-kernel";
constexpr std::string_view first_launch = "first-launch";
constexpr std::string_view set_arg = "set-arg";
constexpr std::string_view enqueue = "enqueue";
constexpr std::string_view flush = "flush";
constexpr std::string_view finish = "finish";
constexpr std::string_view round_trip = "launch-round-trip";
constexpr std::string_view launch_latency = "launch-latency";
constexpr std::string_view batched_launch = "launch-in-batch";
constexpr std::string_view buffer = "create-buffer";
constexpr std::string_view touched_buffer = "create-buffer-touched";
constexpr std::string_view write = "write-smallest";
constexpr std::string_view read = "read-smallest";
constexpr std::string_view map = "map";
constexpr std::string_view unmap = "unmap";

constexpr int launches_per_batch = 100;

/// Past the size that malloc keeps for reuse, which would hide a CPU driver's page faults.
inline std::uint64_t buffer_bytes(const DeviceInfo& device) {
  return std::min(std::uint64_t{64} << 20, device.largest_buffer_bytes / 16 * 16);
}

/// The size of the transfers that are timed after a job or a traced program, for its predictions.
constexpr std::uint64_t priced_transfer_bytes = 16 << 20;

// The directions of a transfer.
constexpr std::string_view upload = "upload";
constexpr std::string_view download = "download";
/// Within the device.
constexpr std::string_view copy = "copy";

constexpr std::array<Transfer, 3> timed_transfers{Transfer::pageable, Transfer::pinned, Transfer::mapped};

/// "upload pinned".
inline std::string transfer_name(std::string_view direction, Transfer transfer) {
  return std::string(direction).append(" ").append(word(transfer));
}

}  // namespace cltare::operations

namespace cltare::event_prices {

// The events probe times each kind of small command, in each way, with each kind of event.
enum class Small : std::uint8_t { launch, marker, write, read };
constexpr auto words_of(Small /*tag*/) {
  return word_list("launch", "marker", "write", "read");
}
enum class Way : std::uint8_t { enqueue, in_batch, round_trip };
constexpr auto words_of(Way /*tag*/) {
  return word_list("enqueue", "in batch", "round trip");
}
enum class Event : std::uint8_t { none, plain, profiled };
constexpr auto words_of(Event /*tag*/) {
  return word_list("no event", "event", "profiled event");
}

inline std::string name_of(Small command, Way way, Event event) {
  return std::string(word(command)).append(", ").append(word(way)).append(", ").append(word(event));
}

}  // namespace cltare::event_prices
