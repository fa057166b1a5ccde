#pragma once

#include <QWidget>

#include "ui/budget/budget_bars.h"

class QBarSet;
class QLabel;

namespace cltare {

class ChartView;
class Legend;

enum class Scale : std::uint8_t { time, percent };

/// A group of stacked bars on an axis of its own. Its legend gives the whole job's times, so that a
/// segment too thin to see can still be read.
class BudgetChart : public QWidget {
 public:
  BudgetChart();

  void show_bars(const BarGroup& group, Scale scale);
  [[nodiscard]] const BarGroup& group() const { return group_; }

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void changeEvent(QEvent* event) override;

 private:
  void rebuild();
  [[nodiscard]] QBarSet* make_set(const Segment& kind, Nanos unit) const;
  [[nodiscard]] QStringList bar_names() const;

  BarGroup group_;
  Scale scale_ = Scale::time;
  QLabel* title_;
  QLabel* subtitle_;
  ChartView* view_;
  Legend* legend_;
};

/// The first run beside the steady state. One axis for both would leave the second a sliver.
class BudgetCharts : public QWidget {
 public:
  explicit BudgetCharts(bool has_iterations);
  void show_run(const Shown& shown, Scale scale);
  /// `right` is only shown with iterations.
  void show_groups(const BarGroup& left, const BarGroup& right, Scale scale);

 private:
  BudgetChart* first_;
  BudgetChart* steady_;
};

}  // namespace cltare
