#include "core/workload/capture/source_text.h"

#include <fmt/format.h>

#include <charconv>
#include <filesystem>
#include <span>

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/workload/capture/source_tokens.h"

namespace cltare {
namespace {

std::string line_mark(std::size_t line, const std::string& path) {
  return fmt::format(
      "#line {} \"{}\"\n", line,
      path.empty() ? "<source>" : replaced(replaced(printable(path), "\\", "\\\\"), "\"", "\\\""));
}

/// Whether these lines end neither in a comment nor with a backslash.
bool ends_directive(const std::string& lines) {
  return without_comments(lines + "x").ends_with("\nx") && !trimmed(lines).ends_with('\\');
}

class Includer {
 public:
  Includer(std::string_view options, const std::filesystem::path& folder, const FileLookup& lookup)
      : lookup_(lookup) {
    for (const std::string& one : values_of_flag(options, "-I")) folders_.push_back(folder / one);
    folders_.push_back(folder);
  }

  std::string expand(std::string_view source, const std::string& path) {
    const std::string plain = without_comments(source);
    const std::vector<std::string_view> lines = split(plain, '\n');
    const std::vector<std::string_view> originals = split(source, '\n');
    std::string text;
    bool is_once = false;
    bool has_included = false;
    std::string branch_end;  // The lines so far of an #else, #elif or #endif.
    open_.push_back(path);
    for (std::size_t index = 0; index < lines.size(); ++index) {
      const auto name = directive(lines[index], "include");
      const auto included = name ? find(*name, path) : std::nullopt;
      if (included) {
        has_included = true;
        // A file that includes itself has a guard, and so adds nothing.
        if (std::ranges::count(open_, included->path) == 0)
          text += line_mark(1, included->path) + expand(included->text, included->path) + "\n";
        text += line_mark(index + 2, path);
      } else if (open_.size() > 1 && directive(lines[index], "pragma") == "once") {
        is_once = true;
        text += '\n';
      } else {
        text.append(originals[index]).append(index + 1 < lines.size() ? "\n" : "");
      }
      // A branch that is not taken skips the marks in it, but its included lines still count.
      if (!branch_end.empty() ||
          (has_included && (directive(lines[index], "el") || directive(lines[index], "endif"))))
        branch_end.append(originals[index]) += '\n';
      if (index + 1 < lines.size() && ends_directive(branch_end)) {
        text += line_mark(index + 2, path);
        branch_end.clear();
      }
      if (text.size() > largest_text) {
        throw Failure(ErrorCode::bad_argument, "With its included files, the source is larger than " +
                                                   format_bytes(largest_text) + ".");
      }
    }
    open_.pop_back();
    if (!is_once) return text;
    return fmt::format("#ifndef CLTARE_ONCE_{0}\n#define CLTARE_ONCE_{0}\n{1}{2}\n#endif",
                       once_.emplace(path, once_.size()).first->second, line_mark(1, path), text);
  }

 private:
  static constexpr std::size_t largest_text = std::size_t{64} << 20;

  [[nodiscard]] std::optional<IncludedFile> find(std::string_view quoted,
                                                 const std::filesystem::path& from) const {
    if (!quoted.starts_with('"') && !quoted.starts_with('<')) return std::nullopt;
    const std::string name(quoted.substr(1, quoted.find_first_of("\">", 1) - 1));
    // The name alone finds a header that was given to clCompileProgram.
    std::vector<std::filesystem::path> places{name, from.parent_path() / name};
    for (const std::filesystem::path& folder : folders_) places.push_back(folder / name);
    for (const std::filesystem::path& place : places) {
      const std::string path = place.lexically_normal();
      if (auto text = lookup_(path)) return IncludedFile{path, std::move(*text)};
    }
    return std::nullopt;
  }

  const FileLookup& lookup_;
  std::vector<std::filesystem::path> folders_;
  std::vector<std::string> open_;
  std::map<std::string, std::size_t> once_;
};

}  // namespace

std::string with_includes(const ProgramText::Part& part, const std::string& path, const std::string& folder,
                          const FileLookup& lookup) {
  return Includer(part.options, folder, lookup).expand(part.source, path);
}

std::vector<std::string> values_of_flag(std::string_view options, std::string_view flag) {
  const std::vector<std::string> words = split_words(options).value_or(std::vector<std::string>{});
  std::vector<std::string> values;
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (words[index] == flag && index + 1 < words.size()) {
      values.push_back(words[++index]);
    } else if (words[index].starts_with(flag)) {
      values.push_back(words[index].substr(flag.size()));
    }
  }
  return values;
}

std::vector<std::string> macros_from_options(std::string_view options) {
  std::vector<std::string> macros = values_of_flag(options, "-D");
  for (std::string& macro : macros) macro = macro.substr(0, macro.find_first_of("=("));
  return macros;
}

std::set<std::string> macros_from_outside(std::string_view source, std::string_view options) {
  std::set<std::string> tested;
  std::set<std::string> defined{"defined"};
  for (const std::string& name : macros_from_options(options)) defined.insert(name);
  const std::string plain = replaced(replaced(without_comments(source), "\r", ""), "\\\n", " ");
  for (const std::string_view line : split(plain, '\n')) {
    const std::vector<std::string> tokens =
        trimmed(line).starts_with('#') ? tokens_in(line) : std::vector<std::string>{};
    if (tokens.size() < 3) continue;
    if (tokens[1] == "define") defined.insert(tokens[2]);
    if (!tokens[1].starts_with("if") && !tokens[1].starts_with("elif")) continue;
    std::ranges::copy_if(std::span(tokens).subspan(2), std::inserter(tested, tested.end()),
                         [](const std::string& one) { return is_word_character(one[0]) && one[0] > '9'; });
  }
  std::erase_if(tested, [&](const std::string& one) { return defined.contains(one); });
  return tested;
}

std::map<std::string, std::map<std::uint32_t, std::string_view>> numbered_lines(std::string_view source) {
  std::map<std::string, std::map<std::uint32_t, std::string_view>> files;
  auto* file = &files[""];
  std::uint32_t number = 1;
  for (const std::string_view line : split(source, '\n')) {
    const auto words = split_words(directive(line, "line").value_or("")).value_or(std::vector<std::string>{});
    if (words.empty()) {
      file->emplace(number++, line.substr(0, line.find('\r')));
      continue;
    }
    std::from_chars(words[0].data(), words[0].data() + words[0].size(), number);
    if (words.size() > 1) file = &files[words[1] == "<source>" ? "" : words[1]];
  }
  return files;
}

FileLookup stored_files(const Capture& capture) {
  return [&capture](const std::string& path) {
    const auto found = std::ranges::find(capture.includes, path, &IncludedFile::path);
    return found != capture.includes.end() ? std::optional(found->text) : std::nullopt;
  };
}

std::string first_line_of(const std::string& path) {
  return line_mark(1, path);
}

}  // namespace cltare
