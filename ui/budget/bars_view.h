#pragma once

#include "ui/budget/budget_bars.h"
#include "ui/common/chart_view.h"

namespace cltare {

QColor colour_of(const BarPart& part, const QPalette& palette);

/// One group of stacked bars. Qt Charts draws the bars and the axis. This adds the names, the values and the
/// stripes, since Qt Charts can't leave out a label that doesn't fit.
class BarsView : public ChartView {
 public:
  BarsView();

  /// With `holds_axis`, the time axis doesn't shrink, so that a faster run draws a shorter bar.
  void show_bars(const BarGroup& group, Scale scale, bool holds_axis);
  [[nodiscard]] const BarGroup& group() const { return group_; }
  [[nodiscard]] const std::vector<BarPart>& parts() const { return parts_; }

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void drawForeground(QPainter* painter, const QRectF& area) override;
  bool viewportEvent(QEvent* event) override;

 private:
  void rebuild() override;
  [[nodiscard]] double bar_thickness() const;
  /// In the scene. A bar's parts are in the order of `parts_`.
  [[nodiscard]] std::vector<QRectF> boxes_of(std::size_t bar) const;
  void draw_name(QPainter& painter, const Bar& bar, const QRectF& place) const;
  void draw_value(QPainter& painter, const Bar& bar, const BarPart& part, const QRectF& box) const;
  [[nodiscard]] std::string tip_at(QPointF position) const;

  BarGroup group_;
  std::vector<BarPart> parts_;
  Scale scale_ = Scale::time;
  Nanos axis_end_ = 0;
};

}  // namespace cltare
