#pragma once

#include <QWidget>

#include "ui/timeline/excerpt.h"

class QScrollArea;

namespace cltare {

/// A card for each finding, in their order.
class FindingsPanel : public QWidget {
  Q_OBJECT

 public:
  FindingsPanel();

  void show_run(const Shown& shown);

 Q_SIGNALS:
  /// A card was clicked.
  void place_chosen(const cltare::Excerpt& place);

 private:
  QScrollArea* scroller_;
  bool is_waiting_ = false;
};

}  // namespace cltare
