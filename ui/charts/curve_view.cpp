#include "ui/charts/curve_view.h"

#include <QCategoryAxis>
#include <QLineSeries>
#include <QMouseEvent>
#include <QToolTip>

#include "ui/common/plain_text.h"
#include "ui/look/theme.h"

namespace cltare {
namespace {

using Style = Curve::Style;

bool has_line(Style style) {
  return style == Style::solid || style == Style::dashed || style == Style::guide;
}

QPen pen_of(const Curve& curve, const QPalette& palette) {
  // Okabe and Ito's, which stay apart under each kind of colour blindness.
  constexpr std::array<QRgb, 6> colours{0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9};
  if (curve.style == Style::guide) return {QColor(0x888888), 1.2, Qt::DotLine};
  if (curve.style == Style::mark) return {palette.brush(role::good), 1.6};
  const std::size_t index = curve.colour % colours.size();
  // The dark blue is too dim to lead on a dark card, so it swaps with the light one.
  const bool swaps = is_dark(palette) && (index == 0 || index == colours.size() - 1);
  return {QColor(colours[swaps ? colours.size() - 1 - index : index]), 1.6,
          curve.style == Style::dashed ? Qt::DashLine : Qt::SolidLine};
}

void draw_dot(QPainter& painter, QPointF centre, const Curve& curve, const QPalette& palette) {
  if (curve.style == Style::guide) return;
  const QColor colour = pen_of(curve, palette).color();
  const bool is_mark = curve.style == Style::mark;
  const bool is_hollow = curve.style == Style::dashed || curve.style == Style::hollow_dots;
  painter.setPen(QPen(colour, 1.4));
  painter.setBrush(is_hollow ? palette.base() : QBrush(colour));
  if (is_mark) painter.setBrush(Qt::NoBrush);
  const double radius = is_mark ? 5.5 : 2.6;
  painter.drawEllipse(centre, radius, radius);
}

QString fitted_text(const Tick& tick, const QFontMetrics& metrics) {
  return elided(to_qt(tick.text), metrics, 26 * metrics.averageCharWidth());
}

QCategoryAxis* axis_of(const Axis& axis, const ChartScale& scale, const QFontMetrics& metrics) {
  auto* made = new QCategoryAxis;
  made->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
  made->setRange(scale.start(), scale.end());
  made->setStartValue(scale.start() - 1);
  for (const Tick& tick : scale.ticks()) {
    QString text = as_markup(fitted_text(tick, metrics));
    while (made->categoriesLabels().contains(text))
      text += "<i></i>";  // It drops a name that it already has.
    made->append(text, tick.place);
  }
  if (!axis.title.empty())
    made->setTitleText(as_markup(to_qt(axis.title + (axis.is_log ? " (log scale)" : ""))));
  return made;
}

}  // namespace

CurveView::CurveView() {
  setMouseTracking(true);
  setViewportUpdateMode(FullViewportUpdate);
  // Qt Charts leaves no room for a label that is centred on the axis's end.
  chart()->setMargins(chart()->margins() + QMargins(0, 0, 2 * fontMetrics().averageCharWidth(), 0));
}

void CurveView::fit_scales() {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Curve& curve : content_.curves) {
    for (const Dot& dot : curve.dots) {
      xs.push_back(dot.x);
      ys.push_back(dot.y);
      if (curve.style == Style::guide) continue;
      std::vector<double>& measured = has_rows() ? xs : ys;
      // On a plain axis, one wild interval would flatten all else.
      const double high = (has_rows() ? content_.x : content_.y).is_log
                              ? dot.high
                              : std::min(dot.high, 1.5 * (has_rows() ? dot.x : dot.y));
      measured.insert(measured.end(), {dot.low, std::max(high, dot.tail)});
    }
  }
  x_ = ChartScale(content_.x, xs, false);
  y_ = ChartScale(content_.y, ys, true);
}

void CurveView::rebuild() {
  if (!content_.curves.empty()) show_chart(content_);
}

void CurveView::show_chart(const Chart& content) {
  content_ = content;
  fit_scales();
  QCategoryAxis* across = axis_of(content.x, x_, fontMetrics());
  QCategoryAxis* up = axis_of(content.y, y_, fontMetrics());
  show_series(new QLineSeries, across, up);
  // Qt Charts drops every other name where rows are close, so `draw_row_names` does it.
  up->setLabelsVisible(!has_rows());
  QMargins margins = chart()->margins();
  margins.setLeft(2);
  for (const Tick& tick : has_rows() ? y_.ticks() : std::vector<Tick>{})
    margins.setLeft(
        std::max(margins.left(), fontMetrics().horizontalAdvance(fitted_text(tick, fontMetrics())) + 12));
  chart()->setMargins(margins);
  for (const Curve& curve : content.curves) {
    if (!has_line(curve.style)) continue;
    auto* line = new QLineSeries;
    for (const Dot& dot : curve.dots) line->append(x_.place_of(dot.x), y_.place_of(dot.y));
    chart()->addSeries(line);
    line->setPen(pen_of(curve, palette()));
    line->attachAxis(across);
    line->attachAxis(up);
  }
  for (const auto& [axis, scale] : {std::pair(across, &x_), std::pair(up, &y_)}) {
    axis->setRange(scale->start(), scale->end());
    axis->setGridLineVisible(true);
    axis->setGridLineColor(QColor(128, 128, 128, 50));
  }
}

std::vector<LegendEntry> CurveView::legend_entries() const {
  std::vector<LegendEntry> entries;
  for (const Curve& curve : content_.curves) {
    if (curve.name.empty()) continue;
    const auto draw = [curve = Curve{{}, curve.colour, curve.style}](QPainter& painter, const QRectF& place,
                                                                     const QPalette& palette) {
      painter.setRenderHint(QPainter::Antialiasing);
      painter.setPen(pen_of(curve, palette));
      const QPointF centre = place.center();
      if (has_line(curve.style))
        painter.drawLine(QPointF(place.left(), centre.y()), QPointF(place.right(), centre.y()));
      draw_dot(painter, centre, curve, palette);
    };
    entries.push_back({{}, to_qt(curve.name), to_qt(curve.name), false, draw});
  }
  return entries;
}

QPointF CurveView::point_of(std::size_t curve, double x, double y) const {
  // Devices that share a row each get a line of it.
  const auto colours = static_cast<double>(std::ranges::max(content_.curves, {}, &Curve::colour).colour + 1);
  const bool shares_row = has_rows() && !content_.curves[curve].name.empty();
  if (shares_row) y += 0.7 * ((static_cast<double>(content_.curves[curve].colour) + 0.5) / colours - 0.5);
  const QRectF area = chart()->plotArea();
  return chart()->mapToScene(
      {area.left() + x_.share_of(x) * area.width(), area.bottom() - y_.share_of(y) * area.height()});
}

QPointF CurveView::position_of(std::size_t curve, const Dot& dot) const {
  return mapFromScene(point_of(curve, dot.x, dot.y));
}

void CurveView::draw_row_names(QPainter& painter) const {
  const QRectF area = chart()->mapRectToScene(chart()->plotArea());
  const auto rows = static_cast<double>(content_.y.rows.size());
  QFont fitting = font();
  fitting.setPixelSize(std::min(fontInfo().pixelSize(), std::max(static_cast<int>(area.height() / rows), 7)));
  painter.setFont(fitting);
  painter.setPen(palette().color(QPalette::Text));
  for (const Tick& tick : y_.ticks()) {
    const double middle = area.bottom() - (tick.place - y_.start()) / (y_.end() - y_.start()) * area.height();
    painter.drawText(QRectF(0, middle - 20, area.left() - 6, 40), Qt::AlignRight | Qt::AlignVCenter,
                     fitted_text(tick, fontMetrics()));
  }
}

void CurveView::draw_interval(QPainter& painter, std::size_t curve, const Dot& dot) const {
  const auto at = [&](double value) {
    return has_rows() ? point_of(curve, value, dot.y) : point_of(curve, dot.x, value);
  };
  const QPointF cap = has_rows() ? QPointF(0, 3) : QPointF(3, 0);
  const QColor colour = pen_of(content_.curves[curve], palette()).color();
  painter.setPen(QPen(colour, 0.6));
  if (dot.tail > 0) painter.drawLine(at(dot.high), at(dot.tail));
  painter.setPen(QPen(colour, 1.2));
  painter.drawLine(at(dot.low), at(dot.high));
  for (const double end : {dot.low, dot.high}) painter.drawLine(at(end) - cap, at(end) + cap);
}

void CurveView::drawForeground(QPainter* painter, const QRectF& /*area*/) {
  if (has_rows()) draw_row_names(*painter);
  for (std::size_t index = 0; index < content_.curves.size(); ++index) {
    const Curve& curve = content_.curves[index];
    for (const Dot& dot : curve.dots) {
      if (curve.style != Style::guide && curve.style != Style::mark) draw_interval(*painter, index, dot);
      draw_dot(*painter, point_of(index, dot.x, dot.y), curve, palette());
    }
  }
}

const Dot* CurveView::dot_at(QPointF position) const {
  // With a single curve, anywhere above or below it means its nearest point.
  const bool is_single = std::ranges::count_if(content_.curves, [](const Curve& curve) {
                           return curve.style != Style::mark;
                         }) == 1;
  const bool goes_by_x = is_single && !has_rows() && chart()->plotArea().contains(position);
  const Dot* nearest = nullptr;
  double least = goes_by_x ? width() : 16;
  for (std::size_t index = 0; index < content_.curves.size(); ++index) {
    for (const Dot& dot : content_.curves[index].dots) {
      const QLineF way(position, position_of(index, dot));
      const double distance = goes_by_x ? std::abs(way.dx()) : way.length();
      if (dot.text.empty() || distance >= least) continue;
      least = distance;
      nearest = &dot;
    }
  }
  return nearest;
}

void CurveView::mouseMoveEvent(QMouseEvent* event) {
  const Dot* dot = dot_at(event->position());
  viewport()->setCursor(dot != nullptr && dot->trial ? Qt::PointingHandCursor : Qt::ArrowCursor);
  QToolTip::showText(event->globalPosition().toPoint(),
                     dot != nullptr
                         ? as_markup(to_qt(dot->text + (dot->trial ? "\nClick for its timeline." : "")))
                         : QString(),
                     this);
}

void CurveView::mouseReleaseEvent(QMouseEvent* event) {
  const Dot* dot = dot_at(event->position());
  if (event->button() == Qt::LeftButton && dot != nullptr && dot->trial) Q_EMIT trial_chosen(*dot->trial);
}

}  // namespace cltare
