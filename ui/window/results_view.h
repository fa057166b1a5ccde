#pragma once

#include <QSplitter>

#include "ui/model/selection.h"
#include "ui/model/task_runner.h"

class QTabWidget;

namespace cltare {

class BudgetPanel;
class ExportButtons;
class FileActions;
class FindingsPanel;
class IterationsChart;
class TimelinePanel;
class TotalsView;

/// One run's timeline, bars, tables and findings, for a job or a traced program.
class ResultsView : public QSplitter {
  Q_OBJECT

 public:
  /// A program's `output` takes the place of a job's distribution. It is null for a job.
  ResultsView(SelectionModel& selection, FileActions& files, QWidget* output);

  void show_run(const Shown& shown);
  void focus_search();

 Q_SIGNALS:
  void failed(const QString& message);

 private:
  QWidget* make_side_column(FileActions& files, QWidget* output);

  void show_range();
  void show_totals(const std::vector<DeviceInfo>& devices, const std::vector<Total>& kernels,
                   const std::vector<Total>& calls, bool are_selected);
  void show_name(const std::string& name);

  SelectionModel& selection_;
  Shown shown_;
  TimelinePanel* timeline_;
  BudgetPanel* budget_;
  QTabWidget* summaries_;
  TotalsView* kernels_;
  TotalsView* calls_;
  FindingsPanel* findings_;
  IterationsChart* iterations_ = nullptr;
  std::vector<ExportButtons*> export_buttons_;
  TaskRunner tasks_;
};

}  // namespace cltare
