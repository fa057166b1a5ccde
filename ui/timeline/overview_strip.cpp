#include "ui/timeline/overview_strip.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/common/category_style.h"
#include "ui/timeline/viewport.h"

namespace cltare {

OverviewStrip::OverviewStrip() {
  setObjectName("Overview");
  setAccessibleName("Overview of the whole run");
  setToolTip("The whole run. Click or drag to move the timeline.");
  setFixedHeight(fontMetrics().height());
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
  picture_.fill(palette().color(QPalette::AlternateBase));
  QPainter painter(&picture_);
  const Viewport whole = viewport();
  // Calls in the upper half, and what the devices run in the lower.
  for (const Lane& lane : run_->lanes) {
    if (lane.kind == Lane::Kind::regions) continue;
    const double top = lane.kind == Lane::Kind::calls ? 2 : height() / 2.0;
    for (const SharedRow& row : lane.rows) {
      for (const Item& item : row->visible(whole.view, whole.time_of_pixels(1))) {
        if (item.is_blocked) continue;
        const auto [left, length] = whole.place_of(item.activity.span);
        painter.fillRect(QRectF(left, top, length, height() / 2.0 - 2),
                         category_colour(palette(), item.activity.category));
      }
    }
  }
}

void OverviewStrip::paintEvent(QPaintEvent* /*event*/) {
  if (picture_.size() != size() * devicePixelRatio()) draw_picture();
  QPainter painter(this);
  painter.drawImage(0, 0, picture_);
  if (run_->analysis.regions.empty()) return;
  const double left = std::max(viewport().x_of(view_.begin), 1.0);
  const double right = std::min(viewport().x_of(view_.end), width() - 1.0);
  painter.setPen(QPen(palette().color(QPalette::Highlight), 2));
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
