#pragma once

#include <QSlider>

#include "core/analysis/split_curve.h"

namespace cltare {

/// The first device's share, as a slider in the two devices' colours. Above it, on the same axis, each split
/// that was measured has a dot at the height of its time.
class SplitSlider : public QSlider {
  Q_OBJECT

 public:
  SplitSlider();

  void show_curve(const SplitCurve& curve);
  [[nodiscard]] const SplitCurve& curve() const { return curve_; }
  /// Lets the handle rest only at these, as for a recording. With none it moves freely.
  void set_stops(std::vector<double> percents);
  /// Without a signal. It can be finer than the slider's steps.
  void show_percent(double percent);
  [[nodiscard]] double percent() const { return percent_; }
  [[nodiscard]] QPointF position_of(const SplitPoint& point) const {
    return {x_of(point.percent), y_of(point.time)};
  }

 Q_SIGNALS:
  /// By the user, with the mouse or the keys.
  void moved();

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  [[nodiscard]] double x_of(double percent) const;
  [[nodiscard]] double y_of(Nanos time) const;
  [[nodiscard]] double track_y() const;
  /// Null if none is near.
  [[nodiscard]] const SplitPoint* dot_at(QPointF position) const;
  [[nodiscard]] double nearest_stop(double percent) const;
  void step_to(int value);
  void paint_axis(QPainter& painter) const;
  void paint_track(QPainter& painter) const;
  void paint_curve(QPainter& painter) const;
  void paint_labels(QPainter& painter) const;

  SplitCurve curve_;
  Interval times_;  ///< From the bottom of the curve's room to its top.
  double percent_ = 50;
  std::vector<double> stops_;  ///< In order.
};

}  // namespace cltare
