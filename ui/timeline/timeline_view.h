#pragma once

#include <QWidget>
#include <optional>

#include "ui/run/snapshot.h"

namespace cltare {

class TimelinePainter;

/// The span of all that a run recorded.
Interval whole_span(const Snapshot& run);

/// The lanes, with wheel zoom, drag to pan and tooltips. It is painted by hand because Qt Charts takes
/// seconds for this many items.
class TimelineView : public QWidget {
  Q_OBJECT

 public:
  TimelineView();

  void show_run(SnapshotPointer run, Interval view);
  [[nodiscard]] const SnapshotPointer& run() const { return run_; }
  [[nodiscard]] Interval view() const { return view_; }

  [[nodiscard]] QSize sizeHint() const override;
  [[nodiscard]] QSize minimumSizeHint() const override;

 Q_SIGNALS:
  void moved_by_user();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  struct Drag {
    double x;
    Interval view;
  };

  [[nodiscard]] TimelinePainter make_painter() const;
  void move_to(Interval view);

  SnapshotPointer run_ = make_snapshot({});
  Interval view_;
  std::optional<Drag> drag_;
};

}  // namespace cltare
