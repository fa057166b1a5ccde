#pragma once

#include <QWidget>

#include "core/report/flame_graph.h"
#include "ui/common/legend.h"
#include "ui/model/selection.h"

namespace cltare {

/// A flame graph with the callers on top. A click chooses a box's lines, and a double click zooms in on it.
class FlameView : public QWidget {
  Q_OBJECT

 public:
  FlameView();

  /// It stays zoomed in on the same path, if that is still there.
  void show_flames(std::vector<Flame> flames);
  [[nodiscard]] const std::vector<Flame>& flames() const { return flames_; }
  /// Fades all that has no part in it.
  void select_line(const SiteChoice& line);
  /// Empty for one that is out of view.
  [[nodiscard]] QRectF box_of(const Flame& flame) const;
  [[nodiscard]] std::vector<LegendEntry> legend_entries() const;

 Q_SIGNALS:
  /// By the user.
  void line_chosen(const cltare::SiteChoice& line);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  [[nodiscard]] int row_height() const;
  [[nodiscard]] QColor colour_of(const Flame& flame) const;
  [[nodiscard]] std::optional<std::size_t> flame_at(QPointF point) const;
  void choose(std::size_t index);
  void zoom_to(std::size_t index);

  std::vector<Flame> flames_{1};
  std::vector<SiteId> chosen_;  ///< Sorted.
  std::size_t current_ = 0;
  std::size_t zoomed_ = 0;  ///< The flame that fills the width.
};

}  // namespace cltare
