#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include "core/analysis/graph/graph.h"
#include "core/analysis/safety/hazards.h"

namespace cltare::safety {

/// Whether each command still finds the bytes that it did.
class ContentCheck {
 public:
  ContentCheck(const Recording& recording, const Graph& graph, const Rewrite& change, Hazards& hazards)
      : recording_(recording), graph_(graph), change_(change), hazards_(hazards) {}

  void add_buffer(const Call& call, const Allocation& made, Fate fate) {
    if (fate == Fate::reused && (made.copies_data || made.uses_host_memory))
      hazards_.raise(Hazard::lost_data);
    if (fate == Fate::refilled && made.uses_host_memory) hazards_.raise(Hazard::host_looks);
    const MemoryId earlier = std::exchange(latest_made_[{call.stack, made.bytes}], made.memory);
    if (fate == Fate::shared) {
      replaced_.insert(earlier);
      if (auto known = buffers_.extract(earlier)) buffers_[made.memory] = std::move(known.mapped());
      for (Known& known : buffers_[made.memory]) known.is_inherited = true;
    }
    if (!made.copies_data || fate == Fate::reused) return;
    upload(call, {{0, made.bytes}, made.memory, 0, Access::Use::overwrites},
           fate == Fate::shared ? Fate::dropped : fate);
  }

  void add_command(const Call& call, const Command& command, Fate fate) {
    const std::span<const Access> accesses = recording_.accesses_of(command);
    for (const Access& access : accesses) {
      if (replaced_.contains(access.memory)) hazards_.raise_for_buffer(Hazard::other_place);
    }
    // The host can change a buffer that it shares with no call at all.
    const bool is_plain = accesses.size() == 2 && accesses[0].range.length() == command.bytes;
    Access place = accesses.empty() ? Access{} : accesses[0];
    if (!is_plain) place.use = Access::Use::may_write;
    if (command.kind == CommandKind::write) {
      upload(call, place, fate);
    } else if (command.kind == CommandKind::read) {
      download(call, is_plain ? &place : nullptr, fate);
    } else {
      for (const Access& access : accesses) {
        if (!access.is_hosts()) use(access, command.kind == CommandKind::kernel);
      }
    }
  }

 private:
  struct Known {
    ByteRange range;
    std::uint64_t content = 0;  ///< 0 once something may have changed it.
    bool is_inherited = false;  ///< From the buffer that this one replaces, of which its digests say nothing.
    bool is_inlined = false;
  };

  [[nodiscard]] Payload payload_of(const Call& call) const {
    return graph_.data.payload_of(graph_.timing.calls.position_of(call));
  }

  Known* find(const Access& place) {
    const auto buffer = buffers_.find(place.memory);
    if (buffer == buffers_.end()) return nullptr;
    const auto known = std::ranges::find(buffer->second, place.range, &Known::range);
    return known != buffer->second.end() ? &*known : nullptr;
  }

  void remember(const Access& place, const Known& known) {
    constexpr std::size_t most_parts = 64;
    if (Known* same = find(place)) {
      *same = known;
    } else if (std::vector<Known>& parts = buffers_[place.memory]; parts.size() < most_parts) {
      parts.push_back(known);
    } else if (known.is_inlined) {
      hazards_.raise(Hazard::scattered);
    }
  }

  void drop_upload(const Payload& payload, const Access& target) {
    Known* known = target.use == Access::Use::overwrites ? find(target) : nullptr;
    if (known != nullptr && !known->is_inherited && payload.changes_nothing) known->content = payload.content;
    if (known == nullptr || known->content == 0 || known->content != payload.content)
      hazards_.raise_for_buffer(known != nullptr ? Hazard::overwritten : Hazard::other_place);
  }

  void upload(const Call& call, const Access& target, Fate fate) {
    const Payload payload = payload_of(call);
    if (fate == Fate::dropped) {
      drop_upload(payload, target);
      return;
    }
    if (fate == Fate::forwarded && !is_still_at_source(payload, target))
      hazards_.raise_for_buffer(Hazard::overwritten);
    if (is_device_copy(fate)) {
      if (!is_on_device(payload.content, call)) hazards_.raise_for_buffer(Hazard::lost_data);
    } else if (payload.download != no_index && change_.fate_of(payload.download) == Fate::dropped) {
      hazards_.raise(Hazard::feeds_upload);
    }
    if (payload.content != 0) on_device_.emplace(payload.content, recording_.device_of(call.queue));
    if (Known* same = find(target); same != nullptr && target.use == Access::Use::overwrites)
      same->is_inlined = false;
    use(target, false);
    if (target.use != Access::Use::overwrites && fate == Fate::inlined)
      hazards_.raise_for_buffer(Hazard::scattered);
    if (target.use == Access::Use::overwrites && (payload.content != 0 || fate == Fate::inlined))
      remember(target, {target.range, payload.content, false, fate == Fate::inlined});
  }

  /// `source` is null unless it is one piece of a plain buffer.
  void download(const Call& call, const Access* source, Fate fate) {
    const Payload payload = payload_of(call);
    if (fate == Fate::dropped && !payload.is_out_of_reach) hazards_.raise(Hazard::host_looks);
    if (payload.content == 0) return;
    on_device_.emplace(payload.content, recording_.device_of(call.queue));
    if (source != nullptr) remember(*source, {source->range, payload.content});
  }

  bool is_still_at_source(const Payload& upload, const Access& target) {
    const CallIndex& calls = graph_.timing.calls;
    const std::span<const Access> read =
        recording_.accesses_of(*calls.command_of(calls.all()[upload.download]));
    const Known* known = read.empty() ? nullptr : find(read[0]);
    return known != nullptr && known->content == upload.content &&
           (read[0].memory != target.memory || !read[0].range.overlaps(target.range));
  }

  /// A new buffer belongs to no one device, so it counts only where there is no other.
  [[nodiscard]] bool is_on_device(std::uint64_t content, const Call& call) const {
    const auto any = on_device_.lower_bound({content, 0});
    return recording_.devices.size() == 1
               ? any != on_device_.end() && any->first == content
               : call.queue != QueueId{} && on_device_.contains({content, recording_.device_of(call.queue)});
  }

  void use(const Access& access, bool is_launch) {
    const auto use_parts = [&](std::vector<Known>& parts) {
      for (Known& known : parts) {
        if (!known.range.overlaps(access.range)) continue;
        if (known.is_inlined && (!is_launch || access.writes()))
          hazards_.raise_for_buffer(Hazard::overwritten);
        if (access.writes()) known.content = 0;
      }
    };
    if (access.memory == MemoryId{}) {
      for (auto& [id, parts] : buffers_) use_parts(parts);
    } else if (const auto buffer = buffers_.find(access.memory); buffer != buffers_.end()) {
      use_parts(buffer->second);
    }
  }

  const Recording& recording_;
  const Graph& graph_;
  const Rewrite& change_;
  Hazards& hazards_;
  std::unordered_map<MemoryId, std::vector<Known>> buffers_;
  std::set<std::pair<std::uint64_t, DeviceIndex>> on_device_;  ///< The contents that each device has had.
  std::map<std::pair<StackId, std::uint64_t>, MemoryId> latest_made_;
  std::set<MemoryId> replaced_;  ///< By a buffer that is now the same one.
};

}  // namespace cltare::safety
