#include "core/layer/spare_stack.h"

namespace cltare::layer {
namespace {

using SpareWork = void (*)(const void*);

bool try_work(SpareWork work, const void* data) noexcept try {
  work(data);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

}  // namespace

/// Calls `attempt` with the first two arguments, and with the stack pointer at `top`.
extern "C" bool cltare_call_on_stack(SpareWork work, const void* data, decltype(&try_work) attempt,
                                     char* top);

#ifdef __x86_64__
asm(R"(
  .pushsection .text
  .globl cltare_call_on_stack
  .hidden cltare_call_on_stack
  .type cltare_call_on_stack, @function
cltare_call_on_stack:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rcx, %rsp
  call *%rdx
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .popsection
)");
#else
// Other processors stay on the thread's own stack.
bool cltare_call_on_stack(SpareWork work, const void* data, decltype(&try_work) attempt, char* /*top*/) {
  return attempt(work, data);
}
#endif

bool SpareStack::call(SpareWork work, const void* data) {
  if (is_in_use_) return try_work(work, data);
  sigfillset(&blocked_);
  // A fault must still reach the handler that tells where it struck.
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigdelset(&blocked_, fault);
  pthread_sigmask(SIG_BLOCK, &blocked_, &programs_);
  const Uncancellable scope;
  is_in_use_ = true;
  const bool is_done = cltare_call_on_stack(work, data, try_work, room_.data() + room_.size());
  is_in_use_ = false;
  pthread_sigmask(SIG_SETMASK, &programs_, nullptr);
  return is_done;
}

}  // namespace cltare::layer
