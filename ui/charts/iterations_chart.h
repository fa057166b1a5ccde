#pragma once

#include <QWidget>
#include <vector>

#include "ui/model/snapshot.h"

class QLabel;

namespace cltare {

class ChartView;

struct Histogram {
  Nanos from = 0;
  Nanos bin_width = 1;
  std::vector<int> counts;
};

/// In at most about 30 bins with round edges. `times` is not empty.
Histogram histogram_of(const std::vector<Nanos>& times);

/// How the iterations' wall times are distributed, with their count and spread in words.
class IterationsChart : public QWidget {
 public:
  IterationsChart();

  void show_run(const Shown& shown);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void draw();

  std::optional<Steady> steady_;
  QLabel* spread_;
  ChartView* view_;
};

}  // namespace cltare
