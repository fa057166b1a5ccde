#include "ui/charts/roofline_chart.h"

#include <QCategoryAxis>
#include <QLineSeries>
#include <QScatterSeries>
#include <ranges>

#include "core/model/text.h"
#include "ui/common/plain_text.h"
#include "ui/look/theme.h"

namespace cltare {
namespace {

QCategoryAxis* axis_of_powers(double low, double high, const QString& title) {
  auto* axis = new QCategoryAxis;
  axis->setRange(low, high);
  axis->setStartValue(low - 1);
  axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
  axis->setTitleText(title);
  const int step = high - low > 4 ? 2 : 1;
  for (auto power = static_cast<int>(std::ceil(low)); power <= high; power += step)
    axis->append(QString::number(std::pow(10.0, power), 'f', std::max(-power, 0)), power);
  return axis;
}

}  // namespace

RooflineChart::RooflineChart() {
  setViewportUpdateMode(FullViewportUpdate);
}

void RooflineChart::show_roofline(const Inspection& inspection, const KernelVerdict& verdict) {
  roof_.clear();
  limits_.clear();
  dots_.clear();
  const double top = verdict.roofline ? std::log10(verdict.roofline->peak_gflops) : NAN;
  const double ridge = top - std::log10(inspection.limits.gbps);
  if (verdict.roofline && std::abs(top) < 12 && std::abs(ridge) < 12) {
    const Roofline& roofline = *verdict.roofline;
    // A kernel with no arithmetic stands at the left end, as far below the roof as it is below the memory's
    // limit.
    const double ratio = std::log10(roofline.arithmetic_share / roofline.memory_share);
    const double across = ridge + (std::isnan(ratio) ? -2.5 : std::clamp(ratio, -2.5, 2.0));
    const auto on_roof = [&](double x) { return QPointF(x, top + std::min(x - ridge, 0.0)); };
    roof_ = {on_roof(std::min(ridge - 2, across - 0.3)), on_roof(ridge),
             on_roof(std::max(ridge + 1.5, across + 0.3))};
    limits_ = {{on_roof(ridge - 0.25), to_qt("memory: " + format_number(inspection.limits.gbps) + " GB/s")},
               {roof_.back(), to_qt(format_number(roofline.peak_gflops) + " GFLOP/s")}};
    const auto add_dot = [&](const char* name, double share, QPalette::ColorRole colour) {
      const double below = share > 1e-4 ? std::log10(std::min(share, 1.0)) : -4;
      dots_.push_back(
          {on_roof(across) + QPointF(0, below), to_qt(name + format_percent(std::min(share, 1.0))), colour});
    };
    add_dot("now: ", roofline.share(), roofline.is_near_limit() ? role::good : role::bad);
    dots_.back().text += " of the limit";
    if (verdict.best != nullptr && verdict.edited == nullptr)
      add_dot("with the changes: ", roofline.share() * fraction(verdict.time, verdict.best->best_estimate()),
              role::good);
  }
  setAccessibleDescription(dots_.empty() ? QString() : dots_[0].text);
  rebuild();
}

void RooflineChart::rebuild() {
  viewport()->update();
  clear();
  if (roof_.empty()) return;
  auto* roof = new QLineSeries;
  roof->append(roof_);
  roof->setPen(QPen(palette().color(QPalette::Text), 2));
  const double lowest = std::min(roof_.front().y(), dots_[0].place.y());
  const double margin = 0.15 * (roof_.back().y() - lowest);
  show_series(roof, axis_of_powers(roof_.front().x(), roof_.back().x(), "operations for each byte"),
              axis_of_powers(lowest - margin, roof_.back().y() + margin, "GFLOP/s"));
  for (const Label& one : dots_) {
    auto* dot = new QScatterSeries;
    dot->append(one.place);
    dot->setMarkerSize(11);
    dot->setBrush(palette().color(one.colour));
    dot->setPen(QPen(palette().color(QPalette::Base), 1));
    chart()->addSeries(dot);
    for (QAbstractAxis* axis : chart()->axes()) dot->attachAxis(axis);
  }
}

void RooflineChart::drawForeground(QPainter* painter, const QRectF& /*area*/) {
  const QFontMetricsF metrics(font());
  const QRectF plot = chart()->mapRectToScene(chart()->plotArea());
  painter->setFont(font());
  const auto write = [&](const Label& label, double left, double baseline) {
    painter->setPen(palette().color(label.colour));
    const double last = std::max(plot.right() - metrics.horizontalAdvance(label.text), plot.left());
    painter->drawText(QPointF(std::clamp(left, plot.left(), last), baseline), label.text);
  };
  const auto place_of = [&](const Label& label) {
    return chart()->mapToScene(chart()->mapToPosition(label.place));
  };
  for (const Label& one : limits_)
    write(one, place_of(one).x() - metrics.horizontalAdvance(one.text) - 6, place_of(one).y() - 4);
  // The labels lie below the roof and below each other, the fastest first.
  double least_baseline = 0;
  for (const Label& one : dots_ | std::views::reverse) {
    const QPointF place = place_of(one);
    const bool fits = place.x() + 9 + metrics.horizontalAdvance(one.text) < plot.right();
    const double baseline = std::max(place.y() + metrics.ascent() * 0.8, least_baseline);
    write(one, fits ? place.x() + 9 : place.x() - 9 - metrics.horizontalAdvance(one.text), baseline);
    least_baseline = baseline + metrics.height();
  }
}

}  // namespace cltare
