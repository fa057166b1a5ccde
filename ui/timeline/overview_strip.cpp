#include "ui/timeline/overview_strip.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/look/theme.h"
#include "ui/timeline/timeline_painter.h"

namespace cltare {

OverviewStrip::OverviewStrip() {
  setObjectName("Overview");
  setAccessibleName("Overview of the whole run");
  setToolTip("The whole run. Click or drag to move the timeline.");
  setFixedHeight(fontMetrics().height() * 3 / 4);
  setAttribute(Qt::WA_OpaquePaintEvent);
}

void OverviewStrip::show_run(SnapshotPointer run, Interval view) {
  if (run != run_) picture_ = {};
  run_ = std::move(run);
  view_ = view;
  update();
}

Viewport OverviewStrip::viewport() const {
  return {padded(whole_span(*run_)), 0, static_cast<double>(width())};
}

void OverviewStrip::draw_picture() {
  picture_ = QImage(size() * devicePixelRatio(), QImage::Format_RGB32);
  picture_.setDevicePixelRatio(devicePixelRatio());
  picture_.fill(faint(palette(), 0.05));
  QPainter painter(&picture_);
  const Viewport whole = viewport();
  const ItemFilter everything;
  const RowPainter rows(*run_, whole, whole.view, everything, *this);
  // Calls in the upper half, and what the devices run in the lower.
  for (const Lane& lane : run_->lanes) {
    if (lane.kind != Lane::Kind::calls && lane.kind != Lane::Kind::running) continue;
    const int half = height() / 2;
    const QRectF place(0, lane.kind == Lane::Kind::calls ? 0 : half, width(), half);
    for (std::size_t row = 0; row < std::min(lane.rows.size(), TimelinePainter::most_rows); ++row)
      rows.paint_work(painter, lane, *lane.rows[row], place);
  }
}

void OverviewStrip::paintEvent(QPaintEvent* /*event*/) {
  if (picture_.size() != size() * devicePixelRatio()) draw_picture();
  QPainter painter(this);
  painter.drawImage(0, 0, picture_);
  if (run_->analysis.regions.empty()) return;
  const double left = std::max(viewport().x_of(view_.begin), 1.0);
  const double right = std::min(viewport().x_of(view_.end), width() - 1.0);
  painter.setPen(QPen(palette().color(role::accent), 2));
  painter.drawRect(QRectF(left, 1, std::max(right - left, 2.0), height() - 2));
}

void OverviewStrip::changeEvent(QEvent* /*event*/) {
  picture_ = {};
}

void OverviewStrip::mousePressEvent(QMouseEvent* event) {
  mouseMoveEvent(event);
}

void OverviewStrip::mouseMoveEvent(QMouseEvent* event) {
  const Nanos middle = view_.begin + view_.length() / 2;
  Q_EMIT view_chosen(panned(view_, viewport().time_at(event->position().x()) - middle, viewport().view));
}

}  // namespace cltare
