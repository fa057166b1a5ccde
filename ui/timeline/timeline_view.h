#pragma once

#include <QWidget>
#include <optional>

#include "ui/model/selection.h"

namespace cltare {

class TimelinePainter;

/// The lanes, to be moved and picked from by mouse or keys. It is painted by hand because Qt Charts takes
/// seconds for this many items.
class TimelineView : public QWidget {
  Q_OBJECT

 public:
  explicit TimelineView(SelectionModel& model);

  void show_run(SnapshotPointer run, Interval view);
  [[nodiscard]] const SnapshotPointer& run() const { return model_.run(); }
  [[nodiscard]] Interval view() const { return view_; }
  [[nodiscard]] const Selection& selection() const { return model_.selection(); }

  void move_to(Interval view);
  /// To the range, or else the picked item. With neither, to everything.
  void zoom_to_selection();
  /// Picks the filter's next match and brings it into view. False if it has none.
  bool pick_next_match();

  [[nodiscard]] QSize sizeHint() const override;
  [[nodiscard]] QSize minimumSizeHint() const override;

 Q_SIGNALS:
  void moved_by_user();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  struct Drag {
    double x;
    Interval view;
    bool selects;
    bool has_moved = false;
  };

  [[nodiscard]] TimelinePainter make_painter() const;
  [[nodiscard]] Interval limits() const;

  SelectionModel& model_;
  Interval view_;
  std::optional<Drag> drag_;
};

}  // namespace cltare
