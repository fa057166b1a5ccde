#pragma once

#include <sys/types.h>

#include "core/tracing/group_witness.h"

namespace cltare {

/// Passes each signal that is sent to cltare on to the program, as if that stood in cltare's place. cltare
/// itself lives on, to finish its file. There is one at a time.
class SignalRelay {
 public:
  /// Signals are held from now until `aim_at`. It borrows the witness.
  explicit SignalRelay(GroupWitness& witness);
  /// From then on, Ctrl-C and its like end cltare.
  ~SignalRelay();
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;

  /// The process must stay unreaped while this lives, so that its id is no other's.
  static void aim_at(pid_t program);
  [[nodiscard]] static bool has_passed_on(int signal);
  /// Whether Ctrl-C or its like has come, also from the terminal.
  [[nodiscard]] static bool has_seen_stop();
};

}  // namespace cltare
