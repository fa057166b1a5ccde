#include "ui/study/study_charts.h"

#include <QBoxLayout>
#include <QLabel>

#include "ui/budget/budget_chart.h"
#include "ui/common/plain_text.h"
#include "ui/study/curve_view.h"

namespace cltare {

/// Shows either kind of chart.
class ChartPane : public QWidget {
 public:
  ChartPane() {
    title_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* column = new QVBoxLayout(curves_);
    column->setContentsMargins(8, 6, 8, 4);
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
      bars_->show_bars({chart.title, "", chart.bars, false},
                       chart.x.unit == Axis::Unit::percent ? Scale::percent : Scale::time);
      return;
    }
    title_->setText(to_qt(chart.title));
    view_->show_chart(chart);
    legend_->set_entries(view_->legend_entries());
  }

 private:
  QWidget* curves_ = new QWidget;
  QLabel* title_ = bold_label();
  CurveView* view_ = new CurveView;
  Legend* legend_ = new Legend(2);
  BudgetChart* bars_ = new BudgetChart;
};

StudyCharts::StudyCharts() {
  setAutoFillBackground(true);
  setBackgroundRole(QPalette::Base);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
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
