#pragma once

#include <QFontMetrics>
#include <QPalette>
#include <QRectF>
#include <optional>

#include "ui/common/legend.h"
#include "ui/model/selection.h"
#include "ui/timeline/viewport.h"

class QPainter;

namespace cltare {

/// Lays out, paints and hit-tests one view of a run. It is made anew for each use.
class TimelinePainter {
 public:
  TimelinePainter(const Snapshot& run, Interval view, const QWidget& widget);

  /// The height at which every lane can hold text.
  static int natural_height(const Snapshot& run, const QFontMetrics& metrics);
  static std::vector<LegendEntry> legend_entries(const Snapshot& run, const QPalette& palette);

  [[nodiscard]] const Viewport& viewport() const { return viewport_; }
  [[nodiscard]] std::optional<Pick> item_at(QPointF point) const;
  void paint(QPainter& painter, const Selection& selection) const;

 private:
  struct Band {
    const Lane* lane;
    double top;
    double height;
  };

  [[nodiscard]] QRectF box_of(Interval span, double top, double height) const;
  [[nodiscard]] QRectF box_of(const Pick& pick) const;
  void paint_axis(QPainter& painter) const;
  void paint_cut_outs(QPainter& painter) const;
  void paint_heading(QPainter& painter, const Band& band) const;
  void paint_item(QPainter& painter, const Lane& lane, const Item& item, QRectF box) const;
  void paint_selection(QPainter& painter, const Selection& selection) const;

  const Snapshot& run_;
  QFontMetrics metrics_;
  QPalette palette_;
  QRectF area_;
  Viewport viewport_;
  std::vector<Band> bands_;
  std::array<QBrush, 2 * category_count> brushes_;  ///< Made once, since a frame has thousands of boxes.
  QColor outline_;
  QColor step_colour_;
};

}  // namespace cltare
