// Finds how to get from a function's frame to its caller's, in the tables that compilers write for exceptions
// (.eh_frame, in DWARF's call frame format).
//
// Every unwinding library reads memory directly and needs several kilobytes of stack, so none can serve here.
// This reads through ForeignMemory, and follows only the three registers that a walk needs. It knows the
// rules that compilers give at a call, for realigned stacks and signal handlers too.
#pragma once

#include <vector>

#include "core/layer/foreign_memory.h"

namespace cltare::layer {

/// `cfa` is DWARF's canonical frame address, which is the caller's stack pointer.
enum class FrameBase : std::uint8_t { unknown, undefined, stack_pointer, frame_pointer, cfa };

struct FrameRule {
  /// A register's value in the caller is a base plus an offset, or else what is stored at that sum.
  struct Value {
    FrameBase base = FrameBase::unknown;
    bool is_stored = false;
    std::int32_t offset = 0;
  };

  Value stack_pointer;
  Value frame_pointer{FrameBase::frame_pointer};
  Value return_address;  ///< Undefined in a thread's outermost frame.
  bool is_signal_frame = false;
  std::uintptr_t function = 0;  ///< Where it begins.
};

/// It holds all that a search needs, so that little lies on the program's stack.
class FrameRuleReader {
 public:
  /// Borrows `memory`.
  explicit FrameRuleReader(ForeignMemory& memory) : memory_(memory) {}

  /// `eh_frame_hdr` is the address of that section in the module. What the tables don't tell stays unknown.
  const FrameRule& rule_at(std::uintptr_t address, std::uintptr_t eh_frame_hdr);

 private:
  template <class Number>
  Number take();
  std::int64_t take_leb128(bool is_signed = false);
  std::uintptr_t take_pointer(std::uint8_t encoding);
  FrameRule::Value take_expression();

  std::uintptr_t find_fde(std::uintptr_t address, std::uintptr_t eh_frame_hdr);
  void read_cie(std::uintptr_t address);
  void run_instructions(std::uintptr_t end, std::uintptr_t address);
  void run_extended(std::uint8_t code);
  void set(std::int64_t number, FrameRule::Value value);
  void set_saved(std::int64_t number, bool is_signed);
  void restore(std::int64_t number);

  ForeignMemory& memory_;
  std::uintptr_t position_ = 0;
  bool has_failed_ = false;
  // These come from the common information entry (CIE), which many functions share.
  std::int64_t code_alignment_ = 1;
  std::int64_t data_alignment_ = 1;
  std::int64_t return_register_ = 0;
  std::uint8_t pointer_encoding_ = 0;
  bool has_augmentation_data_ = false;
  FrameRule initial_;

  std::uintptr_t location_ = 0;  ///< From which `rule_` holds.
  FrameRule rule_;
  std::vector<FrameRule> remembered_;
};

}  // namespace cltare::layer
