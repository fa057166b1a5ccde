// Drivers wrap a model's name in the same few things: the maker, trade marks, remarks in brackets, the clock,
// the memory and words such as "Processor". Taking those off leaves the name that people say.
#include "core/model/short_name.h"

#include <algorithm>

#include "core/model/text.h"

namespace cltare {
namespace {

bool is_any_of(std::string_view text, const auto& words) {
  return std::ranges::find(words, lower_case(text)) != words.end();
}

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

/// The driver, where the model's name doesn't imply it: a processor has none of its own, and Mesa's stand
/// beside the maker's.
std::string driver_tag(const DeviceInfo& device) {
  const std::string platform = lower_case(device.platform);
  if (platform == "portable computing language") {
    // This one uses a single core, so it is no twin of the usual one.
    const bool is_basic = device.name.starts_with("basic-") || device.name.starts_with("cpu-minimal-");
    return is_basic ? "PoCL basic" : "PoCL";
  }
  if (platform == "rusticl" || platform == "clover") return "Mesa";
  return device.type == DeviceType::cpu && platform.starts_with("intel") ? "Intel" : "";
}

/// PoCL puts its back end and LLVM's name for the processor first, in lower case: "cpu-znver3-AMD EPYC".
std::string_view without_pocl_prefix(std::string_view name) {
  const std::size_t capital = name.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ ");
  const std::size_t hyphen = capital != std::string_view::npos ? name.rfind('-', capital) : name.find('-');
  return hyphen != std::string_view::npos ? name.substr(hyphen + 1) : name;
}

std::string without_remarks(std::string_view name) {
  std::string text;
  int depth = 0;
  for (const char letter : name) {
    const bool opens = letter == '(' || letter == '[';
    const bool closes = depth > 0 && (letter == ')' || letter == ']');
    depth += (opens ? 1 : 0) - (closes ? 1 : 0);
    text += depth > 0 || closes ? ' ' : letter;
  }
  // A clock, AMD's features such as ":xnack-", and a processor's built-in graphics.
  for (const std::string_view tail : {"@", ":", " with ", " w/ "}) text = text.substr(0, text.find(tail));
  return replaced(replaced(text, "®", " "), "™", " ");
}

/// "80GB", "16-Core" or "13th".
bool is_quantity(std::string_view text) {
  const std::size_t unit = text.find_first_not_of("0123456789");
  return unit != 0 && unit != std::string_view::npos &&
         is_any_of(text.substr(unit), word_list("gb", "-core", "-cores", "th"));
}

std::string model_name(std::string_view name) {
  constexpr auto makers = word_list("nvidia", "amd", "intel");
  constexpr auto fillers = word_list("mesa", "geforce", "cpu", "gpu", "processor", "gen", "generation",
                                     "series", "simulator", "hbm2", "hbm2e", "hbm3", "hbm3e");
  const std::string text = without_remarks(name);
  std::string maker;
  std::vector<std::string> words;
  for (std::string_view part : split(text, ' ')) {
    // The memory can also end a longer word: "A100-SXM4-40GB".
    const std::size_t hyphen = part.rfind('-');
    if (hyphen != std::string_view::npos && is_quantity(part.substr(hyphen + 1)))
      part = part.substr(0, hyphen);
    if (is_any_of(part, makers)) {
      maker = part;
    } else if (!part.empty() && !is_any_of(part, fillers) && !is_quantity(part)) {
      words.emplace_back(part);
    }
  }
  const std::string model = join(words, " ");
  // Such a word says nothing without a maker or a number.
  if (model.empty() || model == "Graphics") return std::string(trimmed(maker + " " + model));
  return std::ranges::any_of(model, is_digit) ? replaced(model, " Graphics", "") : model;
}

/// Drops whole words from the end where it can, since the family comes first.
std::string cut_to(std::string text, std::size_t most_bytes) {
  if (text.size() <= most_bytes) return text;
  std::size_t end = text.rfind(' ', most_bytes);
  if (end != std::string::npos && end >= most_bytes / 3) return text.substr(0, end);
  for (end = most_bytes; end > 0 && (text[end] & 0xC0) == 0x80;) --end;
  return text.substr(0, end);
}

/// `mark` tells it from a namesake.
std::string marked_name(const DeviceInfo& device, const std::string& mark) {
  constexpr std::uint32_t most_twins = 998;  // So that a damaged file's number leaves room for a name.
  const std::string ending =
      (device.twin > 0 ? " #" + std::to_string(std::min(device.twin, most_twins) + 1) : "") + mark;
  if (device.type == DeviceType::host) return "Plain CPU" + ending;
  const std::string full = printable(device.name);
  const std::string tag = driver_tag(device);
  std::string model =
      model_name(tag.starts_with("PoCL") && device.is_processor() ? without_pocl_prefix(full) : full);
  if (model.empty()) model = trimmed(full).empty() ? "Unnamed" : trimmed(full);
  const std::string tail = ending + (tag.empty() ? "" : " (" + tag + ")");
  return cut_to(model, longest_short_name - std::min(tail.size(), longest_short_name)) + tail;
}

}  // namespace

std::string short_name(const DeviceInfo& device, std::span<const DeviceInfo> among) {
  std::string name = marked_name(device, "");
  const auto is_namesake = [&](const DeviceInfo& other) {
    return other.id != device.id && marked_name(other, "") == name;
  };
  if (std::ranges::none_of(among, is_namesake)) return name;
  // By id, so that the order in which the devices were chosen doesn't swap their numbers. All devices count,
  // since making room for the number can cut two different names to one.
  const auto earlier =
      std::ranges::count_if(among, [&](const DeviceInfo& other) { return other.id < device.id; });
  return marked_name(device, " [" + std::to_string(earlier + 1) + "]");
}

}  // namespace cltare
