#include "ui/charts/study_charts.h"

#include <QBoxLayout>
#include <QLabel>

#include "ui/budget/budget_charts.h"
#include "ui/charts/curve_view.h"
#include "ui/common/plain_text.h"

namespace cltare {

/// Shows either kind of chart.
class ChartPane : public QWidget {
 public:
  ChartPane() {
    auto* column = new QVBoxLayout(curves_);
    column->setContentsMargins(0, 4, 0, 0);
    column->setSpacing(1);
    column->addWidget(title_);
    column->addWidget(view_, 1);
    column->addWidget(legend_);
    auto* both = new QVBoxLayout(this);
    both->setContentsMargins(0, 0, 0, 0);
    both->addWidget(curves_);
    both->addWidget(bars_);
  }

  [[nodiscard]] CurveView* view() const { return view_; }

  void show_chart(const Chart& chart) {
    curves_->setVisible(chart.bars.empty());
    bars_->setVisible(!chart.bars.empty());
    if (!chart.bars.empty()) {
      bars_->show_groups({{chart.title, chart.bars}},
                         chart.x.unit == Axis::Unit::percent ? Scale::percent : Scale::time);
      return;
    }
    title_->setText(to_qt(chart.title));
    view_->show_chart(chart);
    legend_->set_entries(view_->legend_entries());
  }

 private:
  QWidget* curves_ = new QWidget;
  QLabel* title_ = quiet(line_label());
  CurveView* view_ = new CurveView;
  Legend* legend_ = new Legend;
  BudgetCharts* bars_ = new BudgetCharts;
};

StudyCharts::StudyCharts() {
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->setSpacing(16);
}

void StudyCharts::show_view(const View& view) {
  while (panes_.size() < view.charts.size()) {
    ChartPane* pane = panes_.emplace_back(new ChartPane);
    static_cast<QHBoxLayout*>(layout())->addWidget(pane, 1);
    connect(pane->view(), &CurveView::trial_chosen, this, &StudyCharts::trial_chosen);
  }
  for (std::size_t index = 0; index < panes_.size(); ++index) {
    panes_[index]->setVisible(index < view.charts.size());
    if (index < view.charts.size()) panes_[index]->show_chart(view.charts[index]);
  }
}

}  // namespace cltare
