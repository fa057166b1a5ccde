#pragma once

#include <QWidget>

#include "ui/budget/budget_chart.h"

class QPushButton;

namespace cltare {

/// The budget charts, with the buttons that choose their scale.
class BudgetPanel : public QWidget {
 public:
  explicit BudgetPanel(bool has_iterations);

  void show_run(const Shown& shown);
  [[nodiscard]] Scale scale() const { return scale_; }

  [[nodiscard]] QPushButton* export_button() const { return export_button_; }

 private:
  Shown shown_;
  Scale scale_ = Scale::time;
  BudgetCharts* charts_;
  QPushButton* export_button_;
};

}  // namespace cltare
