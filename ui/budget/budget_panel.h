#pragma once

#include <QWidget>

#include "ui/budget/budget_chart.h"
#include "ui/common/export_buttons.h"

namespace cltare {

/// The budget charts, with the buttons that choose their scale.
class BudgetPanel : public QWidget {
 public:
  explicit BudgetPanel(bool has_iterations);

  void show_run(const Shown& shown);
  [[nodiscard]] Scale scale() const { return scale_; }

  [[nodiscard]] ExportButtons* export_buttons() const { return export_buttons_; }
  /// In place of the first chart, until it is none or another run is shown.
  void show_selection(std::optional<BarGroup> bars);
  [[nodiscard]] const std::optional<BarGroup>& selection() const { return selection_; }

 private:
  Shown shown_;
  Scale scale_ = Scale::time;
  BudgetCharts* charts_;
  ExportButtons* export_buttons_;
  std::optional<BarGroup> selection_;
};

}  // namespace cltare
