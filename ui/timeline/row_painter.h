#pragma once

#include <QFontMetrics>
#include <QPalette>
#include <QRectF>

#include "ui/model/selection.h"
#include "ui/timeline/stretches.h"
#include "ui/timeline/viewport.h"

class QPainter;

namespace cltare {

/// Paints rows of the timeline. An item that is wide enough is a box. The others go into columns, in which
/// each category is as high as its share of the time, so that the ink tells how busy a row is at any zoom.
class RowPainter {
 public:
  /// Nothing outside `shown` is painted. It borrows the run and the filter.
  RowPainter(const Snapshot& run, const Viewport& viewport, Interval shown, const ItemFilter& filter,
             const QWidget& widget);

  void paint(QPainter& painter, const Lane& lane, const Row& row, const QRectF& place) const;
  /// Only the colours, so that several rows can share a thin strip.
  void paint_work(QPainter& painter, const Lane& lane, const Row& row, const QRectF& place) const;

  /// The column at `time`, unless a box is there or it holds under two items.
  [[nodiscard]] std::optional<Summary> crowd_at(const Row& row, Nanos time) const;

 private:
  /// What one call of `paint` works on.
  struct Canvas {
    QPainter& painter;
    const Lane& lane;
    const Row& row;
    QRectF place;
  };
  using Categories = std::array<bool, category_count + 1>;

  [[nodiscard]] RowPicture picture_of(const Row& row, Interval span) const;
  [[nodiscard]] QRectF box_of(const Canvas& canvas, Interval span) const;
  [[nodiscard]] const QColor& colour_of(const Canvas& canvas, const Item& item) const;
  void paint_box(const Canvas& canvas, const Item& item) const;
  /// Gives the room for the boxes within it.
  [[nodiscard]] QRectF paint_stretch(const Canvas& canvas, const Stretch& stretch) const;
  void paint_column(const Canvas& canvas, const Summary& column, const Categories& matching) const;
  void paint_outlier(const Canvas& canvas, const Item& item) const;
  /// Gives the room for the columns, which is the whole row unless they would reach the label.
  [[nodiscard]] QRectF paint_label(const Canvas& canvas, const Stretch& stretch,
                                   const std::vector<Tally>& tallies) const;

  const Snapshot& run_;
  Viewport viewport_;
  Interval shown_;
  const ItemFilter& filter_;
  QFontMetrics metrics_;
  QFont small_font_;
  QPalette palette_;
  /// For each category, and last for time behind earlier work. Made once, since a frame has thousands of
  /// boxes.
  std::array<QColor, category_count + 1> colours_;
  QColor pale_;
};

}  // namespace cltare
