#include "ui/budget/budget_chart.h"

#include <QBarCategoryAxis>
#include <QBarSet>
#include <QBoxLayout>
#include <QEvent>
#include <QHorizontalStackedBarSeries>
#include <QLabel>
#include <QToolTip>
#include <QValueAxis>

#include "core/model/text.h"
#include "ui/common/category_style.h"
#include "ui/common/chart_view.h"
#include "ui/common/legend.h"
#include "ui/common/plain_text.h"
#include "ui/common/time_axis.h"

namespace cltare {
namespace {

Nanos time_of(const Budget& budget, const Segment& kind) {
  const Nanos inferred = budget.inferred(kind.category);
  return kind.inferred ? inferred : budget[kind.category] - inferred;
}

QString describe(const Bar& bar, const Segment& kind) {
  const Nanos time = time_of(bar.budget, kind);
  return to_qt(bar.name + "\n" + segment_name(kind.category, kind.inferred) + ": " + format_duration(time) +
               " (" + format_percent(fraction(time, bar.budget.wall())) + ")\n" +
               std::string(meaning(kind.category)));
}

LegendEntry legend_entry(const QPalette& palette, const Segment& kind, const Budget& whole, Scale scale) {
  const Nanos time = time_of(whole, kind);
  std::string text = segment_name(kind.category, kind.inferred);
  if (time > 0)
    text +=
        " " + (scale == Scale::time ? format_duration(time) : format_percent(fraction(time, whole.wall())));
  return {category_brush(palette, kind.category, kind.inferred), to_qt(text), to_qt(meaning(kind.category))};
}

}  // namespace

BudgetChart::BudgetChart()
    : title_(bold_label()), subtitle_(plain_label()), view_(new ChartView), legend_(new Legend(3)) {
  setAutoFillBackground(true);
  setBackgroundRole(QPalette::Base);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(8, 6, 8, 4);
  column->setSpacing(1);
  for (QLabel* label : {title_, subtitle_}) {
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    column->addWidget(label);
  }
  column->addWidget(view_, 1);
  column->addWidget(legend_);
}

void BudgetChart::show_bars(const BarGroup& group, Scale scale) {
  if (group == group_ && scale == scale_) return;
  group_ = group;
  scale_ = scale;
  title_->setText(to_qt(group.title));
  subtitle_->setText(to_qt(group.subtitle));
  setAccessibleName(title_->text());
  setAccessibleDescription(subtitle_->text());
  rebuild();
}

void BudgetChart::resizeEvent(QResizeEvent* /*event*/) {
  rebuild();  // The names and the number of ticks depend on the width.
}

void BudgetChart::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) rebuild();
}

QBarSet* BudgetChart::make_set(const Segment& kind, Nanos unit) const {
  auto* set = new QBarSet(to_qt(segment_name(kind.category, kind.inferred)));
  set->setBrush(category_brush(palette(), kind.category, kind.inferred));
  set->setPen(QPen(Qt::transparent, 0));
  // Qt Charts stacks its categories from the bottom up.
  const std::vector<Bar> bars(group_.bars.rbegin(), group_.bars.rend());
  for (const Bar& bar : bars) {
    const Nanos time = time_of(bar.budget, kind);
    set->append(scale_ == Scale::time ? fraction(time, unit) : 100 * fraction(time, bar.budget.wall()));
  }
  connect(set, &QBarSet::hovered, set, [bars, kind](bool is_inside, int index) {
    QToolTip::showText(QCursor::pos(), is_inside ? as_markup(describe(bars[index], kind)) : QString());
  });
  return set;
}

QStringList BudgetChart::bar_names() const {
  QStringList names;
  for (const Bar& bar : group_.bars) {
    QString name = as_markup(fontMetrics().elidedText(to_qt(bar.name), Qt::ElideRight, width() * 3 / 8));
    while (names.contains(name)) name += "<i></i>";  // The axis drops a name that it already has.
    names.prepend(name);
  }
  return names;
}

void BudgetChart::rebuild() {
  Budget all;
  Nanos longest = 0;
  for (const Bar& bar : group_.bars) {
    all += bar.budget;
    longest = std::max(longest, bar.budget.wall());
  }
  std::vector<LegendEntry> entries;
  for (const Segment& kind : all.segments())
    entries.push_back(
        legend_entry(palette(), kind, group_.has_whole ? group_.bars[0].budget : Budget{}, scale_));
  legend_->set_entries(std::move(entries));
  if (longest == 0) {
    view_->clear();
    return;
  }

  const TimeUnit unit = unit_for(longest);
  auto* series = new QHorizontalStackedBarSeries;
  series->setBarWidth(group_.bars.size() > 1 ? 0.7 : 0.45);
  for (const Segment& kind : all.segments()) series->append(make_set(kind, unit.size));
  const Nanos step = round_step(longest, std::max(3, width() / 110));
  QValueAxis* values = scale_ == Scale::time
                           ? ChartView::value_axis(fraction(longest, unit.size), fraction(step, unit.size),
                                                   ChartView::format_with(unit.name))
                           : ChartView::value_axis(100, 25, "%g%%");
  auto* names = new QBarCategoryAxis;
  names->append(bar_names());
  view_->show_series(series, values, names);
}

BudgetCharts::BudgetCharts(bool has_iterations) : first_(new BudgetChart), steady_(new BudgetChart) {
  first_->setObjectName("First run chart");
  steady_->setObjectName("Steady state chart");
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->addWidget(first_, 1);
  row->addWidget(steady_, 1);
  if (!has_iterations) steady_->hide();
}

void BudgetCharts::show_groups(const BarGroup& left, const BarGroup& right, Scale scale) {
  first_->show_bars(left, scale);
  steady_->show_bars(right, scale);
}

void BudgetCharts::show_run(const Shown& shown, Scale scale) {
  const bool awaits_program = steady_->isHidden() && !shown.current->is_program();
  first_->show_bars(
      awaits_program ? BarGroup{"The program", "From its start to its end."} : first_run_bars(shown), scale);
  steady_->show_bars(steady_bars(shown), scale);
}

}  // namespace cltare
