#include "core/job/option_values.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <filesystem>
#include <numeric>

namespace cltare {
namespace {

template <class Number>
std::optional<Number> number_between(std::string_view text, Number least, Number most) {
  text = trimmed(text);
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc{} && end == text.end() && value >= least && value <= most) return value;
  return std::nullopt;
}

}  // namespace

std::uint32_t parse_count(std::string_view option, std::string_view text, std::uint32_t least,
                          std::uint32_t most) {
  if (const auto count = number_between(text, least, most)) return *count;
  reject_option(option, text, fmt::format("use a whole number from {} to {}", least, most));
}

std::uint32_t parse_cores(std::string_view text) {
  if (lower_case(trimmed(text)) == "all") return 0;
  if (const auto cores = number_between<std::uint32_t>(text, 1, UINT32_MAX)) return *cores;
  reject_option("core count", text, "use all, or a whole number from 1 up");
}

std::int64_t parse_launch_number(std::string_view text) {
  if (const auto number = number_between<std::int64_t>(text, 1, INT64_MAX)) return *number;
  reject_option("launch", text, "use a whole number from 1 up");
}

Kernel parse_kernel(std::string_view text) {
  const std::string name = lower_case(trimmed(text));
  if (const auto kernel = from_word<Kernel>(name); kernel && kernel != Kernel::file) return *kernel;
  std::error_code ignored;
  if (name.ends_with(".cl") || name.find('/') != std::string::npos || std::filesystem::exists(text, ignored))
    return Kernel::file;
  reject_option("kernel", text, "use naive, tiled, tuned or the path of a .cl file");
}

std::vector<std::int64_t> parse_sides(std::string_view text) {
  // Reports print the multiplication sign, so it is accepted too.
  const std::string plain = replaced(lower_case(text), "×", "x");
  std::vector<std::int64_t> sides;
  for (const std::string_view part : split(plain, 'x')) {
    const auto side = number_between<std::int64_t>(part, 1, largest_side);
    if (!side) return {};
    sides.push_back(*side);
  }
  return sides;
}

Shape parse_size(std::string_view text) {
  const auto sides = parse_sides(text);
  if (sides.size() == 1) return {sides[0], sides[0], sides[0]};
  if (sides.size() == 3) return {sides[0], sides[1], sides[2]};
  reject_option("size", text, "use N or MxNxK, with whole numbers from 1 to " + std::to_string(largest_side));
}

Nanos parse_seconds(std::string_view option, std::string_view text, double least) {
  if (const auto seconds = number_between(text, least, 1e6)) return std::llround(*seconds * second);
  reject_option(option, text, fmt::format("use a number of seconds from {:g} to 1000000", least));
}

double parse_percent(std::string_view option, std::string_view text) {
  const std::string_view plain = trimmed(text);
  if (const auto percent =
          number_between(plain.substr(0, plain.size() - (plain.ends_with('%') ? 1 : 0)), 0.0, 1e9))
    return *percent;
  reject_option(option, text, "use a percentage from 0 up, such as 5");
}

bool is_auto(const std::optional<std::string>& split) {
  return split && lower_case(trimmed(*split)) == "auto";
}

std::vector<double> parse_percents(std::string_view text) {
  std::vector<double> percents;
  for (std::string_view part : split(text, ',')) {
    part = trimmed(part);
    const bool has_percent_sign = part.ends_with('%');
    if (has_percent_sign) part.remove_suffix(1);
    const auto percent = number_between(part, 0.0, 100.0);
    if (!percent) {
      reject_option("split", text,
                    "use a percentage from 0 to 100, such as 70; one a device, such as 60,30,10; or auto");
    }
    if (!has_percent_sign && *percent > 0 && *percent < 1) {
      reject_option("split", text,
                    std::string(part) + " could mean two things, so write " + std::string(part) + "% or " +
                        format_number(*percent * 100) + "%");
    }
    percents.push_back(std::abs(*percent));  // "-0" is a number in range.
  }
  return percents;
}

std::vector<double> parse_split(std::string_view text, std::size_t device_count) {
  std::vector<double> percents = parse_percents(text);
  if (percents.size() == 1 && device_count > 1) {
    percents.resize(device_count, (100 - percents[0]) / static_cast<double>(device_count - 1));
  }
  if (percents.size() != device_count) {
    reject_option("split", text,
                  "it has " + format_count(std::ssize(percents), "share") + " and the job has " +
                      format_count(static_cast<std::int64_t>(device_count), "device") +
                      ", so give one share a device");
  }
  const double total = std::accumulate(percents.begin(), percents.end(), 0.0);
  constexpr double slack_for_thirds = 0.11;  // 33.3,33.3,33.3
  if (std::abs(total - 100) > slack_for_thirds) {
    reject_option("split", text,
                  device_count == 1
                      ? "the job's only device takes 100, so add a second device to split it"
                      : "the shares add up to " + format_number(total) + " and must add up to 100");
  }
  return percents;
}

}  // namespace cltare
