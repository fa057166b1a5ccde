#include "ui/job/split_slider.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <cmath>

#include "core/model/text.h"
#include "core/report/answer.h"
#include "ui/common/plain_text.h"
#include "ui/common/time_axis.h"
#include "ui/look/category_style.h"
#include "ui/look/theme.h"

namespace cltare {
namespace {

// In pixels.
constexpr double handle_radius = 9;
constexpr double ring_radius = 7;

/// Beyond this ratio of the slowest time to the fastest, a plain scale would flatten all that matters.
constexpr double widest_plain_ratio = 8;

}  // namespace

SplitSlider::SplitSlider() : QSlider(Qt::Horizontal) {
  setObjectName("Split");
  setAccessibleName("The first device's share of the rows");
  setRange(0, 100);
  setValue(50);
  setMouseTracking(true);
  setMinimumSize(200, 5 * fontMetrics().height() + 4);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  connect(this, &QSlider::valueChanged, this, &SplitSlider::step_to);
}

void SplitSlider::set_stops(std::vector<double> percents) {
  stops_ = std::move(percents);
  std::ranges::sort(stops_);
}

double SplitSlider::nearest_stop(double percent) const {
  return stops_.empty() ? percent
                        : std::ranges::min(stops_, {}, [&](double stop) { return std::abs(stop - percent); });
}

void SplitSlider::step_to(int value) {
  double target = nearest_stop(value);
  if (target == percent_ && !stops_.empty() && !isSliderDown()) {
    // A key goes on to the next stop.
    const auto own = std::ranges::find(stops_, percent_);
    if (value > percent_ && own + 1 != stops_.end()) target = own[1];
    if (value < percent_ && own != stops_.begin()) target = own[-1];
  }
  const bool has_moved = stops_.empty() || target != percent_;
  show_percent(target);
  if (has_moved) Q_EMIT moved();
}

void SplitSlider::show_curve(const SplitCurve& curve) {
  if (curve == curve_) return;
  curve_ = curve;
  if (!curve.points().empty()) {
    const auto [fastest, slowest] = std::ranges::minmax(curve.points(), {}, &SplitPoint::time);
    // Never so narrow that noise looks like a slope.
    times_ = {std::max<Nanos>(fastest.time, 1), std::max(slowest.time, fastest.time + fastest.time / 3 + 2)};
  }
  update();
}

void SplitSlider::show_percent(double percent) {
  const QSignalBlocker not_the_user(this);
  setValue(static_cast<int>(std::lround(percent)));
  percent_ = percent;
  update();
}

double SplitSlider::x_of(double percent) const {
  const double left = handle_radius + 1 + QFontMetrics(small(font())).horizontalAdvance("000 ms");
  return left + (width() - left - handle_radius - 1) * percent / 100;
}

double SplitSlider::track_y() const {
  return height() - (fontMetrics().height() + 10) / 2.0;
}

double SplitSlider::y_of(Nanos time) const {
  const double ratio = fraction(times_.end, times_.begin);
  const double share = ratio > widest_plain_ratio
                           ? std::log(fraction(std::max<Nanos>(time, 1), times_.begin)) / std::log(ratio)
                           : fraction(time - times_.begin, times_.length());
  const double bottom = track_y() - handle_radius - ring_radius - 2;
  const double top = fontMetrics().height() / 2.0;
  return std::clamp(bottom - share * (bottom - top), 1.0, bottom + ring_radius);
}

const SplitPoint* SplitSlider::dot_at(QPointF position) const {
  const auto distance = [&](const SplitPoint& point) {
    return QLineF(position, position_of(point)).length();
  };
  const auto nearest = std::ranges::min_element(curve_.points(), {}, distance);
  return nearest != curve_.points().end() && distance(*nearest) <= ring_radius + 2 ? &*nearest : nullptr;
}

bool SplitSlider::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QSlider::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const SplitPoint* dot = dot_at(help->pos());
  QToolTip::showText(help->globalPos(),
                     dot != nullptr ? as_markup(to_qt(describe_point(*dot)))
                                    : "The first device computes the share left of the handle.\nEach run "
                                      "leaves a dot: the lower, the faster.\nA hollow one is from before a "
                                      "search, and no longer counts.",
                     this);
  return true;
}

void SplitSlider::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) return;
  if (const SplitPoint* dot = dot_at(event->position())) {
    show_percent(nearest_stop(dot->percent));
    Q_EMIT moved();
    return;
  }
  setSliderDown(true);
  mouseMoveEvent(event);
}

void SplitSlider::mouseMoveEvent(QMouseEvent* event) {
  if (isSliderDown()) {
    setValue(static_cast<int>(std::lround(100 * (event->position().x() - x_of(0)) / (x_of(100) - x_of(0)))));
  } else {
    setCursor(dot_at(event->position()) != nullptr ? Qt::PointingHandCursor : Qt::ArrowCursor);
  }
}

void SplitSlider::mouseReleaseEvent(QMouseEvent* /*event*/) {
  setSliderDown(false);
}

void SplitSlider::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  if (!curve_.points().empty()) {
    paint_axis(painter);
    paint_curve(painter);
    paint_labels(painter);
  } else if (isEnabled()) {
    painter.setPen(palette().color(role::quiet));
    painter.drawText(QRectF(0, 0, width(), track_y() - handle_radius - 6), Qt::AlignHCenter | Qt::AlignBottom,
                     "Drag, and each run leaves a dot here");
  }
  paint_track(painter);
}

/// Round times, as many as have room, each with a hairline.
void SplitSlider::paint_axis(QPainter& painter) const {
  painter.setFont(small(font()));
  const double line = painter.fontMetrics().height();
  const bool is_plain = fraction(times_.end, times_.begin) <= widest_plain_ratio;
  Nanos step = round_step(times_.length(),
                          std::max(1, static_cast<int>((y_of(times_.begin) - y_of(times_.end)) / line)));
  // One time alone would give no scale.
  while (step > 1 && times_.end / step - (times_.begin - 1) / step < 2) step = round_step(step, 3);
  double free_below = height();
  for (Nanos tick = is_plain ? (times_.begin + step - 1) / step * step : round_step(times_.begin, 1);
       tick <= times_.end; tick = is_plain ? tick + step : round_step(tick + 1, 1)) {
    const double y = std::round(y_of(tick));
    if (y + line > free_below) continue;
    free_below = y;
    painter.fillRect(QRectF(x_of(0), y, x_of(100) - x_of(0), 1), faint(palette(), 0.08));
    painter.setPen(palette().color(QPalette::Active, role::quiet));
    painter.drawText(QRectF(0, y - line / 2, x_of(0) - ring_radius - 1, line),
                     Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
                     to_qt(format_tick(tick, is_plain ? step : tick, unit_for(tick))));
  }
}

void SplitSlider::paint_track(QPainter& painter) const {
  const QPointF handle(x_of(percent_), track_y());
  for (const int side : {0, 1}) {
    const QColor colour = tint(palette(), QColor(share_colours.at(side)), isEnabled() ? 1 : 0.55);
    painter.setPen(QPen(colour, 8, Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(handle, QPointF(x_of(100 * side), handle.y()));
  }
  painter.setPen(QPen(palette().color(hasFocus() ? role::accent : QPalette::Text), hasFocus() ? 2.5 : 1.5));
  painter.setBrush(palette().base());
  painter.drawEllipse(handle, handle_radius - 1, handle_radius - 1);
}

void SplitSlider::paint_curve(QPainter& painter) const {
  const QColor colour = palette().color(QPalette::Active, role::accent);
  QPolygonF line;
  for (const SplitPoint& point : curve_.points()) {
    if (point.is_comparable()) line << position_of(point);
  }
  painter.setPen(QPen(tint(palette(), colour, 0.45), 1.2));
  painter.drawPolyline(line);
  if (const SplitPoint* own = curve_.at(percent_)) {
    painter.setPen(QPen(palette().color(role::quiet), 1, Qt::DotLine));
    painter.drawLine(position_of(*own), QPointF(x_of(own->percent), track_y()));
  }
  for (const SplitPoint& point : curve_.points()) {
    painter.setPen(QPen(point.is_comparable() ? colour : faint(palette(), 0.35), 1.2));
    painter.setBrush(point.is_comparable() ? colour : palette().color(QPalette::Base));
    const double x = x_of(point.percent);
    painter.drawLine(QLineF(x, y_of(point.spread.lower_quartile), x, y_of(point.spread.upper_quartile)));
    painter.drawEllipse(position_of(point), 2.2, 2.2);
  }
  if (const SplitPoint* best = curve_.best()) {
    painter.setPen(QPen(palette().color(role::good), 1.8));
    painter.setBrush(Qt::NoBrush);
    painter.drawEllipse(position_of(*best), ring_radius - 1, ring_radius - 1);
  }
}

/// The best and the handle's, each in the first place around its dot that is free.
void SplitSlider::paint_labels(QPainter& painter) const {
  std::vector<const SplitPoint*> labelled{nullptr};
  std::vector<QRectF> taken;
  const auto crowding = [&](const QRectF& place) {
    const auto covers = [&](const SplitPoint& point) {
      return place.adjusted(-2, -2, 2, 2).contains(position_of(point));
    };
    const auto meets = [&](const QRectF& other) { return other.intersects(place); };
    const bool is_barred =
        !QRectF(x_of(0) - ring_radius, -1, width() - x_of(0) + ring_radius, track_y() - 3).contains(place) ||
        std::ranges::any_of(taken, meets);
    return is_barred ? curve_.points().size() + 1
                     : static_cast<std::size_t>(std::ranges::count_if(curve_.points(), covers));
  };
  const auto label = [&](const SplitPoint* point, const QString& prefix, QPalette::ColorRole colour) {
    if (std::ranges::count(labelled, point) > 0) return;
    labelled.push_back(point);
    // A search's time is from its turns. The run at the handle has its own, in the figure below.
    const bool is_raced = point->age == SplitPoint::Age::in_search && point == curve_.at(percent_);
    const QString text = (prefix + (is_raced ? "" : to_qt(format_duration(point->time)))).trimmed();
    painter.setFont(bold(font()));
    QRectF above(0, 0, painter.fontMetrics().horizontalAdvance(text) + 4, fontMetrics().height());
    const QPointF dot = position_of(*point);
    QRectF beside = above;
    above.moveCenter({std::min(std::max(dot.x(), x_of(0) + above.width() / 2), width() - above.width() / 2),
                      dot.y() - ring_radius - above.height() / 2});
    beside.moveCenter(dot);
    const double aside = ring_radius + beside.width() / 2;
    const QRectF place = std::ranges::min(
        {above, beside.translated(aside, 0), beside.translated(-aside, 0),
         above.translated(0, -above.height()), above.translated(0, 2 * ring_radius + above.height())},
        {}, crowding);
    if (crowding(place) > curve_.points().size()) return;
    taken.push_back(place);
    QColor backing = palette().color(QPalette::Base);
    backing.setAlpha(200);
    painter.fillRect(place, backing);
    painter.setPen(palette().color(QPalette::Active, colour));
    painter.drawText(place, Qt::AlignCenter, text);
  };
  label(curve_.best(), "best ", role::good);
  label(curve_.at(percent_), "", QPalette::Text);
}

}  // namespace cltare
