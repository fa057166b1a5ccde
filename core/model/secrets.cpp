#include "core/model/secrets.h"

#include <algorithm>
#include <utility>

#include "core/model/text.h"
#include "core/model/words.h"

namespace cltare {
namespace {

constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";

/// A name's last word says what it holds, so `--max-tokens` and `--key-size` are no secrets.
bool names_secret(std::string_view name) {
  constexpr auto endings =
      word_list("token", "password", "passwd", "passphrase", "secret", "secrets", "apikey", "accesskey",
                "secretkey", "privatekey", "credential", "credentials");
  constexpr auto secret_endings = word_list("key", "pass", "pw", "pwd", "auth", "authorization", "bearer",
                                            "cookie", "jwt", "pat", "sig", "signature");
  name = name.substr(0, name.find_last_not_of("0123456789_") + 1);
  std::size_t last = name.find_last_of("_-.") + 1;
  for (std::size_t index = last + 1; index < name.size(); ++index) {
    if (name[index - 1] >= 'a' && name[index] >= 'A' && name[index] <= 'Z') last = index;
  }
  const std::string word = lower_case(name.substr(last));
  const std::string whole = lower_case(name);
  const bool begins_so = whole.starts_with("secret_") || whole.starts_with("--secret-");
  return !name.starts_with("--no-") &&
         ((begins_so && word != "file" && word != "path") || std::ranges::count(secret_endings, word) > 0 ||
          std::ranges::any_of(endings, [&](std::string_view ending) { return word.ends_with(ending); }));
}

/// Gives the position after the mask.
std::size_t mask(std::string& text, std::size_t begin, std::size_t end) {
  end = std::min(end, text.size());
  if (begin >= end) return end;
  text.replace(begin, end - begin, secret_mask);
  return begin + secret_mask.size();
}

/// As in `https://host` and `host:8080/data`, where no password follows the colon.
bool is_address(std::string_view text, std::size_t colon) {
  const std::size_t after_digits = text.find_first_not_of("0123456789", colon + 1);
  return after_digits == std::string_view::npos || text[after_digits] == '/';
}

void mask_passwords_in_urls(std::string& text) {
  for (std::size_t at = text.find("://"); at != std::string::npos; at = text.find("://", at + 1)) {
    const std::size_t colon = text.find_first_of(":/ \t\n", at + 3);
    // On the web, a name without a password is a token.
    const std::string_view scheme(text.data(), at);
    if (const std::size_t host = text.find('@', at);
        host < colon && (scheme.ends_with("http") || scheme.ends_with("https"))) {
      mask(text, at + 3, host);
      continue;
    }
    if (colon == std::string::npos || text[colon] != ':') continue;
    // People leave slashes in passwords unescaped. But digits up to a slash are a port.
    if (is_address(text, colon)) continue;
    const std::size_t host = text.rfind('@', text.find_first_of(" \t\n", colon));
    if (host != std::string::npos) mask(text, colon + 1, host);
  }
}

bool is_quote(char letter) {
  return letter == '"' || letter == '\'';
}

/// `name` is where the name begins. Gives where to go on.
std::size_t mask_value(std::string& text, std::size_t name, std::size_t name_end, bool is_script) {
  const bool is_name_quoted = is_quote(text[name_end]);
  const std::size_t sign = name_end + (is_name_quoted ? 1 : 0);
  const std::size_t value = text.find_first_not_of(" \t", sign + 1);
  const bool has_value = text[sign] == '=' || text[sign] == ':' || (text[name] == '-' && text[sign] == ' ');
  if (!has_value || value == std::string::npos) return name_end;
  // The shell has already told where an argument of its own ends.
  if (name == 0 && !is_script) return mask(text, value, text.size());
  if (is_quote(text[value])) return mask(text, value + 1, text.find(text[value], value + 1));
  if (name > 0 && is_quote(text[name - 1]) && !is_name_quoted)
    return mask(text, value, text.find(text[name - 1], value));
  return mask(text, value, text.find_first_of(" \t\n&;", value));
}

}  // namespace

std::vector<std::string> with_secrets_masked(std::vector<std::string> arguments) {
  bool is_value = false;
  std::string previous;
  std::string before_previous;
  const auto asks_for_user = [](std::string_view option) { return option == "-u" || option == "--user"; };
  for (std::string& text : arguments) {
    if (std::exchange(is_value, false) && !text.starts_with("--")) text = secret_mask;
    if (const std::size_t colon = text.find(':'); colon != std::string::npos &&
                                                  (asks_for_user(previous) || text.starts_with("--user=")) &&
                                                  (previous != "-u" || !is_address(text, colon)))
      mask(text, colon + 1, text.size());
    mask_passwords_in_urls(text);
    for (std::size_t name = text.find_first_of(name_letters); name != std::string::npos;) {
      std::size_t end = std::min(text.find_first_not_of(name_letters, name), text.size());
      if (names_secret(std::string_view(text).substr(name, end - name))) {
        is_value = name == 0 && end == text.size() && text[0] == '-';
        end = mask_value(text, name, end, previous == "-c");
      }
      name = text.find_first_of(name_letters, end);
    }
    // By itself, -p is mostly a platform. Python's own -u comes before a script, and not a user.
    is_value = is_value || (text == "-p" && asks_for_user(before_previous) && !previous.ends_with(".py"));
    before_previous = std::exchange(previous, text);
  }
  return arguments;
}

}  // namespace cltare
