// How to get from a function's frame to its caller's, in a copy of a thread's stack.
//
// libdw reads the rule for an instruction from the tables that compilers write for exceptions. That takes
// microseconds, so the caller keeps each rule, and applying one then takes a few loads. Only the registers
// that compilers use to find a frame are followed.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

struct Dwarf_Frame_s;

namespace cltare {

/// One that is not known is 0.
struct Registers {
  std::uint64_t instruction = 0;
  std::uint64_t stack_pointer = 0;
  std::uint64_t frame_pointer = 0;
  std::uint64_t link = 0;  ///< On Arm, where a call leaves its return address.
};

struct StackCopy {
  Registers registers;
  std::vector<std::uint64_t> words;  ///< From the stack pointer up.

  /// 0 outside the copy.
  [[nodiscard]] std::uint64_t word_at(std::uint64_t address) const {
    const std::uint64_t index = (address - registers.stack_pointer) / sizeof address;
    return index < words.size() ? words[index] : 0;
  }
};

class CallerRule {
 public:
  /// For code without tables, such as generated code: it follows the frame pointer.
  CallerRule();
  /// `code` is what comes before the instruction.
  CallerRule(Dwarf_Frame_s* frame, std::string_view code);

  /// Its instruction lies within the call. None where the stack ends, or can't be followed.
  [[nodiscard]] std::optional<Registers> caller_of(Registers callee, const StackCopy& stack) const;

 private:
  struct Operation {
    std::uint8_t code = 0;
    std::uint64_t first = 0;
    std::uint64_t second = 0;
  };
  /// In DWARF's operations. It gives a value, and not the place of one.
  using Expression = std::vector<Operation>;

  static Expression expression_for(Dwarf_Frame_s* frame, int number);
  /// How far the frame pointer lies above the stack pointer, going by an x86-64 function's prologue.
  static std::optional<std::uint64_t> frame_size_of(Dwarf_Frame_s* frame, std::string_view code);
  /// `cfa` is DWARF's canonical frame address, which is the caller's stack pointer.
  static std::uint64_t evaluate(const Expression& expression, const Registers& registers, std::uint64_t cfa,
                                const StackCopy& stack);

  Expression stack_pointer_;
  Expression frame_pointer_;
  Expression return_address_;
  std::optional<std::uint64_t> frame_size_;
  bool is_signal_frame_ = false;
};

}  // namespace cltare
