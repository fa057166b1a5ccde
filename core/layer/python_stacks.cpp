#include "core/layer/python_stacks.h"

#include <dlfcn.h>

namespace cltare::layer {
namespace {

constexpr int absent = -1;

/// Where fields lie in the interpreter's structures, on a 64-bit machine. They don't move within a version.
struct PythonLayout {
  std::string_view version;
  int thread_frame;  ///< Or, where there is a `c_frame_frame`, the C frame that points to it.
  int c_frame_frame;
  int frame_code;
  int frame_caller;
  int frame_instruction;  ///< A pointer, or without `code_instructions` an index.
  int frame_owner;        ///< Only where there are frames that stand for C code.
  int code_file;          ///< The function's name follows it.
  int code_instructions;
  int text_letters;
};

constexpr std::array<PythonLayout, 4> python_layouts{
    {{"3.10.", 24, absent, 32, 24, 96, absent, 104, absent, 48},
     {"3.11.", 56, 8, 32, 48, 56, absent, 112, 184, 48},
     {"3.12.", 56, 0, 0, 8, 56, 70, 112, 192, 40},
     {"3.13.", 72, absent, 0, 8, 56, 70, 112, 200, 40}}};
constexpr int object_type = 8;
constexpr int text_length = 16;
constexpr int text_state = 32;
constexpr char is_compact = 32;
constexpr char owned_by_c = 3;

using Object = const char*;

struct Interpreter {
  const PythonLayout* layout = nullptr;  ///< Null for an unknown version.
  std::string_view number;
  Object code_type = nullptr;
  Object text_type = nullptr;
  const char* (*version)() = nullptr;
  Object (*this_thread)() = nullptr;
  int (*is_ending)() = nullptr;
  int (*line_at)(Object code, int offset) = nullptr;
  std::uint32_t (*letter_at)(Object text, std::ptrdiff_t index) = nullptr;
};
Interpreter python;

template <class Value = Object>
Value field_of(Object object, int offset) {
  Value value;
  std::memcpy(static_cast<void*>(&value), object + offset, sizeof value);
  return value;
}

}  // namespace

void find_python() {
  const auto find = []<class Pointer>(Pointer& pointer, const char* name) {
    return (pointer = reinterpret_cast<Pointer>(dlsym(RTLD_DEFAULT, name))) != nullptr;
  };
  Interpreter found;
  const bool is_there =
      find(found.version, "Py_GetVersion") && find(found.this_thread, "PyGILState_GetThisThreadState");
  const bool has_all =
      is_there && find(found.code_type, "PyCode_Type") && find(found.text_type, "PyUnicode_Type") &&
      find(found.line_at, "PyCode_Addr2Line") && find(found.letter_at, "PyUnicode_ReadChar") &&
      (find(found.is_ending, "Py_IsFinalizing") || find(found.is_ending, "_Py_IsFinalizing"));
  dlerror();  // The program must not get the layer's errors.
  if (!is_there) return;
  const std::string_view version = found.version();
  for (const PythonLayout& layout : python_layouts) {
    if (has_all && sizeof(void*) == 8 && version.starts_with(layout.version) &&
        version.find("free-threading") == std::string_view::npos)
      found.layout = &layout;
  }
  found.number = version.substr(0, version.find(' '));
  python = found;
}

std::uintptr_t python_code_address() {
  return reinterpret_cast<std::uintptr_t>(python.version);
}

bool PythonStacks::is_text(Object object) {
  return can_read(object, python.layout->text_letters) && field_of(object, object_type) == python.text_type;
}

std::size_t PythonStacks::hash_of_text(Object text) {
  const bool has_letters_inside = is_text(text) && (text[text_state] & is_compact) != 0;
  const auto length = has_letters_inside ? field_of<std::size_t>(text, text_length) : 0;
  const Object letters = text + python.layout->text_letters;
  return length > 0 && can_read(letters, length) ? std::hash<std::string_view>{}({letters, length}) : 0;
}

StackFrames<PythonFrame>& PythonStacks::walk() {
  stack_.frames = {};
  stack_.is_cut = false;
  // While the interpreter ends, it frees the state of other threads.
  Object frame = python.layout != nullptr && python.is_ending() == 0 ? python.this_thread() : nullptr;
  if (frame == nullptr || !can_read(frame, python.layout->thread_frame + sizeof frame)) return stack_;
  const PythonLayout& at = *python.layout;
  frame = field_of(frame, at.thread_frame);
  if (at.c_frame_frame != absent)
    frame = can_read(frame, at.c_frame_frame + sizeof frame) ? field_of(frame, at.c_frame_frame) : nullptr;
  const std::size_t frame_size = std::max(at.frame_instruction + 8, at.frame_owner + 1);
  PythonFrame* next = stack_.room();
  Object file = nullptr;
  std::size_t file_hash = 0;
  for (std::size_t count = 0; can_read(frame, frame_size) && count < StackFrames<PythonFrame>::most_walked;
       frame = field_of(frame, at.frame_caller), ++count) {
    if (at.frame_owner != absent && frame[at.frame_owner] == owned_by_c) continue;
    const Object code = field_of(frame, at.frame_code);
    if (!can_read(code, at.code_file + 16) || field_of(code, object_type) != python.code_type) break;
    // A notebook's next cell can get the addresses of the one before, but has another file name.
    if (std::exchange(file, field_of(code, at.code_file)) != field_of(code, at.code_file))
      file_hash = hash_of_text(file);
    const int offset =
        at.code_instructions == absent
            ? 2 * field_of<int>(frame, at.frame_instruction)
            : static_cast<int>(field_of(frame, at.frame_instruction) - (code + at.code_instructions));
    *next++ = {code, offset, mixed(mixed(file_hash, reinterpret_cast<std::uintptr_t>(code)), offset)};
  }
  stack_.frames = {stack_.room(), next};
  stack_.is_cut = frame != nullptr;
  return stack_;
}

/// A file name's bytes that were no UTF-8 are given back as they were.
std::string PythonStacks::utf8_of(Object text) {
  std::string bytes;
  const std::ptrdiff_t length = is_text(text) ? field_of<std::ptrdiff_t>(text, text_length) : 0;
  for (std::ptrdiff_t index = 0; index < length && bytes.size() < pool::Body::longest_text; ++index) {
    const std::uint32_t letter = python.letter_at(text, index);
    const bool is_byte = letter < 0x80 || (letter >= 0xDC80 && letter <= 0xDCFF);
    const int more =
        is_byte ? 0 : 1 + static_cast<int>(letter >= 0x800) + static_cast<int>(letter >= 0x10000);
    bytes += static_cast<char>(is_byte ? letter : 0xFF80U >> more | letter >> 6 * more);
    for (int part = more; part-- > 0;) bytes += static_cast<char>(0x80 | (letter >> 6 * part & 0x3F));
  }
  return bytes;
}

void PythonStacks::write_frames(pool::Writer& writer, Nanos now) {
  if (python.version != nullptr && python.layout == nullptr && python.this_thread() != nullptr)
    writer.write_parts({.type = pool::Type::unknown_python, .begin = now, .end = now}, python.number);
  for (const PythonFrame& frame : stack_.frames) {
    const auto line = static_cast<std::uint64_t>(std::max(python.line_at(frame.function, frame.offset), 0));
    pool::Body& body = writer.new_body().add(line);
    body.add_text(utf8_of(field_of(frame.function, python.layout->code_file + 8)));
    body.add_text(utf8_of(field_of(frame.function, python.layout->code_file)), pool::Body::longest_text);
    writer.write({.type = pool::Type::python_frame, .begin = now, .end = now}, body.words());
  }
}

}  // namespace cltare::layer
