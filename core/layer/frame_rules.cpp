#include "core/layer/frame_rules.h"

#include <dwarf.h>

namespace cltare::layer {
namespace {

// DWARF's numbers for them. On other processors no rule is known, so a stack has no frames.
#ifdef __aarch64__
constexpr std::int64_t stack_register = 31;
constexpr std::int64_t frame_register = 29;
#elif defined(__x86_64__)
constexpr std::int64_t stack_register = 7;
constexpr std::int64_t frame_register = 6;
#else
constexpr std::int64_t stack_register = -1;
constexpr std::int64_t frame_register = -1;
#endif

FrameBase base_of(std::int64_t number) {
  if (number == stack_register) return FrameBase::stack_pointer;
  return number == frame_register ? FrameBase::frame_pointer : FrameBase::unknown;
}

}  // namespace

template <class Number>
Number FrameRuleReader::take() {
  const std::optional<Number> number = has_failed_ ? std::nullopt : memory_.read<Number>(position_);
  position_ += sizeof(Number);
  has_failed_ = !number;
  return number.value_or(0);
}

std::int64_t FrameRuleReader::take_leb128(bool is_signed) {
  std::uint64_t number = 0;
  for (int shift = 0; shift < 57;) {
    const auto byte = take<std::uint8_t>();
    number |= std::uint64_t{byte & 0x7FU} << shift;
    shift += 7;
    if (byte < 0x80)
      return static_cast<std::int32_t>(number | (is_signed && byte >= 0x40 ? ~0ULL << shift : 0));
  }
  has_failed_ = true;
  return 0;
}

std::uintptr_t FrameRuleReader::take_pointer(std::uint8_t encoding) {
  const std::uintptr_t base = (encoding & 0x70) == DW_EH_PE_pcrel ? position_ : 0;
  switch (encoding & 0x0F) {
    case DW_EH_PE_sdata4: return base + take<std::int32_t>();
    case DW_EH_PE_udata4: return base + take<std::uint32_t>();
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8: return base + take<std::uintptr_t>();
    default: has_failed_ = true; return 0;
  }
}

/// Only a register plus an offset is known, and a load from there.
FrameRule::Value FrameRuleReader::take_expression() {
  const std::int64_t length = take_leb128();
  const std::uintptr_t end = position_ + static_cast<std::uint32_t>(length);
  FrameRule::Value value{base_of(take<std::uint8_t>() - DW_OP_breg0)};
  if (value.base != FrameBase::unknown) value.offset = static_cast<std::int32_t>(take_leb128(true));
  value.is_stored = position_ < end;
  const bool is_known = !value.is_stored || (take<std::uint8_t>() == DW_OP_deref && position_ == end);
  position_ = end;
  return is_known ? value : FrameRule::Value{};
}

/// The section lists where each function begins, in order, and where its frame description entry (FDE) is.
std::uintptr_t FrameRuleReader::find_fde(std::uintptr_t address, std::uintptr_t eh_frame_hdr) {
  position_ = eh_frame_hdr;
  const auto header = take<std::uint32_t>();
  take_pointer(header >> 8 & 0xFF);
  std::uintptr_t count = take_pointer(header >> 16 & 0xFF);
  if ((header & 0xFF) != 1 || header >> 24 != (DW_EH_PE_datarel | DW_EH_PE_sdata4)) has_failed_ = true;
  constexpr std::uintptr_t row_size = 8;
  std::uintptr_t row = position_;
  for (; count > 1 && !has_failed_; count -= count / 2) {
    position_ = row + count / 2 * row_size;
    if (eh_frame_hdr + take<std::int32_t>() <= address) row += count / 2 * row_size;
  }
  position_ = row + 4;
  return eh_frame_hdr + take<std::int32_t>();
}

void FrameRuleReader::read_cie(std::uintptr_t address) {
  position_ = address;
  const std::uintptr_t end = address + 4 + take<std::uint32_t>();
  position_ += 4;
  const auto version = take<std::uint8_t>();
  // Its letters say what the augmentation data holds. The first is in the lowest byte.
  std::uint64_t augmentation = 0;
  for (int shift = 0; shift < 64; shift += 8) {
    const std::uint64_t letter = take<std::uint8_t>();
    if (letter == 0) break;
    augmentation |= letter << shift;
  }
  code_alignment_ = take_leb128();
  data_alignment_ = take_leb128(true);
  return_register_ = version == 1 ? take<std::uint8_t>() : take_leb128();
  has_augmentation_data_ = (augmentation & 0xFF) == 'z';
  pointer_encoding_ = DW_EH_PE_absptr;
  const std::int64_t augmentation_bytes = has_augmentation_data_ ? take_leb128() : 0;
  const std::uintptr_t instructions = position_ + augmentation_bytes;
  for (; augmentation != 0; augmentation >>= 8) {
    switch (augmentation & 0xFF) {
      case 'R': pointer_encoding_ = take<std::uint8_t>(); break;
      case 'P': take_pointer(take<std::uint8_t>()); break;
      case 'L': ++position_; break;
      case 'S': rule_.is_signal_frame = true; break;
      default: break;
    }
  }
  position_ = instructions;
  run_instructions(end, UINTPTR_MAX);
  initial_ = rule_;
}

void FrameRuleReader::set(std::int64_t number, FrameRule::Value value) {
  if (number == frame_register) rule_.frame_pointer = value;
  if (number == return_register_) rule_.return_address = value;
}

void FrameRuleReader::set_saved(std::int64_t number, bool is_signed) {
  set(number, {FrameBase::cfa, true, static_cast<std::int32_t>(take_leb128(is_signed) * data_alignment_)});
}

void FrameRuleReader::restore(std::int64_t number) {
  set(number, number == frame_register ? initial_.frame_pointer : initial_.return_address);
}

void FrameRuleReader::run_instructions(std::uintptr_t end, std::uintptr_t address) {
  constexpr std::uintptr_t most_bytes = 1 << 20;
  if (end - position_ > most_bytes) has_failed_ = true;
  while (position_ < end && location_ <= address && !has_failed_) {
    const auto code = take<std::uint8_t>();
    const std::int64_t operand = code & 0x3F;
    switch (code & 0xC0) {
      case DW_CFA_advance_loc: location_ += operand * code_alignment_; break;
      case DW_CFA_offset: set_saved(operand, false); break;
      case DW_CFA_restore: restore(operand); break;
      default: run_extended(code);
    }
  }
}

void FrameRuleReader::run_extended(std::uint8_t code) {
  constexpr std::uint8_t sign_return_address = 0x2D;  // On Arm. The walk strips the signature.
  FrameRule::Value& stack = rule_.stack_pointer;
  switch (code) {
    case DW_CFA_nop:
    case sign_return_address: break;
    case DW_CFA_advance_loc1: location_ += take<std::uint8_t>() * code_alignment_; break;
    case DW_CFA_advance_loc2: location_ += take<std::uint16_t>() * code_alignment_; break;
    case DW_CFA_advance_loc4: location_ += take<std::uint32_t>() * code_alignment_; break;
    case DW_CFA_GNU_args_size: take_leb128(); break;
    case DW_CFA_def_cfa:
      stack = {base_of(take_leb128()), false, static_cast<std::int32_t>(take_leb128())};
      break;
    case DW_CFA_def_cfa_register: stack = {base_of(take_leb128()), false, stack.offset}; break;
    case DW_CFA_def_cfa_offset: stack.offset = static_cast<std::int32_t>(take_leb128()); break;
    case DW_CFA_def_cfa_expression: stack = take_expression(); break;
    case DW_CFA_offset_extended: set_saved(take_leb128(), false); break;
    case DW_CFA_offset_extended_sf: set_saved(take_leb128(), true); break;
    case DW_CFA_restore_extended:
    case DW_CFA_same_value: restore(take_leb128()); break;
    case DW_CFA_undefined: set(take_leb128(), {FrameBase::undefined}); break;
    case DW_CFA_register:
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
      set(take_leb128(), {});
      take_leb128();
      break;
    case DW_CFA_expression:
    case DW_CFA_val_expression: {
      const std::int64_t number = take_leb128();
      const FrameRule::Value place = take_expression();
      const bool is_known = code == DW_CFA_expression && !place.is_stored;
      set(number, {is_known ? place.base : FrameBase::unknown, true, place.offset});
      break;
    }
    case DW_CFA_remember_state: remembered_.push_back(rule_); break;
    case DW_CFA_restore_state:
      has_failed_ = remembered_.empty();
      if (has_failed_) break;
      rule_ = remembered_.back();
      remembered_.pop_back();
      break;
    default: has_failed_ = true;
  }
}

const FrameRule& FrameRuleReader::rule_at(std::uintptr_t address, std::uintptr_t eh_frame_hdr) {
  rule_ = {};
  remembered_.clear();
  has_failed_ = eh_frame_hdr == 0;
  const std::uintptr_t fde = position_ = find_fde(address, eh_frame_hdr);
  const std::uintptr_t end = fde + 4 + take<std::uint32_t>();
  read_cie(fde + 4 - take<std::uint32_t>());
  position_ = fde + 8;
  location_ = rule_.function = take_pointer(pointer_encoding_);
  if (address - rule_.function >= take_pointer(pointer_encoding_ & 0x0F)) has_failed_ = true;
  if (has_augmentation_data_) position_ += take_leb128();
  run_instructions(end, address);
  if (has_failed_) rule_ = {.function = address};
  return rule_;
}

}  // namespace cltare::layer
