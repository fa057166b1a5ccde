#pragma once

#include <QWidget>

#include "core/study/result.h"

namespace cltare {

class ChartPane;

/// One view of a study: its charts side by side, each with a title and a legend.
class StudyCharts : public QWidget {
  Q_OBJECT

 public:
  StudyCharts();

  void show_view(const View& view);

 Q_SIGNALS:
  void trial_chosen(std::size_t trial);

 private:
  std::vector<ChartPane*> panes_;
};

}  // namespace cltare
