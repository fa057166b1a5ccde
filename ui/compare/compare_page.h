#pragma once

#include "core/analysis/comparison/comparison.h"
#include "ui/compare/run_table.h"
#include "ui/export/page.h"
#include "ui/model/task_runner.h"

class QLabel;
class QPushButton;

namespace cltare {

class BudgetCharts;
class ExportButtons;
class FigureRow;
class FileActions;
class Notice;

/// The recent runs and opened files, and the chosen one against the one before it, or against a pinned one.
class ComparePage : public QWidget {
  Q_OBJECT

 public:
  ComparePage(FileActions& files, RunHistory& history);

  // Each takes a run's number.
  void choose(int number);
  void pin(int number);

  void show_error(const QString& message);
  /// Null if the history is empty, and while the run is being read.
  [[nodiscard]] SnapshotPointer chosen() const { return run_of(chosen_); }
  /// None unless two runs are being compared.
  [[nodiscard]] std::optional<Picture> picture() const;
  [[nodiscard]] const std::optional<Comparison>& comparison() const { return comparison_; }

 Q_SIGNALS:
  void baseline_file_asked();
  void show_asked(const cltare::SnapshotPointer& run);
  void changed();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void lay_out();
  [[nodiscard]] SnapshotPointer run_of(int number) const;
  [[nodiscard]] int baseline() const;
  void ask_for_name();
  void remove_chosen();
  void refresh();
  void show_comparison(std::optional<Comparison> comparison, const QString& otherwise);
  void fill_changes(const Comparison& comparison);

  RunHistory& history_;
  int chosen_ = 0;
  std::optional<Comparison> comparison_;
  std::array<SnapshotPointer, 2> compared_;  ///< Before and after.
  RunTable* table_;
  QLabel* keeping_;
  QPushButton* name_;
  QPushButton* remove_;
  QPushButton* pin_;
  QPushButton* show_;
  Notice* error_;
  QLabel* message_;  ///< In place of the results.
  QWidget* results_;
  FigureRow* figures_;
  QLabel* differences_;
  ExportButtons* export_;
  BudgetCharts* charts_;
  QTreeWidget* changes_;
  TaskRunner tasks_;
};

}  // namespace cltare
