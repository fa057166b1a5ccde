#pragma once

#include <QChartView>

class QAbstractAxis;
class QValueAxis;

namespace cltare {

/// A chart in the palette's colours, with no title or legend of its own.
class ChartView : public QChartView {
 public:
  ChartView();

  void clear();

  /// Takes the series and the axes, and shows them.
  void show_series(QAbstractSeries* series, QAbstractAxis* across, QAbstractAxis* up);

  /// From 0 to `top`, with a line each `step`. `format` is printf's.
  static QValueAxis* value_axis(double top, double step, const QString& format);

  /// Puts the unit on each tick, since a low chart has no room for an axis title.
  static QString format_with(const QString& unit);

 protected:
  /// Called when the palette changes, since a series keeps the colours that it was made with.
  virtual void rebuild() {}
  void changeEvent(QEvent* event) override;

 private:
  void colour_axes();
};

}  // namespace cltare
