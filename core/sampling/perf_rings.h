// Perf events for the next program that this thread starts, and for all its threads and children.
//
// They are opened on the thread itself, switched off. A child inherits them, and the system switches them on
// when that begins its own program, so nothing is missed and nothing has to be stopped. Inherited events can
// have a ring only for each core.
#pragma once

#include <functional>

#include "core/io/descriptor.h"
#include "core/model/subject.h"
#include "core/sampling/host_events.h"

namespace cltare {

class PerfRings {
 public:
  PerfRings();

  /// Unless it is `on`, there are no events.
  [[nodiscard]] Program::Sampling state() const { return state_; }
  /// Whether time in the system has ticks too, which needs more rights.
  [[nodiscard]] bool sees_system() const { return sees_system_; }
  /// Events for which a ring had no room.
  [[nodiscard]] std::uint64_t lost() const { return lost_; }

  /// Chooses between the usual period and the slow pace. A process that begins a new program needs that
  /// again.
  void set_slow(bool is_slow);
  [[nodiscard]] bool is_slow() const { return is_slow_; }

  /// Until there is a tick.
  void wait(Nanos patience) const;

  /// Gives the count of periods that a thread's tick stands for, or 1 for a fault. With 0 its stack is not
  /// copied, and with none it is dropped.
  using TickFilter = std::function<std::optional<std::uint32_t>(SystemThread, bool is_fault)>;
  /// Gives what is new, in the order of time.
  std::vector<HostEvent> read(const TickFilter& periods_of);

 private:
  /// A period can't be changed in a child, so there are two timers, of which one runs.
  struct Ring {
    Descriptor owner;                  ///< It brings all but the ticks.
    std::array<Descriptor, 2> timers;  ///< The usual one, and the slow one.
    std::shared_ptr<void> memory;
    std::uint64_t id_of_owner = 0;
    std::array<std::uint64_t, 2> ids_of_timers{};
  };

  /// Each gives 0 or an errno value.
  int open_events(bool has_build_ids);
  int map_rings(std::size_t bytes);
  int join_timers();

  std::vector<Ring> rings_;
  Program::Sampling state_ = Program::Sampling::refused;
  bool sees_system_ = true;
  bool is_slow_ = false;
  std::uint64_t lost_ = 0;
};

}  // namespace cltare
