#include "core/sampling/code_map.h"

#include "core/symbols/libraries.h"

namespace cltare {
namespace {

constexpr std::size_t most_unwound = 256;

/// Takes the frames innermost first.
void add_unless_recursive(CodePath& path, const CodePlace& place) {
  const auto is_alike = [&](const CodePlace* other) { return other->is_in_function_of(place); };
  // Code without symbols is one place for each file.
  if (place.function.empty() ? path.empty() || path.back() != &place
                             : std::ranges::count_if(path, is_alike) < 2)
    path.push_back(&place);
}

}  // namespace

CodeOwner CodeMap::owner_of(const host_event::Mapping& mapping) const {
  const std::string_view name = mapping.file_name();
  if (name == "libcltare-layer.so" || name == "libcltare-loader.so") return CodeOwner::layer;
  if (name.starts_with("libOpenCL")) return CodeOwner::loader;
  if (std::ranges::any_of(drivers_, [&](const std::string& start) { return name.starts_with(start); }))
    return CodeOwner::driver;
  if (name.starts_with("python3") || name.starts_with("libpython3")) return CodeOwner::interpreter;
  return is_library_file(mapping.path) ? CodeOwner::library : CodeOwner::user;
}

CodeOwner CodeMap::add(std::uint32_t process, const host_event::Mapping& mapping) {
  const auto [entry, is_new] = files_.try_emplace({mapping.path, mapping.build_id});
  File& file = entry->second;
  if (is_new) file = {{mapping.path, mapping.build_id}, owner_of(mapping)};
  // It replaces whatever lay there, of which a piece at either end can remain.
  AddressSpace& space = spaces_[process];
  for (auto old = space.upper_bound(mapping.begin); old != space.end() && old->second.begin < mapping.end;) {
    Range& range = old->second;
    if (range.begin < mapping.begin) space.emplace(mapping.begin, range);
    if (old->first <= mapping.end) {
      old = space.erase(old);
    } else {
      range.position += mapping.end - std::exchange(range.begin, mapping.end);
    }
  }
  space[mapping.end] = {mapping.begin, mapping.position, &file};
  return file.owner;
}

const CodeMap::Instruction& CodeMap::instruction_at(File& file, std::uint64_t position) {
  constexpr std::size_t most_remembered = 50'000;
  if (const auto known = file.instructions.find(position); known != file.instructions.end())
    return known->second;
  if (file.instructions.size() == most_remembered) file.instructions.clear();
  DebugInfo& info = symboliser_.debug_info(file.name.module, file.name.build_id);
  const std::optional<std::uint64_t> offset = info.offset_of_byte(position);
  const std::vector<Frame> frames = offset ? info.frames_at(*offset) : std::vector<Frame>(1);
  std::string key;
  for (const Frame& frame : frames)
    key += frame.function + ' ' + frame.file + ':' + std::to_string(frame.line) + ' ';
  const auto [entry, is_new] = file.places.try_emplace(key);
  if (is_new) {
    entry->second = {file.name, file.owner, frames.back().function};
    if (!frames.back().function.empty() || frames[0].line > 0)
      entry->second.location.offset = offset.value_or(0);
  }
  return file.instructions[position] = {offset ? info.caller_rule_at(*offset) : CallerRule(), &entry->second};
}

CodePath CodeMap::unwind(std::uint32_t process, const StackCopy& stack) {
  const AddressSpace& space = spaces_[process];
  CodePath path;
  std::optional<Registers> registers = stack.registers;
  for (std::size_t count = 0; registers && count < most_unwound; ++count) {
    const auto range = space.upper_bound(registers->instruction);
    if (range == space.end() || range->second.begin > registers->instruction) break;
    const auto& [begin, position, file] = range->second;
    const Instruction& instruction = instruction_at(*file, registers->instruction - begin + position);
    add_unless_recursive(path, *instruction.place);
    registers = instruction.rule.caller_of(*registers, stack);
  }
  std::ranges::reverse(path);
  return path;
}

CodePath CodeMap::path_of(const std::vector<PythonLine>& lines) {
  // A program can generate code without end.
  constexpr std::size_t most_lines = 100'000;
  CodePath path;
  for (const auto& [code, line] : lines) {
    auto known = python_places_.find(std::tie(line, code->function, code->file));
    if (known == python_places_.end() && python_places_.size() < most_lines) {
      const CodePlace place{{.frames = {{code->function, code->file, line}}},
                            CodeOwner::library,
                            code->file + ' ' + code->function};
      known = python_places_.emplace(std::tuple(line, code->function, code->file), place).first;
    }
    if (known != python_places_.end()) add_unless_recursive(path, known->second);
  }
  std::ranges::reverse(path);
  return path;
}

}  // namespace cltare
