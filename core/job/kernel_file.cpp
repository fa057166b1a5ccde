#include "core/job/kernel_file.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {
namespace {

constexpr std::size_t largest_file = std::size_t{1} << 20;
constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

/// Each unit is converted alone. Characters that take two belong only in comments, and become U+FFFD.
std::string from_utf16(std::string_view bytes, bool is_big_endian) {
  std::string text;
  const auto add = [&](unsigned byte) { text += static_cast<char>(byte); };
  for (std::size_t index = 0; index + 1 < bytes.size(); index += 2) {
    const auto first = static_cast<unsigned char>(bytes[index]);
    const auto next = static_cast<unsigned char>(bytes[index + 1]);
    unsigned unit = is_big_endian ? first << 8 | next : next << 8 | first;
    if (unit >= 0xD800 && unit <= 0xDFFF) unit = 0xFFFD;
    if (unit >= 0x800) add(0xE0 | unit >> 12);
    if (unit >= 0x80) add((unit >= 0x800 ? 0x80 : 0xC0) | (unit >> 6 & 0x3F));
    add(unit >= 0x80 ? 0x80 | (unit & 0x3F) : unit);
  }
  return text;
}

std::string decoded(std::string bytes) {
  // Without a mark, UTF-16 shows in the zero half of its first character, which is ASCII.
  if (bytes.starts_with("\xFE\xFF") || bytes.starts_with('\0')) {
    bytes = from_utf16(bytes, true);
  } else if (bytes.starts_with("\xFF\xFE") || (bytes.size() > 1 && bytes[1] == '\0')) {
    bytes = from_utf16(bytes, false);
  }
  while (bytes.starts_with(utf8_mark)) bytes.erase(0, utf8_mark.size());
  return bytes;
}

std::string with_line_feeds(std::string_view text) {
  if (text.ends_with('\x1A')) text.remove_suffix(1);  // The end mark of DOS editors.
  std::string result(text);
  if (result.find('\n') == std::string::npos) std::ranges::replace(result, '\r', '\n');
  std::erase(result, '\r');
  return result + "\n";
}

}  // namespace

std::string read_kernel_source(const std::string& path, bool may_be_empty) {
  const auto reject = [&](const std::string& reason) {
    throw Failure(ErrorCode::unreadable_file, "The kernel file " + in_quotes(path) + " " + reason + ".");
  };
  std::ifstream file(path, std::ios::binary);
  std::string bytes(largest_file + 1, '\0');
  if (!file || file.read(bytes.data(), std::ssize(bytes)).bad()) {
    reject("can't be read: " + std::generic_category().message(errno));
  }
  bytes.resize(file.gcount());
  if (bytes.size() > largest_file) reject("is larger than the limit of " + format_bytes(largest_file));

  const std::string text = decoded(std::move(bytes));
  if (!may_be_empty && trimmed(text).empty()) reject("is empty");
  if (text.find('\0') != std::string::npos) reject("is not text. Give OpenCL C source, in UTF-8 or UTF-16");
  // Code copied from a web page is indented with these.
  return replaced(with_line_feeds(text), "\u00A0", " ");
}

}  // namespace cltare
