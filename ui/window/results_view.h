#pragma once

#include <QSplitter>

#include "ui/run/snapshot.h"
#include "ui/window/background.h"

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
  ResultsView(FileActions& files, QWidget* output);

  void show_run(const Shown& shown);
  void focus_search();

 Q_SIGNALS:
  void failed(const QString& message);

 private:
  QWidget* make_side_column(FileActions& files, QWidget* output);

  void show_range(const SnapshotPointer& run, std::optional<Interval> range);
  void show_totals(const Plan& plan, const std::vector<Total>& kernels, const std::vector<Total>& calls,
                   bool are_selected);
  void show_name(const std::string& name);

  Shown shown_;
  TimelinePanel* timeline_;
  BudgetPanel* budget_;
  QTabWidget* summaries_;
  TotalsView* kernels_;
  TotalsView* calls_;
  FindingsPanel* findings_;
  IterationsChart* iterations_ = nullptr;
  std::vector<ExportButtons*> export_buttons_;
  std::atomic<std::uint64_t> newest_range_ = 0;
  Background background_{1};  ///< Last, so that it is waited for first.
};

}  // namespace cltare
