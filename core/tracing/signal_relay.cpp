#include "core/tracing/signal_relay.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

namespace cltare {
namespace {

constexpr std::array own_faults{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};
constexpr std::array stopping{SIGINT, SIGTERM, SIGQUIT, SIGHUP, SIGTSTP};

std::atomic<pid_t> relay_target = 0;
std::atomic<GroupWitness*> group_witness = nullptr;
std::array<std::atomic<bool>, NSIG> is_held{};
std::array<std::atomic<bool>, NSIG> was_passed_on{};
std::atomic<bool> was_asked_to_stop = false;
std::array<struct sigaction, NSIG> earlier_actions{};

/// What the terminal sends has reached the program already, but for a hang-up sent to a session's leader. An
/// alarm was set before cltare began, and so was meant for the program.
bool is_for_program(int signal, const siginfo_t& info) {
  if (info.si_code > 0) return signal == SIGALRM || (signal == SIGHUP && getsid(0) == getpid());
  return info.si_pid != getpid() && (relay_target == 0 || info.si_pid != relay_target);
}

/// Many programs save their work at a first signal, and give up at a second.
bool has_reached_program(int signal) {
  GroupWitness* witness = group_witness;
  return witness != nullptr && witness->take(signal) && relay_target != 0 &&
         getpgid(relay_target) == getpgrp();
}

void act_as_without_relay(int signal) {
  struct sigaction relaying{};
  sigaction(signal, &earlier_actions[signal], &relaying);
  raise(signal);
  sigset_t only{};
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  sigaction(signal, &relaying, nullptr);
}

void send_held(int signal) {
  const pid_t program = relay_target;
  if (program != 0 && is_held[signal].exchange(false)) kill(program, signal);
}

void relay(int signal, siginfo_t* info, void* /*context*/) {
  const int interrupted_errno = errno;
  const bool is_passed_on = is_for_program(signal, *info);
  const bool is_under_nohup = signal == SIGHUP && earlier_actions[signal].sa_handler == SIG_IGN;
  if (signal != SIGTSTP && !is_under_nohup && std::ranges::count(stopping, signal) > 0)
    was_asked_to_stop = true;
  if (is_passed_on) was_passed_on[signal] = true;
  if (!has_reached_program(signal) && is_passed_on) {
    if (const pid_t program = relay_target; program == 0) {
      is_held[signal] = true;
      send_held(signal);
    } else if (info->si_code == SI_QUEUE) {
      sigqueue(program, signal, info->si_value);
    } else {
      kill(program, signal);
    }
  }
  // The shell takes the job as stopped only once cltare has stopped too.
  if (signal == SIGTSTP || (!is_passed_on && std::ranges::count(own_faults, signal) > 0))
    act_as_without_relay(signal);
  errno = interrupted_errno;
}

void install_relay(bool takes_ignored) {
  struct sigaction action{};
  action.sa_sigaction = relay;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigfillset(&action.sa_mask);
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction earlier{};
    if (!is_relayed(signal) || sigaction(signal, nullptr, &earlier) != 0) continue;
    if (earlier.sa_handler != (takes_ignored ? SIG_IGN : SIG_DFL)) continue;
    earlier_actions[signal] = earlier;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

/// A child inherits "ignored" but no handler. So ignored signals are taken only once the program has started.
SignalRelay::SignalRelay(GroupWitness& witness) {
  group_witness = &witness;
  // An earlier relay has left most signals caught.
  for (int signal = 1; signal < NSIG; ++signal) {
    if (earlier_actions[signal].sa_handler == SIG_IGN) sigaction(signal, &earlier_actions[signal], nullptr);
  }
  install_relay(false);
}

void SignalRelay::aim_at(pid_t program) {
  relay_target = program;
  install_relay(true);
  for (int signal = 1; signal < NSIG; ++signal) send_held(signal);
}

/// The others stay caught, since whoever sends them doesn't know that the program has ended.
SignalRelay::~SignalRelay() {
  relay_target = 0;
  group_witness = nullptr;
  for (const int signal : stopping) sigaction(signal, &earlier_actions[signal], nullptr);
}

bool SignalRelay::has_seen_stop() {
  return was_asked_to_stop;
}

bool SignalRelay::has_passed_on(int signal) {
  return was_passed_on.at(signal);
}

}  // namespace cltare
