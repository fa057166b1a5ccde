#include "ui/budget/bars_view.h"

#include <QBarCategoryAxis>
#include <QBarSet>
#include <QHelpEvent>
#include <QHorizontalStackedBarSeries>
#include <QToolTip>
#include <QValueAxis>
#include <ranges>

#include "core/model/text.h"
#include "ui/common/plain_text.h"
#include "ui/common/time_axis.h"
#include "ui/look/category_style.h"
#include "ui/look/theme.h"

namespace cltare {

QColor colour_of(const BarPart& part, const QPalette& palette) {
  return part.is_other_overhead() ? QColor(other_overhead_colour)
                                  : category_colour(palette, part.kinds[0].category);
}

BarsView::BarsView() {
  setViewportUpdateMode(FullViewportUpdate);
}

void BarsView::show_bars(const BarGroup& group, Scale scale, bool holds_axis) {
  Nanos axis_end = holds_axis ? axis_end_ : 0;
  for (const Bar& bar : group.bars) axis_end = std::max(axis_end, bar.budget.wall());
  if (group == group_ && scale == scale_ && axis_end == axis_end_) return;
  group_ = group;
  scale_ = scale;
  axis_end_ = axis_end;
  parts_ = parts_of(group, scale);
  QStringList description;
  for (const Bar& bar : group.bars) {
    description << to_qt(bar.name);
    for (const BarPart& part : parts_) description << to_qt(part.describe(bar.budget));
  }
  setAccessibleName(to_qt(group.title));
  setAccessibleDescription(description.join('\n'));
  rebuild();
}

void BarsView::resizeEvent(QResizeEvent* event) {
  ChartView::resizeEvent(event);
  rebuild();  // The room for names and the number of ticks depend on the size.
}

/// As a share of a bar's row.
double BarsView::bar_thickness() const {
  const double line = fontMetrics().height();
  return std::clamp(2.8 * line * static_cast<double>(group_.bars.size()) / (height() - 1.5 * line), 0.1, 0.8);
}

void BarsView::rebuild() {
  viewport()->update();
  if (parts_.empty()) {
    clear();
    return;
  }
  const TimeUnit unit = unit_for(axis_end_);
  auto* series = new QHorizontalStackedBarSeries;
  series->setBarWidth(bar_thickness());
  for (const BarPart& part : parts_) {
    auto* set = new QBarSet(to_qt(part.name()));
    set->setBrush(colour_of(part, palette()));
    set->setPen(QPen(Qt::transparent, 0));
    // Qt Charts stacks its rows from the bottom up.
    for (const Bar& bar : group_.bars | std::views::reverse) {
      const Nanos time = part.time_in(bar.budget);
      set->append(scale_ == Scale::time ? fraction(time, unit.size)
                                        : 100 * fraction(time, bar.budget.wall()));
    }
    series->append(set);
  }
  auto* rows = new QBarCategoryAxis;
  int name_width = 0;
  for (const Bar& bar : group_.bars) {
    rows->append(QString::number(rows->count()));
    name_width = std::max({name_width, QFontMetrics(bold(font())).horizontalAdvance(to_qt(bar.name)),
                           fontMetrics().horizontalAdvance(to_qt(bar.tag))});
  }
  rows->setVisible(false);
  chart()->setMargins({std::min(name_width + 2, width() / 3), 0, 0, 0});
  const Nanos step = round_step(axis_end_, std::max(3, (width() - name_width) / 80));
  QValueAxis* values = scale_ == Scale::time ? value_axis(fraction(axis_end_, unit.size),
                                                          fraction(step, unit.size), format_with(unit.name))
                                             : value_axis(100, 25, "%g%%");
  show_series(series, values, rows);
}

std::vector<QRectF> BarsView::boxes_of(std::size_t bar) const {
  const QRectF plot = chart()->mapRectToScene(chart()->plotArea());
  const double row = plot.height() / static_cast<double>(group_.bars.size());
  const Budget& budget = group_.bars[bar].budget;
  QRectF box(plot.left(), plot.top() + row * (static_cast<double>(bar) + (1 - bar_thickness()) / 2), 0,
             row * bar_thickness());
  std::vector<QRectF> boxes;
  for (const BarPart& part : parts_) {
    box.moveLeft(box.right());
    box.setWidth(plot.width() *
                 fraction(part.time_in(budget), scale_ == Scale::time ? axis_end_ : budget.wall()));
    boxes.push_back(box);
  }
  return boxes;
}

void BarsView::drawForeground(QPainter* painter, const QRectF& /*area*/) {
  for (std::size_t index = 0; !parts_.empty() && index < group_.bars.size(); ++index) {
    const Bar& bar = group_.bars[index];
    const std::vector<QRectF> boxes = boxes_of(index);
    draw_name(*painter, bar, {0, boxes[0].top(), boxes[0].left() - 5, boxes[0].height()});
    painter->setFont(font());
    for (std::size_t part = 0; part < parts_.size(); ++part)
      draw_value(*painter, bar, parts_[part], boxes[part]);
  }
}

void BarsView::draw_name(QPainter& painter, const Bar& bar, const QRectF& place) const {
  const auto draw = [&](const std::string& text, double shift, QPalette::ColorRole colour) {
    painter.setPen(palette().color(colour));
    painter.drawText(place.translated(0, shift), Qt::AlignVCenter | Qt::TextDontClip,
                     elided(to_qt(text), painter.fontMetrics(), static_cast<int>(place.width())));
  };
  const double half_line = bar.tag.empty() ? 0 : 0.42 * fontMetrics().height();
  painter.setFont(bar.tag.ends_with("last") ? bold(font()) : font());
  draw(bar.name, -half_line, QPalette::Text);
  QFont small = font();
  small.setPointSizeF(0.88 * small.pointSizeF());
  painter.setFont(small);
  draw(bar.tag, half_line, role::quiet);
}

void BarsView::draw_value(QPainter& painter, const Bar& bar, const BarPart& part, const QRectF& box) const {
  const Segment& kind = part.kinds[0];
  const QColor colour = colour_of(part, palette());
  if (kind.inferred && !part.is_other_overhead()) paint_stripes(painter, box, colour);
  const Nanos time = part.time_in(bar.budget);
  const QString value = to_qt(scale_ == Scale::time ? format_duration(time)
                                                    : format_percent(fraction(time, bar.budget.wall())));
  const QString name =
      kind.inferred && kind.category == Category::compile ? "hidden compile" : to_qt(part.name());
  painter.setPen(text_colour_on(colour));
  for (const QString& text : {QString(name + " " + value), value}) {
    if (fontMetrics().horizontalAdvance(text) + 4 > box.width() || box.height() < fontMetrics().ascent())
      continue;
    painter.drawText(box, Qt::AlignCenter | Qt::TextDontClip, text);
    break;
  }
}

std::string BarsView::tip_at(QPointF position) const {
  for (std::size_t index = 0; !parts_.empty() && index < group_.bars.size(); ++index) {
    const Bar& bar = group_.bars[index];
    const std::vector<QRectF> boxes = boxes_of(index);
    if (position.y() < boxes[0].top() || position.y() > boxes[0].bottom()) continue;
    // The name's tooltip lists every part, since a sliver is hard to point at.
    const bool is_on_name = position.x() < boxes[0].left();
    std::vector<std::string> lines{(bar.tip.empty() ? bar.name : bar.tip) + ": " +
                                   format_duration(bar.budget.wall())};
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      if (boxes[part].width() > 0 && (is_on_name || boxes[part].adjusted(-2, 0, 2, 0).contains(position)))
        lines.push_back(parts_[part].describe(bar.budget));
    }
    return join(lines, "\n");
  }
  return "";
}

bool BarsView::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return ChartView::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const std::string tip = tip_at(mapToScene(help->pos()));
  QToolTip::showText(help->globalPos(), tip.empty() ? QString() : as_markup(to_qt(tip)), this);
  return true;
}

}  // namespace cltare
