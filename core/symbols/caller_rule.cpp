#include "core/symbols/caller_rule.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

namespace cltare {
namespace {

constexpr std::uint64_t no_register = 255;
// DWARF's numbers for them.
#ifdef __aarch64__
constexpr std::uint64_t stack_register = 31;
constexpr std::uint64_t frame_register = 29;
constexpr std::uint64_t link_register = 30;
constexpr std::uint64_t instruction_register = 32;
#else
constexpr std::uint64_t stack_register = 7;
constexpr std::uint64_t frame_register = 6;
constexpr std::uint64_t link_register = no_register;
constexpr std::uint64_t instruction_register = 16;
#endif

std::uint64_t register_plus(const Registers& registers, std::uint64_t number, std::uint64_t offset) {
  std::uint64_t value = 0;
  if (number == stack_register) value = registers.stack_pointer;
  if (number == frame_register) value = registers.frame_pointer;
  if (number == link_register) value = registers.link;
  if (number == instruction_register) value = registers.instruction;
  return value != 0 ? value + offset : 0;
}

/// It knows only the operators that the rules for PLT stubs use.
std::uint64_t apply_operator(std::uint8_t code, std::uint64_t a, std::uint64_t b) {
  switch (code) {
    case DW_OP_plus: return a + b;
    case DW_OP_and: return a & b;
    case DW_OP_shl: return a << (b & 63);
    case DW_OP_ge: return a >= b ? 1 : 0;
    default: return 0;
  }
}

}  // namespace

CallerRule::CallerRule()
    : stack_pointer_{{DW_OP_bregx, frame_register, 16}},
      frame_pointer_{{DW_OP_bregx, frame_register}, {DW_OP_deref}},
      return_address_{{DW_OP_bregx, frame_register, 8}, {DW_OP_deref}} {}

CallerRule::CallerRule(Dwarf_Frame* frame, std::string_view code)
    : frame_pointer_(expression_for(frame, frame_register)) {
  return_address_ = expression_for(frame, dwarf_frame_info(frame, nullptr, nullptr, &is_signal_frame_));
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_frame_cfa(frame, &operations, &count) != 0) return;
  for (const Dwarf_Op& one : std::span(operations, count))
    stack_pointer_.push_back({one.atom, one.number, one.number2});
  if (count == 1 && operations->atom == DW_OP_bregx && operations->number == frame_register)
    frame_size_ = frame_size_of(frame, code);
}

std::optional<std::uint64_t> CallerRule::frame_size_of(Dwarf_Frame* frame, std::string_view code) {
  constexpr std::size_t longest_prologue = 128;
  constexpr std::string_view sets_frame_pointer = "\x48\x89\xE5";
  constexpr std::string_view subtracts_byte = "\x48\x83\xEC";
  constexpr std::string_view subtracts_word = "\x48\x81\xEC";
  constexpr std::string_view aligns_stack = "\x48\x83\xE4";
  constexpr std::array kept_registers{3, 12, 13, 14, 15};
  const std::size_t begin = code.rfind(sets_frame_pointer);
  if (begin == std::string_view::npos || link_register != no_register) return std::nullopt;
  code = code.substr(begin, longest_prologue);
  if (code.find(aligns_stack) != std::string_view::npos) return std::nullopt;
  code.remove_prefix(std::min({code.find(subtracts_byte), code.find(subtracts_word), code.size()}));
  std::uint32_t locals = 0;
  const std::size_t width = code.starts_with(subtracts_byte) ? 1 : sizeof locals;
  if (code.size() >= subtracts_byte.size() + width) std::memcpy(&locals, &code[subtracts_byte.size()], width);
  constexpr std::uint32_t page = 4096;
  if (locals == page) return std::nullopt;  // A guard against stack clashes takes a large frame page by page.
  const auto is_pushed = [&](int number) { return expression_for(frame, number).size() > 1; };
  return locals + sizeof(std::uint64_t) * std::ranges::count_if(kept_registers, is_pushed);
}

CallerRule::Expression CallerRule::expression_for(Dwarf_Frame* frame, int number) {
  std::array<Dwarf_Op, 3> room{};
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_frame_register(frame, number, room.data(), &operations, &count) != 0) return {};
  if (operations == nullptr) return {{DW_OP_bregx, static_cast<std::uint64_t>(number)}};  // It is unchanged.
  if (count == 0) return {};
  if (operations[0].atom == DW_OP_regx) return {{DW_OP_bregx, operations[0].number}};
  Expression expression;
  for (const Dwarf_Op& one : std::span(operations, count))
    expression.push_back({one.atom, one.number, one.number2});
  if (expression.back().code == DW_OP_stack_value) {
    expression.pop_back();
  } else {
    expression.push_back({DW_OP_deref});
  }
  return expression;
}

std::uint64_t CallerRule::evaluate(const Expression& expression, const Registers& registers,
                                   std::uint64_t cfa, const StackCopy& stack) {
  std::array<std::uint64_t, 8> values{};
  std::size_t top = 0;
  for (const auto& [code, first, second] : expression) {
    if (top + 1 == values.size()) return 0;
    if (code == DW_OP_call_frame_cfa) {
      values[++top] = cfa;
    } else if (code == DW_OP_plus_uconst) {
      values[top] += first;
    } else if (code == DW_OP_deref) {
      values[top] = stack.word_at(values[top]);
    } else if (code == DW_OP_bregx) {
      values[++top] = register_plus(registers, first, second);
    } else if (code >= DW_OP_breg0 && code <= DW_OP_breg31) {
      values[++top] = register_plus(registers, code - DW_OP_breg0, first);
    } else if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
      values[++top] = code - DW_OP_lit0;
    } else if (top > 0) {
      --top;
      values[top] = apply_operator(code, values[top], values[top + 1]);
    }
  }
  return values[top];
}

std::optional<Registers> CallerRule::caller_of(Registers callee, const StackCopy& stack) const {
  // The system doesn't tell a blocked thread's frame pointer, which Ubuntu's and Fedora's C libraries need.
  if (callee.frame_pointer == 0 && frame_size_) callee.frame_pointer = callee.stack_pointer + *frame_size_;
  Registers caller{.stack_pointer = evaluate(stack_pointer_, callee, 0, stack)};
  // Arm keeps a signature in the top bits.
  caller.instruction = evaluate(return_address_, callee, caller.stack_pointer, stack) & 0xFFFF'FFFF'FFFFU;
  if (caller.instruction == 0 || caller.stack_pointer < callee.stack_pointer) return std::nullopt;
  caller.frame_pointer = evaluate(frame_pointer_, callee, caller.stack_pointer, stack);
  // After an epilogue has popped it, the rule still points below the stack.
  if (caller.frame_pointer == 0) caller.frame_pointer = callee.frame_pointer;
  // The instruction after a call can belong to another line. An interrupted instruction is no call.
  if (!is_signal_frame_) --caller.instruction;
  return caller;
}

}  // namespace cltare
