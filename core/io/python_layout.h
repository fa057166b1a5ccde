// Where CPython keeps its frames, for the layer, which reads them in place, and for the sampler, which reads
// them from outside.
//
// From 3.13 on, `_PyRuntime` begins with a list of offsets for debuggers. That list has a section for each
// structure, which opens with its size. Each version adds entries and sections, so the ones that are needed
// are found by their patterns. A wrong match leads to no code object, which each reader checks for.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cltare::python {

constexpr int absent = -1;

/// Of a 64-bit build that has the global lock. Nothing moves within a version.
struct Layout {
  int runtime_interpreter;
  int interpreter_thread;
  int thread_frame;  ///< Or, where there is a `c_frame_frame`, the C frame that points to it.
  int c_frame_frame;
  int frame_code;
  int frame_caller;
  int frame_instruction;  ///< A pointer, or without `code_instructions` an index.
  int frame_owner;        ///< Only where there are frames that stand for C code.
  int code_file;          ///< The function's name follows it.
  int code_first_line;
  int code_line_table;
  int code_instructions;
  int text_letters;       ///< Of an ASCII text.
  int text_wide_letters;  ///< Of any other.
};

constexpr int thread_next = 8;
constexpr int object_type = 8;
constexpr int object_length = 16;
constexpr int bytes_content = 32;
constexpr int text_state = 32;
constexpr char is_compact = 32;
constexpr char is_ascii = 64;
/// This owner and those after it mark a frame that stands for C code.
constexpr char first_c_owner = 3;
/// From 3.14 on, a frame keeps flags there in its pointer to its code.
constexpr std::uintptr_t tag_bits = 7;

/// The start of `_PyRuntime`.
using RuntimeStart = std::array<std::uint64_t, 160>;

/// None unless the runtime begins with offsets that can be used.
inline std::optional<Layout> published_layout(const RuntimeStart& words) {
  if (std::string_view(reinterpret_cast<const char*>(words.data()), 8) != "xdebugpy" || words[2] != 0)
    return std::nullopt;
  constexpr int last = std::tuple_size_v<RuntimeStart> - 10;
  const auto at = [&](int index) { return static_cast<int>(std::min<std::uint64_t>(words[index], 1 << 20)); };
  const auto find = [&](int from, int step, const auto& fits) {
    while (from > 0 && from < last && !fits(from)) from += step;
    return from < last ? from : 0;
  };
  // A thread begins with three pointers, and a code object has four in a row. A frame ends with one.
  const int thread = find(10, 1, [&](int i) { return at(i + 1) == 0 && at(i + 2) == 8 && at(i + 3) == 16; });
  const int code = find(thread, 1, [&](int i) {
    return at(i + 1) > 64 && at(i + 2) == at(i + 1) + 8 && at(i + 3) == at(i + 1) + 16 &&
           at(i + 4) == at(i + 1) + 24 && at(i + 5) < at(i + 1) && at(i + 9) + 8 == at(i);
  });
  const int frame =
      find(code - 6, -1, [&](int i) { return at(i) == at(i + 4) + 8 && at(i + 3) < at(i + 4); });
  if (thread == 0 || frame <= thread) return std::nullopt;
  return Layout{at(5),
                at(9),
                at(thread + 4),
                absent,
                at(frame + 2),
                at(frame + 1),
                at(frame + 3),
                at(frame + 5),
                at(code + 1),
                at(code + 5),
                at(code + 4),
                at(code + 9),
                40,
                56};
}

/// For the versions that publish nothing. `version` begins like "3.11".
inline std::optional<Layout> listed_layout(std::string_view version) {
  if (version.starts_with("3.10"))
    return Layout{32, 8, 24, absent, 32, 24, 96, absent, 104, 40, 120, absent, 48, 72};
  if (version.starts_with("3.11"))
    return Layout{40, 16, 56, 8, 32, 48, 56, absent, 112, 72, 136, 184, 48, 72};
  if (version.starts_with("3.12")) return Layout{40, 72, 56, 0, 0, 8, 56, 70, 112, 68, 136, 192, 40, 56};
  return std::nullopt;
}

/// In UTF-8. A file name's bytes that were no UTF-8 are given back as they were.
inline void append_letter(std::string& bytes, std::uint32_t letter) {
  const bool is_byte = letter < 0x80 || (letter >= 0xDC80 && letter <= 0xDCFF);
  const int more = is_byte ? 0 : 1 + static_cast<int>(letter >= 0x800) + static_cast<int>(letter >= 0x10000);
  bytes += static_cast<char>(is_byte ? letter : 0xFF80U >> more | letter >> 6 * more);
  for (int part = more; part-- > 0;) bytes += static_cast<char>(0x80 | (letter >> 6 * part & 0x3F));
}

}  // namespace cltare::python
