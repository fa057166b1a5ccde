#include "core/workload/capture/source_words.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "core/model/text.h"
#include "core/workload/capture/source_text.h"
#include "core/workload/capture/source_tokens.h"

namespace cltare {
namespace {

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

/// As in `t = sum + y; c = (t - sum) - y`, which a compensated sum uses to find what rounding lost.
bool undoes_an_addition(std::span<const std::string> tokens) {
  constexpr std::size_t reach = 100;
  for (; tokens.size() > 6; tokens = tokens.subspan(1)) {
    if (!is_word_character(tokens[0][0]) || tokens[1] != "=" || tokens[3] != "+") continue;
    const auto later = tokens.first(std::min(reach, tokens.size())).subspan(5);
    const auto subtracts = [&](const std::string& left, const std::string& right) {
      return !std::ranges::search(later, std::array<std::string_view, 3>{left, "-", right}).empty();
    };
    const auto is_undone = [&](const std::string& term) {
      return term != tokens[0] && (subtracts(tokens[0], term) || subtracts(term, tokens[0]));
    };
    if (is_undone(tokens[2]) || (tokens[5] == ";" && is_undone(tokens[4]))) return true;
  }
  return false;
}

/// 1 for a bracket among `opens`, -1 for one among `closes`, and otherwise 0.
int depth_change(std::string_view token, std::string_view opens, std::string_view closes) {
  if (token.size() != 1) return 0;
  return static_cast<int>(std::ranges::count(opens, token[0]) - std::ranges::count(closes, token[0]));
}

}  // namespace

std::string first_kernel_in(std::string_view source) {
  const std::vector<std::string> tokens = tokens_in(without_comments(source));
  const auto kernel = std::ranges::find_if(
      tokens, [](const std::string& one) { return one == "kernel" || one == "__kernel"; });
  const auto type = std::find(kernel, tokens.end(), "void");
  return tokens.end() - type > 1 ? type[1] : "";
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
    has_exact_idiom_ = has_exact_idiom_ || compares_with_itself(in_line);
    if (!line.starts_with('#')) {
      for (std::string& text : in_line) tokens.push_back({*all_.insert(std::move(text)).first, number});
    }
    line.clear();
  }
  add_definitions(tokens);
  has_exact_idiom_ = has_exact_idiom_ || undoes_an_addition(tokens_in(plain));
}

void SourceWords::add_macro(std::string_view definition) {
  const std::vector<std::string> tokens = tokens_in(definition);
  if (tokens.empty()) return;
  definitions_[tokens[0]].insert(tokens.begin(), tokens.end());
  all_.insert(tokens.begin(), tokens.end());
}

/// A definition ends with a semicolon, or with a function's body.
void SourceWords::add_definitions(const std::vector<Token>& tokens) {
  int depth = 0;
  bool is_function = false;
  std::size_t begin = 0;
  for (std::size_t index = 0; index < tokens.size() && is_balanced_; ++index) {
    const std::string& text = tokens[index].text;
    if (depth == 0 && text == "{") is_function = index > 0 && tokens[index - 1].text == ")";
    depth += depth_change(text, "{", "}");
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
    depth += depth_change(text, "{([", "})]");
    is_in_parameters = is_in_parameters && depth > 0;
    const bool is_word = is_word_character(text[0]) && text != "__attribute__";
    if (is_in_parameters && depth == 1 && (text == "," || text == "(")) {
      parameter_types_.emplace_back();
      parameter_names_.emplace_back();
    } else if (is_in_parameters && depth == 1 && is_word) {
      parameter_types_.back().insert(std::exchange(parameter_names_.back(), text));
    }
    if (depth != 0 || !is_word || depth_change(next, "(;,=[{", "") == 0) continue;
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

bool SourceWords::needs_exact_maths() const {
  constexpr std::array words{"isnan", "isinf", "isfinite", "isnormal", "isordered", "isunordered",
                             "nan",   "NAN",   "INFINITY", "HUGE_VAL", "HUGE_VALF"};
  return has_exact_idiom_ ||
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
