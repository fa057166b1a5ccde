#pragma once

#include "ui/common/legend.h"
#include "ui/timeline/excerpt.h"
#include "ui/timeline/row_painter.h"

namespace cltare {

/// Lays out, paints and hit-tests one excerpt. It is made anew for each use, and borrows its arguments.
class TimelinePainter {
 public:
  /// Beyond these, a lane's rows are folded into one, which shows a row only while an item in it is picked.
  static constexpr std::size_t most_rows = 16;

  TimelinePainter(const Excerpt& excerpt, const Selection& selection, const QWidget& widget);

  /// The height at which every row can hold text.
  static int natural_height(const Snapshot& run, const QFontMetrics& metrics);
  static std::vector<LegendEntry> legend_entries(const Excerpt& excerpt, const QPalette& palette);

  [[nodiscard]] const Viewport& viewport() const { return viewport_; }
  /// In a crowd of items, the longest.
  [[nodiscard]] std::optional<Pick> item_at(QPointF point) const;
  /// Empty if there is nothing to say.
  [[nodiscard]] std::string tip_at(QPointF point) const;
  void paint(QPainter& painter) const;

 private:
  /// A lane's place.
  struct Band {
    double top;
    double row_height;
    std::size_t slots;
  };
  struct Place {
    std::size_t lane;
    std::optional<std::size_t> row;  ///< None for the folded rows.
  };

  [[nodiscard]] std::optional<std::size_t> row_in(std::size_t lane, std::size_t slot) const;
  [[nodiscard]] std::optional<Place> place_at(double y) const;
  [[nodiscard]] QRectF slot_box(std::size_t lane, std::size_t slot) const;
  [[nodiscard]] QRectF box_of(const Pick& pick) const;
  [[nodiscard]] QRectF full_height_box(Interval span) const;
  void paint_axis(QPainter& painter) const;
  void paint_untimed_steps(QPainter& painter) const;
  void paint_iterations(QPainter& painter) const;
  void paint_names(QPainter& painter, std::size_t lane) const;
  void paint_selection(QPainter& painter) const;

  const Snapshot& run_;
  std::optional<Interval> only_;
  const Selection& selection_;
  QFont font_;
  QFontMetrics metrics_;
  QPalette palette_;
  QRectF area_;
  Viewport viewport_;
  RowPainter rows_;
  std::vector<Band> bands_;
};

}  // namespace cltare
