// What the system tells of a traced program's threads.
#pragma once

#include <memory>
#include <variant>

#include "core/model/records.h"
#include "core/model/text.h"
#include "core/symbols/caller_rule.h"

namespace cltare {

/// Of a thread's stack. Callers beyond it stay unknown.
constexpr std::uint32_t copied_stack_bytes = 16 << 10;

/// A timer that is due before the system's own is set anew at each switch, which in a virtual machine slows a
/// loop of launches and waits by a quarter. So while switches are frequent, the period is this many times as
/// long.
constexpr std::uint32_t slow_pace = 8;

/// By the system's ids.
struct SystemThread {
  std::uint32_t process = 0;
  std::uint32_t thread = 0;

  auto operator<=>(const SystemThread&) const = default;
};

struct PythonCode {
  std::string function;
  std::string file;
  std::int32_t first_line = 0;
  std::string line_table;
};

struct PythonLine {
  std::shared_ptr<const PythonCode> code;
  std::uint32_t line = 0;
};

struct Backtrace {
  StackCopy native;
  std::vector<PythonLine> python;  ///< Innermost first.
  Nanos python_time = 0;  ///< When those were read, which is a moment later. 0 if there is no Python.
};

namespace host_event {

/// The thread has run for a period. Where only some ticks are kept, one stands for `periods`, and the others
/// have none and no trace.
struct Tick {
  Backtrace trace;
  bool is_in_system = false;
  std::uint32_t periods = 1;
};
/// One of its page faults. It tells where time in the system goes, to those who may not sample that.
struct Fault {
  Backtrace trace;
};
/// What a blocked thread waits for, and where. It is read from outside, since such a thread has no ticks.
struct Blocked {
  Backtrace trace;
  Sample::State state = Sample::State::blocked;
  Nanos time = 0;  ///< At which it was in that wait, if it has a stack.
};
/// It has got a core, or lost it.
struct Switch {
  Sample::State state = Sample::State::running;
};
/// Executable memory has been mapped.
struct Mapping {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t position = 0;  ///< In the file.
  std::string path;            ///< Empty for generated code.
  std::string build_id;

  [[nodiscard]] std::string_view file_name() const { return base_name(path); }
};
/// A thread or a process has been started.
struct Fork {
  SystemThread parent;
};
/// From now on, all threads' periods are that many times the usual one.
struct Pace {
  std::uint32_t factor = 1;
};
struct Exec {};
struct Exit {};

}  // namespace host_event

struct HostEvent {
  Nanos time = 0;
  SystemThread of;
  std::variant<host_event::Switch, host_event::Tick, host_event::Fault, host_event::Blocked,
               host_event::Mapping, host_event::Fork, host_event::Pace, host_event::Exec, host_event::Exit>
      what;
};

}  // namespace cltare
