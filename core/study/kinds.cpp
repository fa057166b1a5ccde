#include "core/study/kinds.h"

#include "core/model/text.h"

namespace cltare::studies {

const Kind* find_kind(StudyKind kind) {
  static constexpr std::array kinds{&calls, &transfer, &size, &split, &cores, &devices};
  static_assert(kinds.size() == words_of(StudyKind{}).size());
  const auto index = static_cast<std::size_t>(kind);
  return index < kinds.size() ? kinds[index] : nullptr;
}

Series series_of(const std::vector<Measured>& measured, const DeviceInfo& device) {
  Series series;
  for (const Measured& point : measured) {
    if (point.device().id == device.id) series.push_back(&point);
  }
  return series;
}

Dot time_dot(double x, const Measured& point, const std::string& text) {
  const Estimate& time = point.time;
  return {x,
          static_cast<double>(time.median),
          static_cast<double>(time.low),
          static_cast<double>(time.high),
          text + ": " + format_estimate(time),
          point.typical};
}

Cell time_cell(const Measured& point) {
  return {format_estimate(point.time), point.typical};
}

Axis time_axis(const std::string& title, bool is_log) {
  return {title, Axis::Unit::nanoseconds, is_log};
}

std::string describe_tie(const Series& points) {
  const auto has_few_runs = [](const Measured* point) { return point->time.runs < least_runs; };
  return std::ranges::any_of(points, has_few_runs) ? "measured in too few runs to tell apart"
                                                   : "within the noise of each other";
}

std::string sentence_of(const std::vector<std::string>& clauses) {
  return join(clauses, "; ") + ".";
}

}  // namespace cltare::studies
