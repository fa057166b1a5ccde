#include "core/tracing/typed_command.h"

#include <fmt/format.h>

#include <cstdlib>

#include "core/model/text.h"

namespace cltare {
namespace {

bool is_assignment(const std::string& word) {
  const std::size_t end =
      word.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
  return end > 0 && end < word.size() && word[end] == '=';
}

bool needs_shell(const std::string& word) {
  return word.find_first_of("|&;>$`") == 0 || word.starts_with("2>") || word.starts_with("<<") || word == "<";
}

}  // namespace

std::string with_home(const std::string& path) {
  const char* home = std::getenv("HOME");
  return home != nullptr && (path == "~" || path.starts_with("~/")) ? home + path.substr(1) : path;
}

void add_typed_words(Launch& launch, std::string_view text, std::string_view field) {
  const auto words = split_shell_words(text);
  if (!words) {
    throw Failure(
        ErrorCode::bad_argument,
        fmt::format("A quote is left open in the {}. Close it, or put a backslash before it.", field));
  }
  const auto expanded = [](const ShellWord& word) {
    return word.begins_quoted ? word.text : with_home(word.text);
  };
  std::vector<std::string>& arguments = launch.program.arguments;
  for (auto word = words->begin(); word != words->end(); ++word) {
    const std::string bare = word->begins_quoted ? "" : word->text;
    if (bare == "<" && word + 1 != words->end()) {
      launch.input = expanded(*++word);
    } else if (needs_shell(bare)) {
      throw Failure(
          ErrorCode::bad_argument,
          fmt::format("{} in the {} needs a shell. Write sh -c 'the whole command', or quote the word if "
                      "the program should get it as it is.",
                      in_quotes(bare), field));
    } else if (bare.starts_with('<')) {
      launch.input = with_home(bare.substr(1));
    } else if (arguments.empty() && is_assignment(bare)) {
      launch.environment[bare.substr(0, bare.find('='))] = with_home(bare.substr(bare.find('=') + 1));
    } else {
      arguments.push_back(expanded(*word));
    }
  }
}

}  // namespace cltare
