#pragma once

#include <QWidget>
#include <optional>

#include "ui/model/selection.h"
#include "ui/model/task_runner.h"
#include "ui/timeline/excerpt.h"

namespace cltare {

class TimelinePainter;

/// The lanes, to be moved and picked from by mouse or keys. It is painted by hand because Qt Charts takes
/// seconds for this many items.
class TimelineView : public QWidget {
  Q_OBJECT

 public:
  explicit TimelineView(SelectionModel& model);

  void show_excerpt(const Excerpt& excerpt);
  [[nodiscard]] const Excerpt& excerpt() const { return excerpt_; }
  [[nodiscard]] const SnapshotPointer& run() const { return excerpt_.run; }
  [[nodiscard]] Interval view() const { return excerpt_.view; }
  [[nodiscard]] const Selection& selection() const { return model_.selection(); }

  void move_to(Interval target);
  /// To the range, or else the picked item. With neither, to everything.
  void zoom_to_selection();
  /// Looks for the filter's next match in the background, and then picks it and brings it into view.
  void pick_next_match();

  [[nodiscard]] QSize sizeHint() const override;
  [[nodiscard]] QSize minimumSizeHint() const override;

 Q_SIGNALS:
  void moved_by_user();
  void found_nothing();
  /// The match that was just picked is that one of so many.
  void counted(std::int64_t position, std::int64_t total);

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
  void bring_into_view(Interval span);

  SelectionModel& model_;
  Excerpt excerpt_;
  std::optional<Drag> drag_;
  TaskRunner searches_;
};

}  // namespace cltare
