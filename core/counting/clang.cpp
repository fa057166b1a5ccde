#include "core/counting/clang.h"

#include <fmt/format.h>

#include <charconv>
#include <fstream>

#include "core/io/clock.h"
#include "core/io/descriptor.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/system/scratch_folder.h"
#include "core/tracing/user_process.h"
#include "core/workload/capture/source_text.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;

constexpr Nanos longest_parse = 10 * second;

[[noreturn]] void reject_source(const std::string& clause) {
  throw Failure(ErrorCode::build_failed, clause);
}

fs::path find_clang() {
  const std::string chosen = variable_in({}, "CLTARE_CLANG");
  std::vector<std::string> names{chosen};
  // A plain `clang` can be older than one with a number.
  for (int version = 40; chosen.empty() && version >= 13; --version)
    names.push_back(version > 13 ? "clang-" + std::to_string(version) : "clang");
  for (const std::string& name : names) {
    try {
      return find_program(name, {}, {});
    } catch (const Failure&) {
      continue;
    }
  }
  reject_source(chosen.empty() ? "that needs clang 14 or later, which is not installed"
                               : "CLTARE_CLANG is " + in_quotes(chosen) + ", which is no program");
}

/// Gives what it prints.
std::string run_clang(const fs::path& folder, const std::string& source,
                      const std::vector<std::string>& flags, const std::function<bool()>& should_stop) {
  std::ofstream(folder / "source.cl", std::ios::binary) << source;
  // The limit is in blocks of 512 bytes.
  std::vector<std::string> command{"sh", "-c", R"(ulimit -f 1048576; exec "$@" <source.cl >output)", "sh"};
  command.insert(command.end(), {find_clang(), "-x", "cl", "-target", "spir64", "-Wno-everything",
                                 "-fno-crash-diagnostics"});
  command.insert(command.end(), flags.begin(), flags.end());
  command.emplace_back("-");
  UserProcess clang("/bin/sh", command, folder, {}, UserProcess::Streams::captured);
  const Nanos deadline = host_time() + longest_parse;
  std::optional<UserProcess::Ending> ending;
  while (!(ending = clang.wait(std::chrono::milliseconds(20)))) {
    if (should_stop()) reject_source("it was stopped");
    if (host_time() > deadline) reject_source("clang takes too long for this source");
  }
  if (ending->status != 0 || ending->signal != 0) {
    const std::string log = clang.take_output();
    const std::size_t error = log.find("error: ");
    reject_source(error == std::string::npos
                      ? "clang failed on this source, which may be too large"
                      : "clang can't take this source: " +
                            printable(log.substr(error + 7, log.find('\n', error) - error - 7)));
  }
  return content_of(folder / "output");
}

/// clang writes the bytes of other alphabets in octal.
std::string unescaped(std::string_view name) {
  std::string bytes;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const std::string_view escape = name[at] == '\\' ? name.substr(at + 1, 3) : "";
    unsigned char code = 0;
    const bool is_octal = std::from_chars(escape.begin(), escape.end(), code, 8).ptr - escape.begin() == 3;
    at += is_octal ? 3 : std::min<std::size_t>(escape.size(), 1);
    bytes += is_octal ? static_cast<char>(code) : name[at];
  }
  return bytes;
}

/// Takes out the marks of lines, and the requests to unroll, which would only slow the build.
ParsedSource without_marks(std::string_view text) {
  ParsedSource parsed;
  SourcePlace place;
  parsed.places[0] = place;
  for (const std::string_view line : split(text, '\n')) {
    const std::string_view plain = trimmed(line);
    if (line.starts_with("# ") && line.find('"') != std::string_view::npos) {
      std::from_chars(&line[2], line.data() + line.size(), place.line);
      const std::string_view name = line.substr(line.find('"') + 1, line.rfind('"') - line.find('"') - 1);
      place.file = name.starts_with('<') ? "" : unescaped(name);
      continue;
    }
    if (!plain.empty() && (!plain.starts_with("#pragma") || plain.find("OPENCL") != std::string_view::npos)) {
      parsed.places[parsed.text.size()] = place;
      parsed.text.append(line) += '\n';
    }
    ++place.line;
  }
  return parsed;
}

/// 120 for "OpenCL 1.2 ...".
int opencl_version(const DeviceInfo& device) {
  const std::string& text = device.platform_version;
  const std::size_t dot = text.find('.');
  return dot > 0 && dot < text.size() - 1 ? 100 * (text[dot - 1] - '0') + 10 * (text[dot + 1] - '0') : 120;
}

}  // namespace

ParsedSource parse_with_clang(const ProgramText::Part& part, const std::string& folder,
                              const DeviceInfo& device, const CompilerMacros& macros,
                              const std::function<bool()>& should_stop) {
  std::vector<std::string> language{"-cl-std=CL1.2"};
  for (const std::string& version : values_of_flag(part.options, "-cl-std="))
    language = {"-cl-std=" + version};
  for (const char* option : {"-cl-single-precision-constant", "-cl-fast-relaxed-math"}) {
    if (part.options.find(option) != std::string::npos) language.emplace_back(option);
  }
  // Without its header, OpenCL's own macros are left for the device's compiler, whose values may differ.
  std::vector<std::string> flags = language;
  flags.insert(flags.end(),
               {"-E", "-cl-no-stdinc", fmt::format("-D__OPENCL_VERSION__={}", opencl_version(device))});
  for (const auto& [name, is_defined] : macros) flags.push_back((is_defined ? "-D" : "-U") + name);
  for (const std::string& macro : values_of_flag(part.options, "-D")) flags.push_back("-D" + macro);
  for (const std::string& path : values_of_flag(part.options, "-I"))
    flags.push_back("-I" + (fs::path(folder) / path).string());
  if (!folder.empty()) flags.push_back("-I" + folder);
  const ScratchFolder scratch;
  ParsedSource parsed = without_marks(run_clang(scratch.path(), part.source, flags, should_stop));
  language.insert(language.end(), {"-fsyntax-only", "-Xclang", "-ast-dump=json"});
  parsed.tree =
      nlohmann::json::parse(run_clang(scratch.path(), parsed.text, language, should_stop), nullptr, false);
  if (!parsed.tree.contains("inner")) reject_source("clang gave no syntax tree");
  return parsed;
}

}  // namespace cltare
