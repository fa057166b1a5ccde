#include "ui/charts/experiments_chart.h"

#include <QBarCategoryAxis>
#include <QBarSet>
#include <QHorizontalStackedBarSeries>
#include <QValueAxis>
#include <ranges>

#include "core/model/text.h"
#include "core/report/inspection_report.h"
#include "core/report/inspection_words.h"
#include "ui/common/plain_text.h"
#include "ui/look/category_style.h"
#include "ui/look/theme.h"

namespace cltare {

ExperimentsChart::ExperimentsChart() {
  setViewportUpdateMode(FullViewportUpdate);
  setMinimumHeight(5 * fontMetrics().height());
}

void ExperimentsChart::show_experiments(const Inspection& inspection, const KernelVerdict& verdict) {
  all_.clear();
  QStringList description;
  for (const Experiment* one : ranked_experiments(inspection)) {
    const bool is_advised =
        one == verdict.best || std::ranges::count(verdict.findings, one, &KernelFinding::experiment) > 0;
    Row row{to_qt(name_of(*one)), to_qt(describe_result(*one)), 0, is_advised ? Role::advised : Role::other};
    if (!one->has_right_result()) row.role = Role::wrong;
    if (one == inspection.original()) row.role = Role::original;
    if (!one->rejection) {
      row.time = one->best_estimate();
      const QString time = to_qt(format_duration(row.time));
      row.outcome = one->agreement.match == Agreement::Match::same ? time : time + ", " + row.outcome;
    }
    description << row.name + ": " + row.outcome;
    // The user's own edit must be among those that fit.
    all_.insert(one->edited_file.empty() ? all_.end() : all_.begin(), row);
  }
  setAccessibleDescription(description.join('\n'));
  setToolTip(all_.empty() ? QString() : as_markup(accessibleDescription()));
  rebuild();
}

void ExperimentsChart::resizeEvent(QResizeEvent* event) {
  ChartView::resizeEvent(event);
  rebuild();
}

void ExperimentsChart::rebuild() {
  viewport()->update();
  const auto room = static_cast<std::size_t>(std::max(2, height() / (fontMetrics().height() + 6)));
  const auto original = std::ranges::find(all_, Role::original, &Row::role);
  shown_.assign(all_.begin(), all_.begin() + static_cast<std::ptrdiff_t>(std::min(room, all_.size())));
  if (original == all_.end()) {
    shown_.clear();
    clear();
    return;
  }
  if (original - all_.begin() >= std::ssize(shown_)) shown_.back() = *original;
  // One very slow change would leave the others no room, so its bar is cut short.
  axis_end_ = std::clamp(std::ranges::max(shown_, {}, &Row::time).time, Nanos{1},
                         3 * std::max<Nanos>(original->time, 1));
  auto* series = new QHorizontalStackedBarSeries;
  series->setBarWidth(
      std::min(0.75, 1.6 * fontMetrics().height() * static_cast<double>(shown_.size()) / height()));
  for (const auto& [kind, colour] : {std::pair(Role::advised, palette().color(role::good)),
                                     {Role::original, faint(palette(), 0.5)},
                                     {Role::other, category_colour(palette(), Category::compute)},
                                     {Role::wrong, tint(palette(), palette().color(role::bad), 0.4)}}) {
    auto* set = new QBarSet({});
    set->setBrush(colour);
    set->setPen(QPen(Qt::transparent, 0));
    for (const Row& row : shown_ | std::views::reverse)
      set->append(row.role == kind ? std::min(fraction(row.time, axis_end_), 1.0) : 0);
    series->append(set);
  }
  auto* rows = new QBarCategoryAxis;
  int name_width = 0;
  for (const Row& row : shown_) {
    rows->append(QString::number(rows->count()));
    name_width = std::max(name_width, QFontMetrics(bold(font())).horizontalAdvance(row.name));
  }
  chart()->setMargins({std::min(name_width + 10, width() * 2 / 5), 0, width() * 3 / 10, 0});
  QValueAxis* values = value_axis(1, 1, "%g");
  show_series(series, values, rows);
  for (QAbstractAxis* axis : chart()->axes()) axis->setVisible(false);
}

void ExperimentsChart::drawForeground(QPainter* painter, const QRectF& /*area*/) {
  const QRectF plot = chart()->mapRectToScene(chart()->plotArea());
  QRectF line(0, plot.top(), width(),
              plot.height() / static_cast<double>(std::max<std::size_t>(shown_.size(), 1)));
  const auto draw = [&](const QString& text, double left, double right, Qt::Alignment side) {
    painter->drawText(QRectF(left, line.top(), right - left, line.height()),
                      static_cast<int>(side | Qt::AlignVCenter),
                      elided(text, painter->fontMetrics(), static_cast<int>(right - left)));
  };
  for (const Row& row : shown_) {
    painter->setPen(palette().color(row.role == Role::wrong ? role::quiet : QPalette::Text));
    painter->setFont(row.role == Role::advised ? bold(font()) : font());
    draw(row.name, 0, plot.left() - 8, Qt::AlignRight);
    painter->setFont(font());
    draw((row.time > axis_end_ ? "… " : "") + row.outcome,
         plot.left() + plot.width() * std::min(fraction(row.time, axis_end_), 1.0) + 6, width(),
         Qt::AlignLeft);
    line.translate(0, line.height());
  }
}

}  // namespace cltare
