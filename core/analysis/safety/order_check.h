#pragma once

#include <set>
#include "core/analysis/graph/graph.h"
#include "core/analysis/safety/hazards.h"

namespace cltare::safety {

/// Memory that some commands use. Past a few entries it gets coarser, and never smaller.
class Footprint {
 public:
  void add(Access access) {
    constexpr std::size_t most_entries = 32;
    if (all_.size() >= most_entries) access = {.use = access.use, .side = access.side};
    const auto same = std::ranges::find_if(all_, [&](const Access& one) {
      return one.memory == access.memory && one.side == access.side && one.writes() == access.writes();
    });
    if (same == all_.end()) {
      all_.push_back(access);
    } else {
      same->range = {std::min(same->range.begin, access.range.begin),
                     std::max(same->range.end, access.range.end)};
    }
  }
  void forget(Access::Side side) {
    std::erase_if(all_, [&](const Access& one) { return one.side == side; });
  }
  void clear() { all_.clear(); }
  [[nodiscard]] const std::vector<Access>& all() const { return all_; }

 private:
  std::vector<Access> all_;
};

/// Whether all that had to end before something else still does.
class OrderCheck {
 public:
  OrderCheck(const Recording& recording, const Graph& graph, Hazards& hazards)
      : recording_(recording), graph_(graph), hazards_(hazards), queues_(recording_.queues.size() + 1) {}

  void add_command(const Call& call, const Command& command, Fate fate) {
    Pending& queue = queue_of(call.queue);
    const bool is_fence = command.kind == CommandKind::marker || command.kind == CommandKind::barrier;
    for (const Dependency& one : graph_.order.events_of(command.id)) {
      const Command* awaited = graph_.timing.calls.command(one.awaited);
      if (awaited != nullptr && awaited->queue != call.queue) queue.feeders.insert(awaited->queue);
      if (is_fence && fate == Fate::dropped &&
          (awaited == nullptr || (awaited->queue != call.queue && is_busy(awaited->queue))))
        hazards_.raise(Hazard::awaited);
    }
    if (is_fence && fate == Fate::dropped && is_busy(call.queue) &&
        (!is_in_order(call.queue) || is_awaited(command.id)))
      hazards_.raise(Hazard::awaited);
    if (command.kind == CommandKind::write && fate != Fate::dropped && !is_device_copy(fate))
      check_source(call);
    if (fate != Fate::dropped && fate != Fate::inlined) add_accesses(call, command, fate);
    if (!command.is_blocking) return;
    if (fate == Fate::kept || fate == Fate::joined) {
      arrive(call.queue, command.id);
    } else {
      lose_wait(call.queue, fate == Fate::unblocked && category_of(command.kind) == Category::download
                                ? Loss::put_off
                                : Loss::incidental);
    }
  }

  void add_wait(const Call& call, Fate fate) {
    const auto wait = [&](QueueId queue, std::optional<CommandId> command) {
      fate == Fate::kept ? arrive(queue, command)
                         : lose_wait(queue, fate == Fate::unblocked ? Loss::put_off : Loss::dropped);
    };
    if (recording_.function(call).role == FunctionRole::finish) wait(call.queue, std::nullopt);
    for (const Dependency& one : graph_.order.events_of(call.command)) {
      if (const Command* awaited = graph_.timing.calls.command(one.awaited))
        wait(awaited->queue, awaited->id);
    }
  }

  /// For a call that counts on the waits before it, as reading a timestamp does.
  void need_all_ended() {
    for (const QueueId id : exposed_queues_) {
      if (const Loss loss = queue_of(id).loss; loss != Loss::put_off)
        hazards_.raise(loss == Loss::dropped ? Hazard::awaited : Hazard::lost_wait);
    }
  }

  /// A released buffer lives until its commands have ended, but only an in-order queue protects one that is
  /// reused.
  void reuse_buffer(const Call& call) {
    std::size_t busy = 0;
    for (std::size_t slot = 0; slot < queues_.size(); ++slot) {
      const auto id = static_cast<QueueId>(slot);
      const bool is_own = queues_[slot].process == recording_.process_of(call);
      busy += is_own && is_busy(id) ? 1 + static_cast<std::size_t>(!is_in_order(id)) : 0;
    }
    if (busy > 1) hazards_.raise(Hazard::still_in_use);
  }

 private:
  enum class Loss : std::uint8_t { incidental, put_off, dropped };
  /// Of a queue, since the last wait that the changed program has.
  struct Pending {
    Footprint used;
    Footprint exposed;  ///< The part of that which the program had waited for.
    Loss loss = Loss::incidental;
    CommandId last{};
    CommandId last_exposed{};
    std::size_t arrived_until = 0;  ///< A position among the calls.
    std::size_t latest_call = 0;
    std::uint32_t process = 0;
    std::set<QueueId> feeders;  ///< Whose events it has waited for.
  };

  Pending& queue_of(QueueId id) { return queues_[recording_.queue_slot(id)]; }
  bool is_busy(QueueId id) { return !queue_of(id).used.all().empty(); }
  [[nodiscard]] bool is_in_order(QueueId id) const {
    return recording_.queue(id) != nullptr && !recording_.queue(id)->is_out_of_order;
  }

  bool is_awaited(CommandId id) {
    if (awaited_.empty()) {
      for (const Dependency& one : graph_.order.dependencies) awaited_.push_back(one.awaited);
      std::ranges::sort(awaited_);
    }
    return std::ranges::binary_search(awaited_, id);
  }

  /// The host can work on a download only once that has arrived.
  void check_source(const Call& upload) {
    const Payload payload = graph_.data.payload_of(graph_.timing.calls.position_of(upload));
    if (payload.download == no_index || payload.is_out_of_reach) return;
    const QueueId queue = graph_.timing.calls.all()[payload.download].queue;
    if (exposed_queues_.contains(queue) && queue_of(queue).arrived_until <= payload.download)
      hazards_.raise(Hazard::feeds_upload);
  }

  void add_accesses(const Call& call, const Command& command, Fate fate) {
    const std::span<const Access> accesses = recording_.accesses_of(command);
    for (const QueueId id : exposed_queues_) {
      if (id != call.queue || !is_in_order(id)) check_against(id, command, accesses);
    }
    Pending& queue = queue_of(call.queue);
    const bool has_own_source =
        command.kind == CommandKind::write && (is_device_copy(fate) || fate == Fate::unblocked);
    for (const Access& access : accesses) {
      if (access.side != Access::Side::host || !has_own_source) queue.used.add(access);
    }
    if (!accesses.empty()) queue.last = command.id;
    queue.latest_call = graph_.timing.calls.position_of(call);
    queue.process = recording_.process_of(call);
  }

  void check_against(QueueId id, const Command& command, std::span<const Access> accesses) {
    const Pending& other = queue_of(id);
    const auto follows_it = [&](const Dependency& one) {
      const Command* awaited = graph_.timing.calls.command(one.awaited);
      return awaited != nullptr && awaited->queue == id && awaited->id >= other.last_exposed;
    };
    if (is_in_order(id) && std::ranges::any_of(graph_.order.events_of(command.id), follows_it)) return;
    for (const Access& earlier : other.exposed.all()) {
      if (std::ranges::any_of(accesses, [&](const Access& one) { return one.conflicts_with(earlier); }))
        hazards_.raise(other.loss == Loss::incidental ? Hazard::lost_wait : Hazard::other_queue);
    }
  }

  /// With no `command`, the whole queue has ended.
  void arrive(QueueId id, std::optional<CommandId> command) {
    Pending& queue = queue_of(id);
    if (command && !is_in_order(id)) return;
    if (!command || *command >= queue.last) {
      queue.used.clear();
      queue.arrived_until = queue.latest_call + 1;
    }
    if (command && *command < queue.last_exposed) return;
    queue.exposed.clear();
    exposed_queues_.erase(id);
  }

  void lose_wait(QueueId id, Loss loss) {
    expose(id, loss);
    for (const QueueId feeder : queue_of(id).feeders) expose(feeder, loss);
    has_lost_a_wait_ = true;
  }

  void expose(QueueId id, Loss loss) {
    Pending& queue = queue_of(id);
    queue.loss = exposed_queues_.insert(id).second ? loss : std::max(queue.loss, loss);
    queue.last_exposed = queue.last;
    for (const Access& access : queue.used.all()) {
      if (access.side != Access::Side::host) queue.exposed.add(access);
      if (!access.is_hosts()) continue;
      const bool is_source = access.side == Access::Side::host && !access.writes();
      if (loss == Loss::put_off && access.side == Access::Side::host) {
        if (!is_source) hazards_.raise(Hazard::host_looks);
      } else {
        // What was uploaded before a loop is seldom touched in it.
        const bool is_doubtful = loss == Loss::incidental || (is_source && !has_lost_a_wait_);
        hazards_.raise(is_doubtful ? Hazard::lost_wait : Hazard::host_memory);
      }
    }
    queue.used.forget(Access::Side::host);
  }

  const Recording& recording_;
  const Graph& graph_;
  Hazards& hazards_;
  std::vector<Pending> queues_;
  std::set<QueueId> exposed_queues_;
  std::vector<CommandId> awaited_;
  bool has_lost_a_wait_ = false;
};

}  // namespace cltare::safety
