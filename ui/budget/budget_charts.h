#pragma once

#include <QWidget>

#include "ui/budget/budget_bars.h"

class QLabel;

namespace cltare {

class BarsView;
class Legend;

/// One or two groups of bars side by side, over one legend. Each has an axis of its own, since one axis for a
/// first result and an iteration would leave the second a sliver.
class BudgetCharts : public QWidget {
 public:
  BudgetCharts();

  void show_groups(const std::vector<BarGroup>& groups, Scale scale, bool holds_axes = false);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  struct Pane {
    QWidget* box;
    QLabel* title;
    BarsView* bars;
  };

  void fill_legend();

  std::array<Pane, 2> panes_{};
  Legend* legend_;
};

}  // namespace cltare
