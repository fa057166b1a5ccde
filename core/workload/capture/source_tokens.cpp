#include "core/workload/capture/source_tokens.h"

#include <algorithm>

#include "core/model/text.h"

namespace cltare {

bool is_word_character(char one) {
  return one == '_' || (one >= '0' && one <= '9') || ((one | 0x20) >= 'a' && (one | 0x20) <= 'z');
}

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

std::optional<std::string_view> directive(std::string_view line, std::string_view name) {
  line = trimmed(line);
  if (!line.starts_with('#')) return std::nullopt;
  line = trimmed(line.substr(1));
  return line.starts_with(name) ? std::optional(trimmed(line.substr(name.size()))) : std::nullopt;
}

}  // namespace cltare
