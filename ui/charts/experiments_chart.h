#pragma once

#include "core/analysis/kernel_verdict.h"
#include "ui/common/chart_view.h"

namespace cltare {

/// A bar for each experiment that fits, the fastest first, with its time and its result beside it.
class ExperimentsChart : public ChartView {
 public:
  ExperimentsChart();

  void show_experiments(const Inspection& inspection, const KernelVerdict& verdict);

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void drawForeground(QPainter* painter, const QRectF& area) override;

 private:
  enum class Role : std::uint8_t { advised, original, other, wrong };
  struct Row {
    QString name;
    QString outcome;
    Nanos time = 0;
    Role role = Role::other;
  };

  void rebuild() override;

  std::vector<Row> all_;
  std::vector<Row> shown_;
  Nanos axis_end_ = 0;
};

}  // namespace cltare
