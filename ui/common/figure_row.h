#pragma once

#include <QWidget>
#include <array>
#include <vector>

#include "core/model/key_figure.h"

class QLabel;

namespace cltare {

/// A result's first four key figures, each large on a card of its own.
class FigureRow : public QWidget {
 public:
  FigureRow();

  void show_figures(const std::vector<KeyFigure>& figures);

 private:
  struct Labels {
    QWidget* card;
    QLabel* caption;
    QLabel* value;
    QLabel* detail;
  };

  std::array<Labels, 4> labels_{};
};

}  // namespace cltare
