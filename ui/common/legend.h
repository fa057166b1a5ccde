#pragma once

#include <QColor>
#include <QWidget>
#include <functional>
#include <vector>

namespace cltare {

struct LegendEntry {
  QColor colour;
  QString text;
  QString tip;
  bool is_striped = false;
  /// Instead of a box of `colour`.
  std::function<void(QPainter&, const QRectF& place, const QPalette&)> draw_swatch;
};

/// Swatches with their text, flowing over as many lines as they need. Qt Charts' legend cuts them short.
class Legend : public QWidget {
 public:
  /// It keeps room for one line, so that the chart above doesn't jump as entries come and go.
  Legend();

  void set_entries(std::vector<LegendEntry> entries);

  [[nodiscard]] int heightForWidth(int width) const override;

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  [[nodiscard]] std::vector<QRect> places(int width) const;
  [[nodiscard]] int line_height() const;

  std::vector<LegendEntry> entries_;
};

}  // namespace cltare
