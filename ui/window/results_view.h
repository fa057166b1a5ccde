#pragma once

#include <QSplitter>

#include "ui/run/snapshot.h"

class QPushButton;

namespace cltare {

class BudgetPanel;
class FileActions;
class FindingsPanel;
class IterationsChart;
class TimelinePanel;
class TotalsView;

/// One run's timeline, bars, tables and findings, for a job or a traced program.
class ResultsView : public QSplitter {
 public:
  /// A program's `output` takes the place of a job's distribution. It is null for a job.
  ResultsView(FileActions& files, QWidget* output);

  void show_run(const Shown& shown);

 private:
  QWidget* make_side_column(FileActions& files, QWidget* output);

  Shown shown_;
  TimelinePanel* timeline_;
  BudgetPanel* budget_;
  TotalsView* kernels_;
  TotalsView* calls_;
  FindingsPanel* findings_;
  IterationsChart* iterations_ = nullptr;
  std::vector<QPushButton*> export_buttons_;
};

}  // namespace cltare
