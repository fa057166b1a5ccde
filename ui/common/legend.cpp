#include "ui/common/legend.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include "ui/common/plain_text.h"
#include "ui/look/category_style.h"
#include "ui/look/flat_style.h"
#include "ui/look/theme.h"

namespace cltare {
namespace {

constexpr int swatch_side = 12;
constexpr int text_offset = swatch_side + 5;
constexpr int entry_gap = 14;
constexpr int least_entry_gap = 4;

}  // namespace

Legend::Legend() {
  QSizePolicy policy(QSizePolicy::Preferred, QSizePolicy::Preferred);
  policy.setHeightForWidth(true);
  setSizePolicy(policy);
  setMinimumHeight(line_height());
}

void Legend::set_entries(std::vector<LegendEntry> entries) {
  const int earlier_height = heightForWidth(width());
  entries_ = std::move(entries);
  setMinimumHeight(isVisible() ? heightForWidth(width()) : line_height());
  if (!isVisible() || heightForWidth(width()) != earlier_height) updateGeometry();
  update();
}

int Legend::line_height() const {
  return fontMetrics().height() + 3;
}

std::vector<QRect> Legend::places(int width) const {
  std::vector<QRect> result;
  // Closer together is better than a second line, which would move the chart above it.
  int spare = width;
  for (const LegendEntry& entry : entries_)
    spare -= text_offset + fontMetrics().horizontalAdvance(entry.text) + 1;
  const int gap = spare / std::max(1, static_cast<int>(entries_.size()) - 1);
  QPoint next(0, 0);
  for (const LegendEntry& entry : entries_) {
    const QSize size(text_offset + fontMetrics().horizontalAdvance(entry.text) + 1, line_height());
    if (next.x() > 0 && next.x() + size.width() > width) next = {0, next.y() + line_height()};
    result.emplace_back(next, size);
    next.rx() += size.width() + (gap >= least_entry_gap ? std::min(gap, entry_gap) : entry_gap);
  }
  return result;
}

int Legend::heightForWidth(int width) const {
  const std::vector<QRect> all = places(width);
  return std::max(line_height(), all.empty() ? 0 : all.back().bottom() + 1);
}

bool Legend::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const std::vector<QRect> all = places(width());
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (all[index].contains(help->pos())) {
      QToolTip::showText(help->globalPos(), as_markup(entries_[index].tip), this, all[index]);
    }
  }
  return true;
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const std::vector<QRect> all = places(width());
  for (std::size_t index = 0; index < all.size(); ++index) {
    const QRect& place = all[index];
    const QRect swatch(place.left(), place.center().y() - swatch_side / 2, swatch_side, swatch_side);
    if (entries_[index].draw_swatch) {
      entries_[index].draw_swatch(painter, swatch, palette());
    } else {
      const QColor& colour = entries_[index].colour;
      const bool is_pale = std::abs(colour.lightness() - palette().color(QPalette::Base).lightness()) < 30;
      paint_rounded(painter, swatch, 2, colour, is_pale ? faint(palette(), 0.3) : colour);
      if (entries_[index].is_striped) paint_stripes(painter, swatch, colour);
    }
    painter.setPen(palette().color(role::quiet));
    painter.drawText(place.adjusted(text_offset, 0, 0, 0), Qt::AlignVCenter, entries_[index].text);
  }
}

}  // namespace cltare
