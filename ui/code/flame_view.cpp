#include "ui/code/flame_view.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include "core/model/text.h"
#include "ui/common/plain_text.h"
#include "ui/look/category_style.h"
#include "ui/look/theme.h"

namespace cltare {
namespace {

/// In `later`, the same path as far as it goes.
std::size_t same_flame(const std::vector<Flame>& earlier, std::size_t index,
                       const std::vector<Flame>& later) {
  if (index == 0) return 0;
  const std::size_t parent = same_flame(earlier, earlier[index].parent, later);
  const auto found = std::ranges::find_if(later, [&](const Flame& one) {
    return one.parent == parent && one.depth == earlier[index].depth && one.name == earlier[index].name;
  });
  return found != later.end() ? found - later.begin() : parent;
}

}  // namespace

FlameView::FlameView() {
  setFocusPolicy(Qt::StrongFocus);
}

void FlameView::show_flames(std::vector<Flame> flames) {
  zoomed_ = same_flame(flames_, zoomed_, flames);
  current_ = same_flame(flames_, current_, flames);
  flames_ = std::move(flames);
  zoom_to(zoomed_);
}

void FlameView::zoom_to(std::size_t index) {
  // A tower of slivers should not decide the height.
  const Nanos least_time = flames_[index].time / 100;
  zoomed_ = index;
  std::size_t depth = 0;
  for (const Flame& flame : flames_) {
    if (flame.time >= least_time && !box_of(flame).isEmpty()) depth = std::max(depth, flame.depth);
  }
  setMinimumHeight(static_cast<int>(depth + 1) * row_height());
  update();
}

void FlameView::select_line(const SiteChoice& line) {
  chosen_ = line.is_own_code ? std::vector<SiteId>{} : line.sites;
  std::ranges::sort(chosen_);
  update();
}

int FlameView::row_height() const {
  return fontMetrics().height() + 5;
}

QRectF FlameView::box_of(const Flame& flame) const {
  const Flame& zoomed = flames_[zoomed_];
  const auto x_of = [&](Nanos time) {
    return std::round(width() * std::clamp(fraction(time - zoomed.offset, zoomed.time), 0.0, 1.0));
  };
  const double left = x_of(flame.offset);
  return {left, static_cast<double>(flame.depth) * row_height(), x_of(flame.offset + flame.time) - left,
          row_height() - 1.0};
}

QColor FlameView::colour_of(const Flame& flame) const {
  const QColor colour = category_colour(palette(), flame.category);
  return flame.is_library ? tint(palette(), colour, 0.5) : colour;
}

std::vector<LegendEntry> FlameView::legend_entries() const {
  std::vector<LegendEntry> entries;
  for (const Flame& flame : flames_) {
    QString name = to_qt(segment_name(flame.category, flame.is_inferred));
    if (flame.is_library) name = "library";
    if (flame.category == Category::idle) name = "off a core";
    if (flame.category == Category::api) name = "OpenCL call";
    if (!box_of(flame).isEmpty() && std::ranges::count(entries, name, &LegendEntry::text) == 0)
      entries.push_back({colour_of(flame), name, {}, flame.is_inferred});
  }
  return entries;
}

void FlameView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  for (const Flame& flame : flames_) {
    QRectF box = box_of(flame);
    if (box.isEmpty()) continue;
    if (box.width() > 2) box.adjust(0, 0, -1, 0);
    const bool is_lit = chosen_.empty() || std::ranges::any_of(flame.sites, [&](SiteId site) {
                          return std::ranges::binary_search(chosen_, site);
                        });
    const QColor colour = is_lit ? colour_of(flame) : faint(palette(), 0.07);
    painter.fillRect(box, colour);
    if (flame.is_inferred && is_lit) paint_stripes(painter, box, colour);
    if (hasFocus() && &flame == &flames_[current_]) {
      painter.setPen(QPen(palette().color(role::accent), 2));
      painter.drawRect(box.adjusted(1, 1, -1, -1));
    }
    const int room = static_cast<int>(box.width()) - 8;
    if (room < 4 * fontMetrics().averageCharWidth()) continue;
    const QString both = to_qt(flame.name + "  " + format_duration(flame.time));
    painter.setPen(is_lit ? text_colour_on(colour) : palette().color(role::quiet));
    painter.drawText(box.adjusted(4, 0, 0, 0), Qt::AlignVCenter,
                     fontMetrics().horizontalAdvance(both) <= room
                         ? both
                         : elided(to_qt(flame.name), fontMetrics(), room));
  }
}

std::optional<std::size_t> FlameView::flame_at(QPointF point) const {
  const auto found = std::ranges::find_if(
      flames_, [&](const Flame& one) { return !box_of(one).isEmpty() && box_of(one).contains(point); });
  return found != flames_.end() ? std::optional<std::size_t>(found - flames_.begin()) : std::nullopt;
}

bool FlameView::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  std::string tip;
  if (const auto index = flame_at(help->pos())) {
    const Flame& flame = flames_[*index];
    tip = flame.name + "\n" + format_duration(flame.time) + ", " +
          format_percent(fraction(flame.time, flames_[0].time)) +
          " of all threads' and devices' time\nDouble-click to zoom " +
          (flame.depth <= flames_[zoomed_].depth ? "out" : "in");
  }
  QToolTip::showText(help->globalPos(), tip.empty() ? QString() : as_markup(to_qt(tip)), this);
  return true;
}

void FlameView::choose(std::size_t index) {
  current_ = index;
  update();
  Q_EMIT line_chosen({index > 0 ? flames_[index].sites : std::vector<SiteId>{}});
}

void FlameView::mousePressEvent(QMouseEvent* event) {
  choose(flame_at(event->position()).value_or(0));
}

void FlameView::mouseDoubleClickEvent(QMouseEvent* event) {
  const std::size_t index = flame_at(event->position()).value_or(0);
  zoom_to(index == zoomed_ ? 0 : index);
}

void FlameView::keyPressEvent(QKeyEvent* event) {
  const auto step = [&](std::ptrdiff_t direction, std::size_t depth) {
    for (std::size_t index = current_ + direction; index < flames_.size(); index += direction) {
      if (flames_[index].depth != depth || box_of(flames_[index]).isEmpty()) continue;
      choose(index);
      return;
    }
  };
  const std::size_t depth = flames_[current_].depth;
  switch (event->key()) {
    case Qt::Key_Left: step(-1, depth); break;
    case Qt::Key_Right: step(1, depth); break;
    case Qt::Key_Down: step(1, depth + 1); break;
    case Qt::Key_Up: choose(flames_[current_].parent); break;
    case Qt::Key_Return: zoom_to(current_); break;
    case Qt::Key_Escape:
      zoom_to(0);
      choose(0);
      break;
    default: QWidget::keyPressEvent(event);
  }
}

}  // namespace cltare
