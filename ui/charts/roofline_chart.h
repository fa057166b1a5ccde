#pragma once

#include "core/analysis/kernel_verdict.h"
#include "ui/common/chart_view.h"

namespace cltare {

/// The speed that the device's memory and arithmetic allow, with the kernel as a dot below it.
class RooflineChart : public ChartView {
 public:
  RooflineChart();

  /// Empty unless it has counts and limits.
  void show_roofline(const Inspection& inspection, const KernelVerdict& verdict);

 protected:
  void drawForeground(QPainter* painter, const QRectF& area) override;

 private:
  /// Its place is in powers of ten.
  struct Label {
    QPointF place;
    QString text;
    QPalette::ColorRole colour = QPalette::Text;
  };

  void rebuild() override;

  QList<QPointF> roof_;
  std::vector<Label> limits_;
  std::vector<Label> dots_;
};

}  // namespace cltare
