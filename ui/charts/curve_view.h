#pragma once

#include "ui/charts/chart_scale.h"
#include "ui/common/chart_view.h"
#include "ui/common/legend.h"

namespace cltare {

/// A study's curves. Qt Charts draws the axes and the lines, and this adds each dot with its interval.
class CurveView : public ChartView {
  Q_OBJECT

 public:
  CurveView();

  void show_chart(const Chart& content);
  [[nodiscard]] std::vector<LegendEntry> legend_entries() const;

  /// In the viewport.
  [[nodiscard]] QPointF position_of(std::size_t curve, const Dot& dot) const;

 Q_SIGNALS:
  void trial_chosen(std::size_t trial);

 protected:
  void drawForeground(QPainter* painter, const QRectF& area) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  void rebuild() override;
  [[nodiscard]] bool has_rows() const { return !content_.y.rows.empty(); }
  void fit_scales();
  /// In the scene.
  [[nodiscard]] QPointF point_of(std::size_t curve, double x, double y) const;
  void draw_row_names(QPainter& painter) const;
  void draw_interval(QPainter& painter, std::size_t curve, const Dot& dot) const;
  /// Null if none is near.
  [[nodiscard]] const Dot* dot_at(QPointF position) const;

  Chart content_;
  ChartScale x_;
  ChartScale y_;
};

}  // namespace cltare
