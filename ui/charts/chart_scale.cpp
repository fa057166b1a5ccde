#include "ui/charts/chart_scale.h"

#include <algorithm>
#include <cmath>

#include "core/model/text.h"

namespace cltare {
namespace {

constexpr int most_ticks = 10;

/// "1.00 KiB" becomes "1 KiB".
std::string without_zeros(const std::string& text) {
  const std::size_t end = std::min(text.find(' '), text.size());
  if (text.find('.') >= end) return text;
  const std::size_t last = text.find_last_not_of('0', end - 1);
  return text.substr(0, text[last] == '.' ? last : last + 1) + text.substr(end);
}

double round_step_over(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

}  // namespace

ChartScale::ChartScale(const Axis& axis, const std::vector<double>& values, bool from_zero) : axis_(axis) {
  if (!axis.rows.empty()) {
    start_ = 0.4 - static_cast<double>(axis.rows.size());
    end_ = 0.6;
    return;
  }
  if (values.empty()) return;
  is_whole_ = std::ranges::all_of(values, [](double value) { return value == std::floor(value); });
  const auto [least, most] = std::ranges::minmax(values);
  const bool has_floor = from_zero && !axis.is_log;
  start_ = has_floor ? 0 : place_of(least);
  end_ = place_of(most);
  const double margin = std::max((end_ - start_) * 0.04, axis.is_log || end_ == start_ ? 0.1 : 0);
  if (!has_floor) start_ -= margin;
  end_ += margin;
}

double ChartScale::place_of(double value) const {
  if (!axis_.rows.empty()) return -value;
  return axis_.is_log ? std::log10(std::max(value, 1.0)) : value;
}

double ChartScale::share_of(double value) const {
  return std::clamp((place_of(value) - start_) / (end_ - start_), 0.0, 1.0);
}

std::vector<double> ChartScale::log_tick_values() const {
  const double decades = end_ - start_;
  const bool is_time = axis_.unit == Axis::Unit::nanoseconds;
  double base = decades > 2.5 ? 4 : 2;
  if (decades > 5) base = axis_.unit == Axis::Unit::bytes ? 32 : 16;
  if (is_time) base = decades > most_ticks ? 1000 : 10;
  const bool has_fine_ticks = is_time && decades < 2;
  std::vector<double> values;
  for (int exponent = 0; exponent * std::log10(base) <= end_; ++exponent) {
    const double power = std::pow(base, exponent);
    values.push_back(power);
    if (has_fine_ticks) values.insert(values.end(), {2 * power, 5 * power});
  }
  return values;
}

std::string ChartScale::text_of(double value) const {
  switch (axis_.unit) {
    case Axis::Unit::nanoseconds:
      return value == 0 ? "0" : without_zeros(format_duration(std::llround(value)));
    case Axis::Unit::bytes: return without_zeros(format_bytes(value));
    case Axis::Unit::percent: return without_zeros(format_number(value)) + "%";
    default: return without_zeros(format_number(value));
  }
}

std::vector<Tick> ChartScale::ticks() const {
  std::vector<Tick> ticks;
  for (std::size_t row = axis_.rows.size(); row-- > 0;)
    ticks.push_back({place_of(static_cast<double>(row)), axis_.rows[row]});
  if (!ticks.empty()) return ticks;
  std::vector<double> values;
  if (axis_.is_log) {
    values = log_tick_values();
  } else {
    const double step = std::max(round_step_over((end_ - start_) / most_ticks), is_whole_ ? 1.0 : 0.0);
    for (int index = 0; index <= most_ticks; ++index)
      values.push_back((std::ceil(start_ / step) + index) * step);
  }
  for (const double value : values) {
    if (place_of(value) >= start_ && place_of(value) <= end_)
      ticks.push_back({place_of(value), text_of(value)});
  }
  return ticks;
}

}  // namespace cltare
