#include "core/analysis/graph/data_flow.h"

#include <map>
#include <unordered_map>

namespace cltare {
namespace {

/// The digests, by what they are of.
struct Contents {
  std::unordered_map<CommandId, std::uint64_t> moved;
  std::unordered_map<CommandId, std::uint64_t> overwritten;
  std::unordered_map<MemoryId, std::uint64_t> made_with;

  explicit Contents(const std::vector<Digest>& digests) {
    for (const Digest& digest : digests) {
      if (digest.new_buffer != MemoryId{}) made_with[digest.new_buffer] = digest.value;
      if (digest.command == CommandId{}) continue;
      (digest.source == Digest::Source::overwritten ? overwritten : moved)[digest.command] = digest.value;
    }
  }

  static std::uint64_t in(const auto& table, auto id) {
    const auto found = table.find(id);
    return found != table.end() ? found->second : 0;
  }
};

class DataFollower {
 public:
  DataFollower(const Recording& recording, const CallIndex& calls, const Order& order)
      : recording_(recording),
        calls_(calls),
        order_(order),
        contents_(recording.digests),
        filling_(recording.queues.size() + 1),
        has_callbacks_(recording.has_called(ApiFunction::clSetEventCallback)) {}

  DataFlow follow() && {
    for (std::uint32_t position = 0; const Call& call : calls_.all()) {
      if (call.result == 0) add(call, position);
      ++position;
    }
    DataFlow flow;
    for (const auto& [position, payload] : payloads_) flow.payloads.emplace_back(payload).call = position;
    return flow;
  }

 private:
  struct Download {
    ByteRange range;
    std::uint32_t position = 0;
    std::uint64_t waits_before = 0;
    bool was_sent = false;
  };
  /// The host's memory that a queue's unfinished commands may write.
  struct Filling {
    std::optional<Access> all;
    CommandId last{};
  };

  void add(const Call& call, std::uint32_t position) {
    const FunctionInfo& function = recording_.function(call);
    if (const Command* command = calls_.command_of(call)) {
      add_command(*command, position);
      if (command->is_blocking) arrive(call.queue, command->id);
    } else if (function.role == FunctionRole::finish) {
      arrive(call.queue, std::nullopt);
    } else if (function.role == FunctionRole::wait || function.id == ApiFunction::clGetEventInfo) {
      ++waits_;
      for (const Dependency& one : order_.events_of(call.command)) {
        if (const Command* awaited = calls_.command(one.awaited)) arrive(awaited->queue, awaited->id);
      }
    } else if (const Allocation* made = recording_.allocation(call); made != nullptr && made->copies_data) {
      if (const std::uint64_t content = Contents::in(contents_.made_with, made->memory))
        payloads_[position].content = content;
    }
  }

  /// The host has learnt that the queue has got as far as that command, or has run empty.
  void arrive(QueueId id, std::optional<CommandId> command) {
    ++waits_;
    Filling& filling = filling_[recording_.queue_slot(id)];
    const Queue* queue = recording_.queue(id);
    if (!command || (queue != nullptr && !queue->is_out_of_order && *command >= filling.last)) filling = {};
  }

  void add_command(const Command& command, std::uint32_t position) {
    const std::span<const Access> accesses = recording_.accesses_of(command);
    if (command.kind == CommandKind::write && accesses.size() >= 2)
      add_upload(command, position, accesses[1]);
    if (command.kind == CommandKind::read && accesses.size() >= 2)
      add_download(command, position, accesses[1]);
    for (const Access& access : accesses) {
      if (!access.is_hosts() || !access.writes() || command.is_blocking) continue;
      auto& [all, last] = filling_[recording_.queue_slot(command.queue)];
      if (!all || access.memory == MemoryId{}) all = access;
      all->range = {std::min(all->range.begin, access.range.begin),
                    std::max(all->range.end, access.range.end)};
      last = command.id;
    }
  }

  void add_download(const Command& command, std::uint32_t position, const Access& target) {
    constexpr std::size_t most_remembered = 4096;
    if (const std::uint64_t content = Contents::in(contents_.moved, command.id))
      payloads_[position].content = content;
    if (target.range.length() != command.bytes) return;
    if (downloads_.size() == most_remembered) downloads_.clear();
    const auto [entry, is_new] = downloads_.try_emplace({target.memory, target.range.begin});
    // An allocator hands out the same memory again, in other pieces.
    if (command.bytes > 0)
      downloads_.erase(std::next(entry), downloads_.lower_bound({target.memory, target.range.end}));
    const Download earlier = std::exchange(entry->second, {target.range, position, waits_});
    if (!is_new && earlier.range == target.range && is_out_of_reach(earlier))
      payloads_[earlier.position].is_out_of_reach = true;
  }

  [[nodiscard]] bool is_out_of_reach(const Download& download) const {
    return download.waits_before == waits_ && !has_callbacks_;
  }

  void add_upload(const Command& command, std::uint32_t position, const Access& source) {
    Payload upload{.content = Contents::in(contents_.moved, command.id)};
    const auto may_fill = [&](const Filling& one) { return one.all && one.all->overlaps(source); };
    if (upload.content != 0 && !command.is_blocking && std::ranges::any_of(filling_, may_fill))
      upload.content = 0;
    upload.changes_nothing =
        upload.content != 0 && upload.content == Contents::in(contents_.overwritten, command.id);

    const auto after = downloads_.lower_bound({source.memory, source.range.end});
    if (after != downloads_.begin() && std::prev(after)->first.first == source.memory &&
        source.range.length() == command.bytes) {
      Download& download = std::prev(after)->second;
      const bool is_untouched = is_out_of_reach(download);
      if (download.range.overlaps(source.range) &&
          (!std::exchange(download.was_sent, true) || is_untouched)) {
        upload.download = download.position;
        upload.is_out_of_reach = is_untouched;
      }
      if (upload.is_out_of_reach && download.range == source.range) {
        std::uint64_t& content = payloads_[download.position].content;
        if (content == 0) content = std::uint64_t{download.position} + 1;
        upload.content = content;
      }
    }
    if (upload.content != 0 || upload.download != no_index) payloads_[position] = upload;
  }

  const Recording& recording_;
  const CallIndex& calls_;
  const Order& order_;
  Contents contents_;
  std::map<std::uint32_t, Payload> payloads_;
  std::map<std::pair<MemoryId, std::uint64_t>, Download> downloads_;  ///< The latest into each address.
  std::vector<Filling> filling_;
  std::uint64_t waits_ = 0;  ///< Calls that can have told the host of a command's end.
  bool has_callbacks_;
};

}  // namespace

Payload DataFlow::payload_of(std::size_t call) const {
  const auto found = std::ranges::lower_bound(payloads, call, {}, &Payload::call);
  return found != payloads.end() && found->call == call ? *found : Payload{};
}

DataFlow follow_data(const Recording& recording, const CallIndex& calls, const Order& order) {
  if (recording.digests.empty() && std::ranges::none_of(recording.accesses, &Access::is_hosts)) return {};
  return DataFollower(recording, calls, order).follow();
}

}  // namespace cltare
