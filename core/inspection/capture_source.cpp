#include "core/inspection/capture_source.h"

#include <fmt/format.h>

#include <functional>

#include "core/io/descriptor.h"
#include "core/model/text.h"
#include "core/workload/capture/source_text.h"
#include "core/workload/capture/source_words.h"

namespace cltare {
namespace {

using Words = SourceWords::Words;

/// Stores the file in the capture, with its bytes as the driver read them.
std::optional<std::string> keep_included_file(Capture& capture, const std::string& path) {
  if (auto known = stored_files(capture)(path)) return known;
  std::error_code ignored;
  if (!path.starts_with('/') || !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  // Compilers skip this mark only at the start of a file.
  return capture.includes.emplace_back(IncludedFile{path, replaced(content_of(path), "\xEF\xBB\xBF", "")})
      .text;
}

bool has_type(const Words& words, std::initializer_list<std::string_view> types) {
  return std::ranges::any_of(words, [&](std::string_view one) {
    return std::ranges::count(types, one.substr(0, one.find_last_not_of("0123456789") + 1)) > 0;
  });
}

bool depends_on_groups(const Words& words) {
  constexpr std::array marks{"get_local_",         "get_group_id", "get_num_groups",
                             "get_enqueued_local", "work_group",   "sub_group"};
  return has_type(words, {"local", "__local", "barrier"}) ||
         std::ranges::any_of(words, [&](const std::string& one) {
           return std::ranges::any_of(marks,
                                      [&](const char* mark) { return one.find(mark) != std::string::npos; });
         });
}

void describe_memories(Capture& capture, const std::vector<SourceWords::Parameter>& parameters,
                       const Words& used) {
  constexpr std::uint32_t cl_float = 0x10DE;
  const bool are_known = parameters.size() == capture.arguments.size();
  for (std::size_t index = 0; index < capture.arguments.size(); ++index) {
    if (capture.arguments[index].kind != KernelArgument::Kind::memory) continue;
    CapturedMemory& memory = capture.launch.memories[capture.arguments[index].memory];
    if (memory.name.empty())
      memory.name = are_known ? parameters[index].name : fmt::format("argument {}", index);
    const Words& type = are_known ? parameters[index].type : used;
    memory.may_hold_floats |=
        memory.image ? memory.image->channel_type == cl_float : has_type(type, {"float"});
    memory.may_hold_doubles |= !memory.image && has_type(type, {"double"});
    memory.may_hold_integers |= !memory.image && has_type(type, {"char", "uchar", "short", "ushort", "int",
                                                                 "uint", "long", "ulong", "unsigned"});
  }
}

/// The first .cl file in or near the `folders` that holds just that source, or nothing.
std::string find_source_file(std::string_view source, const std::vector<std::filesystem::path>& folders) {
  namespace fs = std::filesystem;
  constexpr int most_entries = 5000;
  for (const fs::path& folder : folders) {
    std::error_code error;
    int entries = 0;
    for (fs::recursive_directory_iterator one(folder, fs::directory_options::skip_permission_denied, error);
         !error && one != end(one) && ++entries < most_entries; one.increment(error)) {
      if (one.depth() >= 2 || one->path().filename().native().starts_with('.'))
        one.disable_recursion_pending();
      std::error_code ignored;
      // A program may drop a file's carriage returns.
      if (one->path().extension() != ".cl" || one->file_size(ignored) / 2 > source.size()) continue;
      if (trimmed(replaced(content_of(one->path()), "\r", "")) ==
          trimmed(replaced(std::string(source), "\r", "")))
        return one->path();
    }
  }
  return "";
}

}  // namespace

void describe_source(Capture& capture, const std::filesystem::path& launching_file) {
  ProgramText& program = capture.program;
  CapturedLaunch& launch = capture.launch;
  const auto expanded = [&](const ProgramText::Part& part) {
    return with_includes(part, "", capture.folder, std::bind_front(keep_included_file, std::ref(capture)));
  };
  const auto line_in = [&](const ProgramText::Part& part) {
    return SourceWords(part.source, part.options, launch.kernel).kernels_line();
  };
  if (!program.other_parts.empty()) {
    const auto own = std::ranges::max_element(program.other_parts, {}, line_in);
    program.source = own->source;
    program.options = own->options;
    program.other_parts.erase(own);
  }
  launch.form = program.form;
  launch.options = program.options;
  std::string all;
  if (launch.has_source()) {
    all = expanded({program.source, program.options});
    for (const ProgramText::Part& part : program.other_parts) all += "\n" + expanded(part);
    launch.line = line_in({program.source, program.options});
  }
  const SourceWords words(all, program.options, launch.kernel);
  const Words used = words.used();
  launch.uses_groups = !launch.has_source() || depends_on_groups(used);
  launch.needs_exact_maths = words.needs_exact_maths();
  describe_memories(capture, words.parameters(), used);
  if (launch.has_source())
    launch.source_file = find_source_file(program.source, {capture.folder, launching_file.parent_path()});
}

}  // namespace cltare
