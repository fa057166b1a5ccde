#pragma once

#include <QWidget>

#include "ui/budget/budget_bars.h"
#include "ui/model/selection.h"
#include "ui/model/task_runner.h"

class QTabWidget;

namespace cltare {

class AdvicePanel;
class BudgetCharts;
class ExportButtons;
class FigureRow;
class FileActions;
class IterationsChart;
class FlameView;
class ProgramTabs;
class TimelinePanel;
class TotalsView;
class Veil;

/// One run, a job's or a traced program's: first the answer, then what to change, and then the evidence.
class ResultsView : public QWidget {
  Q_OBJECT

 public:
  struct Options {
    bool holds_axes = false;  ///< So that the run can be told from the one before by its length.
    bool can_try = false;     ///< The job's controls can follow advice.
  };

  /// `output` is a tab with what a program prints. It is null for a job.
  ResultsView(SelectionModel& selection, FileActions& files, QWidget* output);

  void show_run(const Shown& shown, Options options);
  [[nodiscard]] const Shown& shown() const { return shown_; }
  /// Dims results that no longer fit the controls.
  void set_stale(bool is_stale);
  [[nodiscard]] bool is_stale() const;
  void focus_search();
  /// Brings one of the tabs to the front.
  void turn_to(QWidget& tab);
  [[nodiscard]] AdvicePanel& advice() const { return *advice_; }

 Q_SIGNALS:
  void failed(const QString& message);

 private:
  void make_tabs(FileActions& files, QWidget* output);
  [[nodiscard]] std::vector<BarGroup> bar_groups() const;
  [[nodiscard]] const FlameView* flames_in_front() const;
  void show_range();
  void show_totals(const Totals& totals, bool holds_axes);
  void connect_lines();
  void show_name(const std::string& name);

  SelectionModel& selection_;
  bool is_for_jobs_;
  Shown shown_;
  Scale scale_ = Scale::time;
  std::optional<BarGroup> selected_bars_;  ///< They take the first chart's place.
  FigureRow* figures_;
  TimelinePanel* timeline_;
  QTabWidget* tabs_;
  BudgetCharts* bars_;
  TotalsView* kernels_;
  TotalsView* calls_;
  IterationsChart* iterations_;
  ProgramTabs* program_tabs_ = nullptr;
  ExportButtons* export_tab_;
  AdvicePanel* advice_;
  Veil* veil_;
  TaskRunner tasks_;
};

}  // namespace cltare
