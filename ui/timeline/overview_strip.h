#pragma once

#include <QWidget>

#include "ui/model/snapshot.h"
#include "ui/timeline/viewport.h"

namespace cltare {

/// The whole run in a thin strip, with a frame around what the timeline shows. A click or a drag moves that.
class OverviewStrip : public QWidget {
  Q_OBJECT

 public:
  OverviewStrip();

  void show_run(SnapshotPointer run, Interval view);

 Q_SIGNALS:
  void view_chosen(cltare::Interval view);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void changeEvent(QEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  [[nodiscard]] Viewport viewport() const;
  void draw_picture();

  SnapshotPointer run_ = make_snapshot({});
  Interval view_;
  QImage picture_;  ///< Of the run, which doesn't change as the view moves.
};

}  // namespace cltare
