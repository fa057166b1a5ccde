#include "core/layer/python_stacks.h"

#include <dlfcn.h>

#include "core/io/python_layout.h"

namespace cltare::layer {
namespace {

using namespace python;
using Object = const char*;

struct Interpreter {
  Layout layout{};
  bool is_known = false;
  std::string_view number;
  Object code_type = nullptr;
  Object text_type = nullptr;
  const char* (*version)() = nullptr;
  Object (*this_thread)() = nullptr;
  int (*is_finalizing)() = nullptr;
  int (*line_at)(Object code, int offset) = nullptr;
  std::uint32_t (*letter_at)(Object text, std::ptrdiff_t index) = nullptr;
};
Interpreter interpreter;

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
      (find(found.is_finalizing, "Py_IsFinalizing") || find(found.is_finalizing, "_Py_IsFinalizing"));
  const RuntimeStart* runtime = nullptr;
  find(runtime, "_PyRuntime");
  dlerror();  // The program must not get the layer's errors.
  if (!is_there) return;
  const std::string_view version = found.version();
  std::optional<Layout> layout = listed_layout(version);
  if (!layout && runtime != nullptr) layout = published_layout(*runtime);
  found.layout = layout.value_or(Layout{});
  found.is_known = layout && has_all && sizeof(void*) == 8;
  found.number = version.substr(0, version.find(' '));
  interpreter = found;
}

std::uintptr_t python_code_address() {
  return reinterpret_cast<std::uintptr_t>(interpreter.version);
}

bool PythonStacks::is_text(Object object) {
  return can_read(object, interpreter.layout.text_letters) &&
         field_of(object, object_type) == interpreter.text_type;
}

std::size_t PythonStacks::hash_of_text(Object text) {
  const bool has_letters_inside = is_text(text) && (text[text_state] & is_compact) != 0;
  const auto length = has_letters_inside ? field_of<std::size_t>(text, object_length) : 0;
  const Object letters = text + interpreter.layout.text_letters;
  return length > 0 && can_read(letters, length) ? std::hash<std::string_view>{}({letters, length}) : 0;
}

StackFrames<PythonFrame>& PythonStacks::walk() {
  stack_.frames = {};
  stack_.is_cut = false;
  // While the interpreter ends, it frees the state of other threads.
  Object frame =
      interpreter.is_known && interpreter.is_finalizing() == 0 ? interpreter.this_thread() : nullptr;
  if (frame == nullptr || !can_read(frame, interpreter.layout.thread_frame + sizeof frame)) return stack_;
  const Layout& at = interpreter.layout;
  frame = field_of(frame, at.thread_frame);
  if (at.c_frame_frame != absent)
    frame = can_read(frame, at.c_frame_frame + sizeof frame) ? field_of(frame, at.c_frame_frame) : nullptr;
  const std::size_t frame_size = std::max(at.frame_instruction + 8, at.frame_owner + 1);
  PythonFrame* next = stack_.room();
  Object file = nullptr;
  std::size_t file_hash = 0;
  for (std::size_t count = 0; can_read(frame, frame_size) && count < StackFrames<PythonFrame>::most_walked;
       frame = field_of(frame, at.frame_caller), ++count) {
    if (at.frame_owner != absent && frame[at.frame_owner] >= first_c_owner) continue;
    const Object code = pointer_to<const char>(field_of<std::uintptr_t>(frame, at.frame_code) & ~tag_bits);
    if (!can_read(code, at.code_file + 16) || field_of(code, object_type) != interpreter.code_type) break;
    // A notebook's next cell can get the addresses of the one before, but has another file name.
    if (std::exchange(file, field_of(code, at.code_file)) != field_of(code, at.code_file))
      file_hash = hash_of_text(file);
    const int offset =
        at.code_instructions == absent
            ? 2 * field_of<int>(frame, at.frame_instruction)
            : static_cast<int>(field_of(frame, at.frame_instruction) - (code + at.code_instructions));
    *next++ = {code, offset,
               hash_combine(hash_combine(file_hash, reinterpret_cast<std::uintptr_t>(code)), offset)};
  }
  stack_.frames = {stack_.room(), next};
  stack_.is_cut = frame != nullptr;
  return stack_;
}

std::string PythonStacks::utf8_of(Object text) {
  std::string bytes;
  const std::ptrdiff_t length = is_text(text) ? field_of<std::ptrdiff_t>(text, object_length) : 0;
  for (std::ptrdiff_t index = 0; index < length && bytes.size() < pool::Body::longest_text; ++index)
    append_letter(bytes, interpreter.letter_at(text, index));
  return bytes;
}

void PythonStacks::write_frames(pool::Writer& writer, Nanos now) {
  if (interpreter.version != nullptr && !interpreter.is_known && interpreter.this_thread() != nullptr)
    writer.write_parts({.type = pool::Type::unknown_python, .begin = now, .end = now}, interpreter.number);
  for (const PythonFrame& frame : stack_.frames) {
    const auto line =
        static_cast<std::uint64_t>(std::max(interpreter.line_at(frame.function, frame.offset), 0));
    pool::Body& body = writer.new_body().add(line);
    body.add_text(utf8_of(field_of(frame.function, interpreter.layout.code_file + 8)));
    body.add_text(utf8_of(field_of(frame.function, interpreter.layout.code_file)), pool::Body::longest_text);
    writer.write({.type = pool::Type::python_frame, .begin = now, .end = now}, body.words());
  }
}

}  // namespace cltare::layer
