#include "core/layer/native_stacks.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

namespace cltare::layer {
namespace {

constexpr std::uintptr_t page_mask = 4095;

/// The caller's stack pointer is a register plus an offset, and what was saved lies next to that.
bool is_usual(const FrameRule& rule) {
  const auto is_saved = [](FrameRule::Value value) {
    return value.base == FrameBase::cfa && value.is_stored;
  };
  const FrameRule::Value& stack = rule.stack_pointer;
  const FrameRule::Value& frame = rule.frame_pointer;
  return (stack.base == FrameBase::stack_pointer || stack.base == FrameBase::frame_pointer) &&
         !stack.is_stored && is_saved(rule.return_address) && !rule.is_signal_frame &&
         (is_saved(frame) || (frame.base == FrameBase::frame_pointer && !frame.is_stored));
}

}  // namespace

void NativeStacks::find_own_stack() {
  memory_.forget_readable();
  own_size_ = 0;
  own_page_ = UINTPTR_MAX;
  // For the first thread, the C library would parse the process's maps, which takes much of the stack.
  if (gettid() == getpid()) {
    constexpr rlim_t least_gap_to_mappings = 128 << 20;
    rlimit limit{};
    getrlimit(RLIMIT_STACK, &limit);
    own_size_ = std::min(limit.rlim_cur, least_gap_to_mappings);
    own_begin_ = getauxval(AT_RANDOM) - own_size_;
  } else if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* begin = nullptr;
    pthread_attr_getstack(&attributes, &begin, &own_size_);
    pthread_attr_destroy(&attributes);
    own_begin_ = reinterpret_cast<std::uintptr_t>(begin);
  }
}

NativeStacks::CallSite& NativeStacks::site_at(std::uintptr_t address, Nanos now) {
  const auto known = sites_.find(address);
  CallSite* site = known != sites_.end() ? &known->second : nullptr;
  if (site == nullptr || site->address != address || !modules_.is_at(site->module, address, now))
    spare_.run([&] { learn(*(site = &sites_[address]), address, now); });
  return *site;
}

[[gnu::always_inline]] inline NativeStacks::CallSite& NativeStacks::caller_of(CallSite& callee,
                                                                              std::uintptr_t address,
                                                                              Nanos now) {
  // The callee's module has just been checked.
  const auto is_it = [&](const CallSite* known) {
    return known != nullptr && known->address == address &&
           ((known->module == callee.module && callee.module != nullptr) ||
            modules_.is_at(known->module, address, now));
  };
  if (is_it(callee.latest_caller)) [[likely]]
    return *callee.latest_caller;
  if (is_it(callee.earlier_caller)) return *callee.earlier_caller;
  CallSite& found = site_at(address, now);
  callee.earlier_caller = std::exchange(callee.latest_caller, &found);
  return found;
}

void NativeStacks::learn(CallSite& site, std::uintptr_t address, Nanos now) {
  site = {};
  Module* module = site.module = modules_.at(address, now);
  site.rule = rules_.rule_at(address, module != nullptr ? module->eh_frame_hdr : 0);
  site.has_usual_rule = is_usual(site.rule);
  site.needs_frame_pointer = !site.has_usual_rule || site.rule.stack_pointer.base == FrameBase::frame_pointer;
  site.is_python = module != nullptr && module->is_python;
  // A coroutine's stack can end in any number.
  if (module != nullptr ? !module->passes_calls_on : memory_.read<char>(address).has_value()) {
    site.frame.function = site.rule.function;
    site.frame.key = std::bit_cast<std::uint64_t>(
        pool::NativeFrame{module != nullptr ? module->number & 0xFFFFU : 0,
                          (address - (module != nullptr ? module->bias : 0)) & 0xFFFF'FFFF'FFFFU});
  }
  site.address = address;
}

std::uintptr_t NativeStacks::load_checked(std::uintptr_t address) {
  if (address - own_begin_ >= own_size_) return memory_.read<std::uintptr_t>(address).value_or(0);
  if (address % sizeof address != 0 || !memory_.is_readable(address, sizeof address)) return 0;
  own_page_ = address & ~page_mask;
  return *pointer_to<std::uintptr_t>(address);
}

[[gnu::always_inline]] inline std::uintptr_t NativeStacks::load(std::uintptr_t address) {
  // This also holds only for an aligned word, which can't reach into the next page.
  const bool is_on_own_page = (address & ~(page_mask + 1 - sizeof address)) == own_page_;
  return is_on_own_page ? *pointer_to<std::uintptr_t>(address) : load_checked(address);
}

std::uintptr_t NativeStacks::step_by_any_rule(const FrameRule& rule, Registers& registers) {
  std::uintptr_t cfa = 0;
  const auto value_of = [&](FrameRule::Value value) -> std::uintptr_t {
    std::uintptr_t base = value.base == FrameBase::cfa ? cfa : 0;
    if (value.base == FrameBase::stack_pointer) base = registers.stack_pointer;
    if (value.base == FrameBase::frame_pointer) base = registers.frame_pointer;
    if (base == 0) return 0;
    return value.is_stored ? load_checked(base + value.offset) : base + value.offset;
  };
  cfa = value_of(rule.stack_pointer);
  const std::uintptr_t next = value_of(rule.return_address);
  registers = {cfa, value_of(rule.frame_pointer)};
  // An interrupted instruction is no call, and its own address is the one to look up.
  return rule.is_signal_frame && next != 0 ? next + 1 : next;
}

StackFrames<NativeFrame>& NativeStacks::walk(Nanos now, bool ends_at_python) {
  constexpr std::size_t most_sites = 65'536;
  if (sites_.size() > most_sites) {
    sites_.clear();
    innermost_ = {};
  }
  memory_.drop_copy();
  NativeFrame* const first = stack_.room();
  NativeFrame* frame = first;
  bool is_cut = true;
  auto stack_pointer = reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa());
  // Asking for its address gives this function a frame pointer, at which its caller's is saved.
  std::uintptr_t frame_pointer = *static_cast<std::uintptr_t*>(__builtin_frame_address(0));
  auto next = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
  CallSite* site = &innermost_;
  std::uintptr_t saved_frame_pointer = 0;  // Where it is, since few frames need it.
  for (std::size_t count = 0; next != 0 && count < StackFrames<NativeFrame>::most_walked; ++count) {
    // The instruction after a call can belong to another line. Arm keeps a signature in the top bits.
    const std::uintptr_t address = (next & 0xFFFF'FFFF'FFFFU) - 1;
    site = &caller_of(*site, address, now);
    const FrameRule& rule = site->rule;
    if (ends_at_python && site->is_python) {
      is_cut = false;
      break;
    }
    *frame = site->frame;
    frame += site->frame.key != 0 ? 1 : 0;
    if (saved_frame_pointer != 0 && site->needs_frame_pointer)
      frame_pointer = load(std::exchange(saved_frame_pointer, 0));
    if (site->has_usual_rule) [[likely]] {
      stack_pointer = (rule.stack_pointer.base == FrameBase::stack_pointer ? stack_pointer : frame_pointer) +
                      rule.stack_pointer.offset;
      next = load(stack_pointer + rule.return_address.offset);
      if (rule.frame_pointer.is_stored) saved_frame_pointer = stack_pointer + rule.frame_pointer.offset;
    } else {
      is_cut = rule.return_address.base != FrameBase::undefined;
      Registers registers{stack_pointer, frame_pointer};
      next = is_cut ? step_by_any_rule(rule, registers) : 0;
      stack_pointer = registers.stack_pointer;
      frame_pointer = registers.frame_pointer;
    }
  }
  stack_.frames = {first, frame};
  stack_.is_cut = is_cut;
  return stack_;
}

}  // namespace cltare::layer
