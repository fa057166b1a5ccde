// The handler may run on a small stack, and only makes system calls.
#include "core/layer/crash_note.h"

#include <poll.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "core/layer/collector.h"
#include "core/layer/hook.h"
#include "core/layer/mapped_files.h"
#include "core/model/text.h"

namespace cltare::layer {
namespace {

/// 0 where it is not known.
std::uintptr_t instruction_of([[maybe_unused]] const ucontext_t& context) {
#ifdef __x86_64__
  return context.uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
  return context.uc_mcontext.pc;
#else
  return 0;
#endif
}

/// The last part of the path that is mapped at `address`. Empty for memory without a file, and "?" for none.
std::string_view file_at(std::uintptr_t address) {
  static std::array<char, longest_mapping> room;
  return base_name(path_mapped_at(address, room).value_or("?"));
}

void write_note(int signal, siginfo_t* info, void* context) {
  const bool lacked_memory = errno == ENOMEM;
  const bool is_fault = info != nullptr && info->si_code > 0;
  static std::atomic<bool> is_noted = false;
  if (is_noted.exchange(true)) {
    ::poll(nullptr, 0, 500);  // A kernel crashes on all cores at once, and the first thread needs a moment.
  } else {
    pool::CrashNote& note = control().crash;
    note.time = host_time();
    note.process = process_number();
    const Journal* journal = Journal::if_any();
    note.slot = journal != nullptr ? journal->slot_number() : 0;
    note.layer_work = journal != nullptr ? journal->slot().layer_work.load() : LayerWork::none;
    if (is_watcher_thread()) note.layer_work = LayerWork::commands;
    note.was_sent = info != nullptr && !is_fault && info->si_pid != getpid() ? 1 : 0;
    note.lacked_memory = lacked_memory ? 1 : 0;
    note.module = {};
    file_at(context != nullptr ? instruction_of(*static_cast<ucontext_t*>(context)) : 0)
        .copy(note.module.data(), note.module.size() - 1);
    note.signal = signal;
  }
}

void on_fatal_signal(int signal, siginfo_t* info, void* context) {
  write_note(signal, info, context);
  // It arrives when this returns, so a core file has the crash's own stack.
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

struct sigaction drivers_abort_action{};

void on_abort(int signal, siginfo_t* info, void* context) {
  if (info != nullptr && info->si_pid == getpid()) write_note(signal, info, context);
  if ((drivers_abort_action.sa_flags & SA_SIGINFO) != 0) {
    drivers_abort_action.sa_sigaction(signal, info, context);
  } else {
    drivers_abort_action.sa_handler(signal);
  }
}

/// LLVM takes over these signals when a driver starts it. It hands a fault back, but not an abort. So the
/// layer goes in front of a handler that was installed during the call.
template <auto Slot>
void stay_ahead_of_driver() {
  static const auto traced = layered.*Slot;
  if (traced == nullptr) return;
  layered.*Slot = [](auto... arguments) {
    struct sigaction action{};
    sigaction(SIGABRT, nullptr, &action);
    const bool was_own = action.sa_sigaction == on_fatal_signal;
    const auto result = traced(arguments...);
    if (!was_own || sigaction(SIGABRT, nullptr, &action) != 0 || action.sa_handler == SIG_DFL ||
        action.sa_handler == SIG_IGN || action.sa_sigaction == on_fatal_signal ||
        action.sa_sigaction == on_abort)
      return result;
    drivers_abort_action = action;
    action.sa_sigaction = on_abort;
    action.sa_flags |= SA_SIGINFO;
    sigaction(SIGABRT, &action, nullptr);
    return result;
  };
}

}  // namespace

void note_crashes() {
  stay_ahead_of_driver<&cl_icd_dispatch::clGetDeviceIDs>();
  stay_ahead_of_driver<&cl_icd_dispatch::clCreateContext>();
  stay_ahead_of_driver<&cl_icd_dispatch::clCreateContextFromType>();
  stay_ahead_of_driver<&cl_icd_dispatch::clBuildProgram>();
  struct sigaction action{};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
    struct sigaction earlier{};
    if (sigaction(signal, nullptr, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
      sigaction(signal, &action, nullptr);
  }
}

}  // namespace cltare::layer
