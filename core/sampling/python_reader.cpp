#include "core/sampling/python_reader.h"

#include <cstring>

#include "core/sampling/other_process.h"
#include "core/symbols/debug_info.h"

namespace cltare {
namespace {

/// Each pair has a count of bytes and a change of line.
std::int64_t line_from_pairs(const PythonCode& code, std::int64_t offset) {
  std::int64_t line = code.first_line;
  for (std::size_t index = 0; index + 1 < code.line_table.size() && offset >= 0; index += 2) {
    const auto change = static_cast<std::int8_t>(code.line_table[index + 1]);
    line += change != INT8_MIN ? change : 0;
    offset -= static_cast<std::uint8_t>(code.line_table[index]);
  }
  return line;
}

/// An entry's first byte has the top bit set, then its form, and a count of instructions. The rest is a
/// change of line, six bits to a byte, and columns.
std::int64_t line_from_entries(const PythonCode& code, std::int64_t offset) {
  std::int64_t line = code.first_line;
  const auto byte_at = [&](std::size_t index) { return static_cast<std::uint8_t>(code.line_table[index]); };
  for (std::size_t index = 0; index < code.line_table.size() && offset >= 0; ++index) {
    if (byte_at(index) < 0x80) continue;
    const int form = byte_at(index) >> 3 & 15;
    offset -= std::int64_t{2} * ((byte_at(index) & 7) + 1);
    if (form == 11 || form == 12) line += form - 10;
    if (form != 13 && form != 14) continue;
    std::int64_t number = 0;
    for (int shift = 0; shift < 36 && index + 1 < code.line_table.size(); shift += 6) {
      number |= std::int64_t{byte_at(++index) & 63} << shift;
      if (byte_at(index) < 64) break;
    }
    line += number % 2 == 0 ? number / 2 : -(number / 2);
  }
  return line;
}

/// The C library's handle of a thread points to a record that has its id.
bool has_system_id(std::uint64_t handle, SystemThread thread) {
  std::array<std::uint32_t, 256> record{};
  read_memory(thread.process, handle, record.data(), sizeof record);
  return std::ranges::count(record, thread.thread) > 0;
}

}  // namespace

std::uint32_t line_at(const PythonCode& code, std::int64_t offset, bool has_pairs) {
  const std::int64_t line = (has_pairs ? line_from_pairs : line_from_entries)(code, offset);
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(line, 0, INT32_MAX));
}

std::optional<PythonReader> PythonReader::for_mapping(std::uint32_t process,
                                                      const host_event::Mapping& mapping) {
  std::string_view name = mapping.file_name();
  if (name.starts_with("lib")) name.remove_prefix(3);
  if (!name.starts_with("python")) return std::nullopt;
  const DebugInfo file(mapping.path, mapping.build_id, false);
  const std::uint64_t middle = (mapping.end - mapping.begin) / 2;
  const auto inside = file.offset_of_byte(mapping.position + middle);
  const auto runtime = file.offset_of_symbol("_PyRuntime");
  const auto code_type = file.offset_of_symbol("PyCode_Type");
  if (!inside || !runtime || !code_type) return std::nullopt;
  const std::uint64_t bias = mapping.begin + middle - *inside;
  PythonReader reader;
  reader.process_ = process;
  reader.runtime_ = bias + *runtime;
  reader.code_type_ = bias + *code_type;
  reader.layout_ = python::listed_layout(name.substr(std::strlen("python")));
  return reader;
}

template <class Value>
Value PythonReader::Object::field(int offset) const {
  Value value{};
  if (offset >= 0 && offset + sizeof value <= bytes.size()) std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

PythonReader::Object PythonReader::object_at(std::uint64_t address) const {
  Object object;
  if (address != 0) read_memory(process_, address, object.bytes.data(), object.bytes.size());
  return object;
}

std::string PythonReader::text_at(std::uint64_t address) const {
  constexpr std::uint64_t most_letters = 1000;
  const Object text = object_at(address);
  const auto state = text.field<std::uint8_t>(python::text_state);
  const std::size_t width = state >> 2 & 7;
  if ((state & python::is_compact) == 0 || width == 0 || width > 4) return "";
  std::string letters(std::min(text.field(python::object_length), most_letters) * width, '\0');
  const int start = (state & python::is_ascii) != 0 ? layout_->text_letters : layout_->text_wide_letters;
  read_memory(process_, address + start, letters.data(), letters.size());
  std::string bytes;
  for (std::size_t index = 0; index < letters.size(); index += width) {
    std::uint32_t letter = 0;
    std::memcpy(&letter, &letters[index], width);
    python::append_letter(bytes, letter);
  }
  return bytes;
}

std::optional<PythonReader::Object> PythonReader::state_of(SystemThread thread) {
  constexpr std::size_t most_threads_tried = 1024;
  constexpr int thread_handle_in_3_10 = 176;
  // The system's id follows the C library's, which is a pointer. Where the two lie is not told alike by all
  // versions, and 3.10 has only the first. The list has the newest thread first.
  const auto is_of_thread = [&](const Object& state) {
    if (thread.thread == thread.process) return state.field(python::thread_next) == 0;
    if (layout_->code_instructions == python::absent)
      return has_system_id(state.field(thread_handle_in_3_10), thread);
    for (int offset = 8; offset < std::ssize(state.bytes); offset += 8) {
      if (state.field(offset) == thread.thread && state.field(offset - 8) >> 32 != 0) return true;
    }
    return false;
  };
  if (const auto known = states_.find(thread.thread); known != states_.end()) {
    if (const Object state = object_at(known->second); is_of_thread(state)) return state;
    states_.erase(known);
  }
  const std::uint64_t interpreter = object_at(runtime_ + layout_->runtime_interpreter).field(0);
  std::uint64_t address =
      interpreter != 0 ? object_at(interpreter + layout_->interpreter_thread).field(0) : 0;
  for (std::size_t tried = 0; address != 0 && tried < most_threads_tried; ++tried) {
    const Object state = object_at(address);
    if (is_of_thread(state)) {
      if (states_.size() == most_threads_tried) states_.clear();
      states_[thread.thread] = address;
      return state;
    }
    address = state.field(python::thread_next);
  }
  return std::nullopt;
}

std::shared_ptr<const PythonCode> PythonReader::code_at(std::uint64_t address) {
  constexpr std::size_t most_remembered = 4096;
  constexpr std::uint64_t longest_table = 1 << 20;
  const Object object = object_at(address);
  if (object.field(python::object_type) != code_type_) return nullptr;
  const std::uint64_t file = object.field(layout_->code_file);
  const std::uint64_t function = object.field(layout_->code_file + 8);
  const std::uint64_t table = object.field(layout_->code_line_table);
  const auto first_line = object.field<std::int32_t>(layout_->code_first_line);
  if (codes_.size() == most_remembered) codes_.clear();
  auto& known = codes_[{address, file, function, table, static_cast<std::uint64_t>(first_line)}];
  if (known) return known;
  PythonCode code{text_at(function), text_at(file), first_line};
  code.line_table.resize(std::min(object_at(table).field(python::object_length), longest_table));
  read_memory(process_, table + python::bytes_content, code.line_table.data(), code.line_table.size());
  return known = std::make_shared<const PythonCode>(std::move(code));
}

std::optional<std::vector<PythonLine>> PythonReader::frames_of(SystemThread thread) {
  constexpr std::size_t most_frames = 200;
  process_ = thread.process;  // The child of a fork has a copy of its parent's reader.
  // Its data is mapped a moment after its code.
  if (python::RuntimeStart words{}; !layout_ && read_memory(process_, runtime_, &words, sizeof words) > 0)
    layout_ = python::published_layout(words);
  std::vector<PythonLine> lines;
  const std::optional<Object> state = layout_ ? state_of(thread) : std::nullopt;
  if (!state) return lines;
  const python::Layout& at = *layout_;
  std::uint64_t address = state->field(at.thread_frame);
  if (at.c_frame_frame != python::absent) address = object_at(address).field(at.c_frame_frame);
  for (std::size_t count = 0; address != 0 && count < most_frames; ++count) {
    const Object frame = object_at(address);
    address = frame.field(at.frame_caller);
    if (frame.field<char>(at.frame_owner) >= python::first_c_owner) continue;
    const std::uint64_t code_address = frame.field(at.frame_code) & ~python::tag_bits;
    std::shared_ptr<const PythonCode> code = code_at(code_address);
    if (!code) return std::nullopt;
    const bool has_index = at.code_instructions == python::absent;
    const auto offset = has_index ? std::int64_t{2} * frame.field<std::int32_t>(at.frame_instruction)
                                  : static_cast<std::int64_t>(frame.field(at.frame_instruction) -
                                                              code_address - at.code_instructions);
    const std::uint32_t line = line_at(*code, offset, has_index);
    lines.push_back({std::move(code), line});
  }
  return lines;
}

}  // namespace cltare
