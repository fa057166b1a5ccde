#include "ui/timeline/timeline_view.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <cmath>

#include "ui/common/plain_text.h"
#include "ui/timeline/item_text.h"
#include "ui/timeline/timeline_painter.h"

namespace cltare {

Interval whole_span(const Snapshot& run) {
  const std::vector<Step>& steps = run.analysis.steps;
  return steps.empty() ? Interval{} : Interval{steps.front().span.begin, steps.back().span.end};
}

TimelineView::TimelineView() {
  setObjectName("Timeline");
  setAccessibleName("Timeline");
  setMouseTracking(true);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setCursor(Qt::OpenHandCursor);
}

void TimelineView::show_run(SnapshotPointer run, Interval view) {
  const QSize earlier_hint = sizeHint();
  run_ = std::move(run);
  view_ = view;
  if (sizeHint() != earlier_hint) updateGeometry();
  update();
}

QSize TimelineView::sizeHint() const {
  return {600, TimelinePainter::natural_height(*run_, fontMetrics())};
}

QSize TimelineView::minimumSizeHint() const {
  return {400, 10 * fontMetrics().height()};
}

TimelinePainter TimelineView::make_painter() const {
  return {*run_, view_, *this};
}

void TimelineView::move_to(Interval view) {
  if (view == view_ || run_->analysis.steps.empty()) return;
  view_ = view;
  update();
  Q_EMIT moved_by_user();
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  if (run_->analysis.steps.empty()) {
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawText(rect(), Qt::AlignCenter, "Every call and command appears here as it happens.");
    return;
  }
  make_painter().paint(painter);
}

void TimelineView::wheelEvent(QWheelEvent* event) {
  constexpr double notch = 120;
  const Viewport viewport = make_painter().viewport();
  const Interval limits = padded(whole_span(*run_));
  const Nanos anchor = viewport.time_at(std::max(event->position().x(), viewport.left));
  const Interval view = zoomed(view_, anchor, std::pow(1.4, -event->angleDelta().y() / notch), limits);
  move_to(panned(view, viewport.time_at(viewport.left - event->angleDelta().x()) - view_.begin, limits));
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) return;
  drag_ = {event->position().x(), view_};
  setCursor(Qt::ClosedHandCursor);
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
  const TimelinePainter painter = make_painter();
  if (drag_) {
    const Nanos by = painter.viewport().time_at(drag_->x) - painter.viewport().time_at(event->position().x());
    move_to(panned(drag_->view, by, padded(whole_span(*run_))));
  } else if (const auto hit = painter.item_at(event->position())) {
    QToolTip::showText(event->globalPosition().toPoint(),
                       as_markup(to_qt(item_details(*run_, *hit->lane, *hit->item))), this, rect());
  } else {
    QToolTip::hideText();
  }
}

void TimelineView::mouseReleaseEvent(QMouseEvent* /*event*/) {
  drag_.reset();
  setCursor(Qt::OpenHandCursor);
}

}  // namespace cltare
