#include "ui/timeline/timeline_view.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <cmath>

#include "ui/common/plain_text.h"
#include "ui/look/theme.h"
#include "ui/timeline/timeline_painter.h"

namespace cltare {

TimelineView::TimelineView(SelectionModel& model) : model_(model), excerpt_{model.run()} {
  setObjectName("Timeline");
  setAccessibleName("Timeline");
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setAccessibleDescription(
      "W and S zoom, A and D pan, F shows all, R selects what is in view, and Z zooms to the selection.");
  setAttribute(Qt::WA_OpaquePaintEvent);
  setCursor(Qt::OpenHandCursor);
  connect(&model_, &SelectionModel::changed, this, qOverload<>(&QWidget::update));
}

void TimelineView::show_excerpt(const Excerpt& excerpt) {
  const QSize earlier_hint = sizeHint();
  excerpt_ = excerpt;
  model_.set_run(excerpt.run);
  if (sizeHint() != earlier_hint) updateGeometry();
  update();
}

QSize TimelineView::sizeHint() const {
  return {600, TimelinePainter::natural_height(*run(), fontMetrics())};
}

QSize TimelineView::minimumSizeHint() const {
  return {400, sizeHint().height() * 8 / 10};  // Any lower, and the lanes' names would overlap.
}

TimelinePainter TimelineView::make_painter() const {
  return {excerpt_, selection(), *this};
}

void TimelineView::move_to(Interval target) {
  if (target == view() || run()->analysis.regions.empty()) return;
  excerpt_ = {run(), target};
  update();
  Q_EMIT moved_by_user();
}

Interval TimelineView::limits() const {
  return padded(whole_span(*run()));
}

void TimelineView::zoom_to_selection() {
  const auto& [range, pick, filter, line] = selection();
  const Interval span = range.value_or(pick ? pick->item.activity.span : whole_span(*run()));
  move_to(zoomed(padded(span), span.begin, 1, limits()));
}

void TimelineView::pick_next_match() {
  const std::optional<Pick>& pick = selection().pick;
  const Pick after = pick.value_or(Pick{.item = {{{view().begin - 1, view().begin}}}});
  searches_.start([this, after, searched = run(), filter = selection().filter](const Task& task) {
    const std::optional<Pick> match = next_match(*searched, filter, after);
    task.post([this, searched, match] {
      // A line can be too quick to have a box, and stays chosen all the same.
      if (!match && selection().filter.is_by_site()) return;
      // A live run may have grown meanwhile.
      model_.set_pick(match && searched != run() ? pick_in(*run(), *searched, *match) : match);
      if (selection().pick) bring_into_view(selection().pick->item.activity.span);
      if (!match) Q_EMIT found_nothing();
    });
    // Counting takes longer, so the match is shown first.
    if (match && filter.is_active() && !filter.is_by_site())
      task.post([this, count = count_matches(*searched, filter, *match)] {
        Q_EMIT counted(count.position, count.total);
      });
  });
}

void TimelineView::bring_into_view(Interval span) {
  constexpr Nanos widest_in_items = 100;
  const Nanos length =
      std::clamp(view().length(), span.length(), std::max(span.length() * widest_in_items, narrowest_view));
  const Interval drawn = excerpt_.only.value_or(view());
  if (length == view().length() && overlap(span, drawn) == span) return;
  const Nanos begin = span.begin - (length - span.length()) / 2;
  move_to(panned({begin, begin + length}, 0, limits()));
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
  if (run()->analysis.regions.empty() ||
      (event->modifiers() & (Qt::ControlModifier | Qt::AltModifier)) != 0) {
    QWidget::keyPressEvent(event);
    return;
  }
  const auto zoom = [&](double factor) {
    const std::optional<Pick>& pick = selection().pick;
    const bool keeps_pick = pick && view().contains(pick->item.activity.span.begin);
    const Nanos anchor = keeps_pick ? pick->item.activity.span.begin : view().begin + view().length() / 2;
    move_to(zoomed(view(), anchor, factor, limits()));
  };
  switch (event->key()) {
    case Qt::Key_W:
    case Qt::Key_Up: zoom(1 / 1.4); break;
    case Qt::Key_S:
    case Qt::Key_Down: zoom(1.4); break;
    case Qt::Key_A:
    case Qt::Key_Left: move_to(panned(view(), -view().length() / 8, limits())); break;
    case Qt::Key_D:
    case Qt::Key_Right: move_to(panned(view(), view().length() / 8, limits())); break;
    case Qt::Key_F:
    case Qt::Key_Home: move_to(limits()); break;
    case Qt::Key_Z: zoom_to_selection(); break;
    case Qt::Key_R: model_.set_range(view()); break;
    case Qt::Key_N: pick_next_match(); break;
    case Qt::Key_Escape:
      model_.set_pick(std::nullopt);
      model_.set_range(std::nullopt);
      break;
    default: QWidget::keyPressEvent(event);
  }
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  if (run()->analysis.regions.empty()) {
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawText(rect(), Qt::AlignCenter,
                     "Every call and command appears here as it happens.\nPress Run, or drop a .cltare file "
                     "on the window.");
    return;
  }
  make_painter().paint(painter);
  if (!hasFocus()) return;
  painter.setClipping(false);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(palette().color(role::accent), 1.5));
  painter.setBrush(Qt::NoBrush);
  painter.drawRoundedRect(QRectF(visibleRegion().boundingRect()).adjusted(0.75, 0.75, -0.75, -0.75), 4, 4);
}

void TimelineView::wheelEvent(QWheelEvent* event) {
  constexpr double notch = 120;
  const Viewport viewport = make_painter().viewport();

  const Nanos anchor = viewport.time_at(std::max(event->position().x(), viewport.left));
  const Interval closer = zoomed(view(), anchor, std::pow(1.4, -event->angleDelta().y() / notch), limits());
  move_to(panned(closer, viewport.time_at(viewport.left - event->angleDelta().x()) - view().begin, limits()));
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || run()->analysis.regions.empty()) return;
  const bool is_on_axis = event->position().y() < fontMetrics().height();
  drag_ = {event->position().x(), view(), is_on_axis || event->modifiers().testFlag(Qt::ShiftModifier)};
  setCursor(drag_->selects ? Qt::SplitHCursor : Qt::ClosedHandCursor);
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
  const TimelinePainter painter = make_painter();
  const double x = event->position().x();
  if (drag_) {
    drag_->has_moved = drag_->has_moved || std::abs(x - drag_->x) > 3;
    if (!drag_->has_moved) return;
    const Nanos from = painter.viewport().time_at(drag_->x);
    const Nanos to = painter.viewport().time_at(x);
    if (drag_->selects) {
      model_.set_range(overlap({std::min(from, to), std::max(from, to)}, view()));
    } else {
      move_to(panned(drag_->view, from - to, limits()));
    }
  } else if (const std::string tip = painter.tip_at(event->position()); !tip.empty()) {
    QToolTip::showText(event->globalPosition().toPoint(), as_markup(to_qt(tip)), this, rect());
  } else {
    QToolTip::hideText();
  }
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
  if (drag_ && !drag_->has_moved) {
    model_.set_pick(make_painter().item_at(event->position()));
    if (!selection().pick) model_.set_range(std::nullopt);
  }
  drag_.reset();
  setCursor(Qt::OpenHandCursor);
}

}  // namespace cltare
