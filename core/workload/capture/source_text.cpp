#include "core/workload/capture/source_text.h"

#include <fmt/format.h>

#include <charconv>
#include <filesystem>

#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {
namespace {

bool is_word_character(char one) {
  return one == '_' || (one >= '0' && one <= '9') || ((one | 0x20) >= 'a' && (one | 0x20) <= 'z');
}

/// Spaces take their place, so that all else stays where it is.
std::string without_comments(std::string_view source) {
  std::string text(source);
  for (std::size_t at = text.find_first_of("/\""); at < text.size(); at = text.find_first_of("/\"", at)) {
    const std::string_view start = std::string_view(text).substr(at, 2);
    if (start[0] == '"') {
      at = std::min(text.find_first_of("\"\n", at + 1), text.size() - 1) + 1;
    } else if (start == "//" || start == "/*") {
      const std::size_t end =
          start == "//" ? text.find('\n', at) : std::min(text.find("*/", at + 2), text.size()) + 2;
      for (; at < std::min(end, text.size()); ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
    } else {
      ++at;
    }
  }
  return text;
}

/// Words, and each other character but spaces.
std::vector<std::string> tokens_in(std::string_view text) {
  std::vector<std::string> tokens;
  while (!(text = trimmed(text)).empty()) {
    const auto length =
        std::max<std::size_t>(std::ranges::find_if_not(text, is_word_character) - text.begin(), 1);
    tokens.emplace_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return tokens;
}

/// As in `v != v` or `a[i] == a[i]`, which tests for NaN.
bool compares_with_itself(const std::vector<std::string>& tokens) {
  const auto is_in_operand = [](const std::string& one) {
    return is_word_character(one[0]) || std::string_view("[].+-*/%").find(one) != std::string_view::npos;
  };
  for (auto sign = tokens.begin(); tokens.end() - sign > 2; ++sign) {
    if ((*sign != "!" && *sign != "=") || sign[1] != "=") continue;
    const auto length = std::find_if_not(sign + 2, tokens.end(), is_in_operand) - (sign + 2);
    if (length == 0 || length >= sign - tokens.begin() || !std::equal(sign - length, sign, sign + 2))
      continue;
    if (const std::string& before = *(sign - length - 1); before == "return" || !is_in_operand(before))
      return true;
  }
  return false;
}

/// What follows `#name` on that line.
std::optional<std::string_view> directive(std::string_view line, std::string_view name) {
  line = trimmed(line);
  if (!line.starts_with('#')) return std::nullopt;
  line = trimmed(line.substr(1));
  return line.starts_with(name) ? std::optional(trimmed(line.substr(name.size()))) : std::nullopt;
}

std::string line_mark(std::size_t line, const std::string& path) {
  return fmt::format(
      "#line {} \"{}\"\n", line,
      path.empty() ? "<source>" : replaced(replaced(printable(path), "\\", "\\\\"), "\"", "\\\""));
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
    open_.push_back(path);
    for (std::size_t index = 0; index < lines.size(); ++index) {
      const auto name = directive(lines[index], "include");
      const auto included = name ? find(*name, path) : std::nullopt;
      if (included) {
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

int nesting(std::string_view token, std::string_view opens, std::string_view closes) {
  if (token.size() != 1) return 0;
  return static_cast<int>(std::ranges::count(opens, token[0]) - std::ranges::count(closes, token[0]));
}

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

std::string first_kernel_in(std::string_view source) {
  const std::vector<std::string> tokens = tokens_in(without_comments(source));
  const auto kernel = std::ranges::find_if(
      tokens, [](const std::string& one) { return one == "kernel" || one == "__kernel"; });
  const auto type = std::find(kernel, tokens.end(), "void");
  return tokens.end() - type > 1 ? type[1] : "";
}

std::set<std::string> macros_from_outside(std::string_view source, std::string_view options) {
  std::set<std::string> tested;
  std::set<std::string> defined{"defined"};
  for (const std::string& macro : values_of_flag(options, "-D"))
    defined.insert(macro.substr(0, macro.find_first_of("=(")));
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

SourceWords::SourceWords(std::string_view source, std::string_view options, std::string kernel)
    : kernel_(std::move(kernel)) {
  for (const std::string& macro : values_of_flag(options, "-D")) add_macro(macro);
  std::vector<Token> tokens;
  std::string line;
  std::uint32_t number = 0;
  const std::string plain = without_comments(source);
  for (const std::string_view part : split(plain, '\n')) {
    ++number;
    line.append(trimmed(part)).append(" ");
    if (line.ends_with("\\ ")) continue;
    if (const auto macro = directive(line, "define")) add_macro(*macro);
    std::vector<std::string> in_line = tokens_in(line);
    compares_with_itself_ = compares_with_itself_ || compares_with_itself(in_line);
    if (!line.starts_with('#')) {
      for (std::string& text : in_line) tokens.push_back({*all_.insert(std::move(text)).first, number});
    }
    line.clear();
  }
  add_definitions(tokens);
}

void SourceWords::add_macro(std::string_view definition) {
  const std::vector<std::string> tokens = tokens_in(definition);
  if (tokens.empty()) return;
  definitions_[tokens[0]].insert(tokens.begin(), tokens.end());
  all_.insert(tokens.begin(), tokens.end());
}

/// One ends with a semicolon, or with a function's body.
void SourceWords::add_definitions(const std::vector<Token>& tokens) {
  int depth = 0;
  bool is_function = false;
  std::size_t begin = 0;
  for (std::size_t index = 0; index < tokens.size() && is_balanced_; ++index) {
    const std::string& text = tokens[index].text;
    if (depth == 0 && text == "{") is_function = index > 0 && tokens[index - 1].text == ")";
    depth += nesting(text, "{", "}");
    is_balanced_ = depth >= 0;
    if (depth != 0 || (text != ";" && (text != "}" || !is_function))) continue;
    add_definition(std::span(tokens).subspan(begin, index + 1 - begin));
    begin = index + 1;
  }
  is_balanced_ = depth == 0;
}

void SourceWords::add_definition(std::span<const Token> tokens) {
  Words words;
  for (const Token& token : tokens) words.insert(token.text);
  int depth = 0;
  bool is_in_parameters = false;
  for (std::size_t index = 0; index + 1 < tokens.size(); ++index) {
    const auto& [text, line] = tokens[index];
    const std::string& next = tokens[index + 1].text;
    depth += nesting(text, "{([", "})]");
    is_in_parameters = is_in_parameters && depth > 0;
    const bool is_word = is_word_character(text[0]) && text != "__attribute__";
    if (is_in_parameters && depth == 1 && (text == "," || text == "(")) {
      parameter_types_.emplace_back();
      parameter_names_.emplace_back();
    } else if (is_in_parameters && depth == 1 && is_word) {
      parameter_types_.back().insert(std::exchange(parameter_names_.back(), text));
    }
    if (depth != 0 || !is_word || nesting(next, "(;,=[{", "") == 0) continue;
    definitions_[text].insert(words.begin(), words.end());
    is_in_parameters = text == kernel_ && next == "(" && line_ == 0 && tokens.back().text == "}";
    if (is_in_parameters) line_ = line;
  }
}

SourceWords::Words SourceWords::with_definitions(Words words) const {
  for (std::vector<std::string> open(words.begin(), words.end()); !open.empty();) {
    const auto found = definitions_.find(open.back());
    open.pop_back();
    if (found == definitions_.end()) continue;
    std::ranges::copy_if(found->second, std::back_inserter(open),
                         [&](const std::string& one) { return words.insert(one).second; });
  }
  return words;
}

SourceWords::Words SourceWords::used() const {
  return is_balanced_ && line_ > 0 ? with_definitions({kernel_}) : all_;
}

bool SourceWords::handles_nan() const {
  constexpr std::array words{"isnan", "isinf", "isfinite", "isnormal", "isordered", "isunordered",
                             "nan",   "NAN",   "INFINITY", "HUGE_VAL", "HUGE_VALF"};
  return compares_with_itself_ ||
         std::ranges::any_of(words, [&](const char* word) { return all_.contains(word); });
}

std::vector<SourceWords::Parameter> SourceWords::parameters() const {
  std::vector<Parameter> all;
  all.reserve(parameter_names_.size());
  for (std::size_t index = 0; index < parameter_names_.size(); ++index)
    all.push_back({parameter_names_[index], with_definitions(parameter_types_[index])});
  return all;
}

}  // namespace cltare
