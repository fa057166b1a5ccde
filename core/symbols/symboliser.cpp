#include "core/symbols/symboliser.h"

#include <cxxabi.h>

#include <fstream>

#include "core/model/text.h"
#include "core/symbols/libraries.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;

// These keep a location small enough for a frame of the file.
constexpr std::size_t most_inlined = 32;
constexpr std::size_t longest_function = 600;
constexpr std::size_t longest_path = 1000;
constexpr std::size_t longest_line = 200;
constexpr std::uint32_t lines_around = 7;

std::string demangled(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr) : nullptr,
      std::free);
  return (plain ? std::string(plain.get()) : name).substr(0, longest_function);
}

std::vector<std::string> lines_of(const fs::path& path) {
  constexpr std::uintmax_t largest = 16 << 20;
  std::vector<std::string> lines;
  // Only a regular file has a size, so this never waits for a pipe.
  if (std::error_code ignored; fs::file_size(path, ignored) > largest) return lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (lines.empty() && line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (line.size() > longest_line) line.erase(longest_line).append("…");
    lines.push_back(line);
  }
  return lines;
}

}  // namespace

DebugInfo& Symboliser::debug_info(const std::string& module, const std::string& build_id) {
  if (const auto known = modules_.find({module, build_id}); known != modules_.end()) return known->second;
  // Each holds its file open.
  constexpr std::size_t most_modules = 100;
  if (modules_.size() == most_modules) modules_.clear();
  return modules_.try_emplace({module, build_id}, module, build_id, !is_library_file(module)).first->second;
}

void Symboliser::fill_in(Location& location, const fs::path& folder) {
  const bool is_library = is_library_file(location.module);
  if (location.frames.empty())
    location.frames = debug_info(location.module, location.build_id).frames_at(location.offset);
  std::vector<Frame>& frames = location.frames;
  if (frames.size() > most_inlined) frames.erase(frames.begin(), frames.end() - most_inlined);
  for (Frame& frame : frames) {
    if (!frame.file.empty() && !frame.file.starts_with('<'))
      frame.file = (folder / frame.file).lexically_normal();
    // Python 3.13 calls a constructor from a frame of its own, which has no line.
    const bool is_trampoline = location.module.empty() && frame.line == 0;
    frame.is_library = is_library || is_trampoline || is_in_library(frame);
    if (!frame.is_library && frame.line > 0) add_source(frame, location.module);
    frame.function = demangled(frame.function);
    frame.file.resize(std::min(frame.file.size(), longest_path));
  }
}

void Symboliser::add_source(Frame& frame, const std::string& module) {
  const auto [entry, is_new] = lines_.try_emplace(frame.file);
  std::vector<std::string>& lines = entry->second;
  if (is_new) lines = lines_of(frame.file);
  if (frame.line > lines.size()) return;
  frame.source_from = frame.line - std::min(frame.line - 1, lines_around);
  const std::size_t end = std::min<std::size_t>(frame.line + lines_around, lines.size());
  frame.source =
      join({lines.begin() + frame.source_from - 1, lines.begin() + static_cast<std::ptrdiff_t>(end)}, "\n");
  std::error_code ignored;
  frame.is_source_newer =
      !module.empty() && fs::last_write_time(frame.file, ignored) > fs::last_write_time(module, ignored);
}

}  // namespace cltare
