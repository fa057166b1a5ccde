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
class UnsavedWork;

/// This sitting's runs and opened files, and the chosen one against the one before it, or against a pinned
/// one.
class ComparePage : public QWidget {
  Q_OBJECT

 public:
  /// It never forgets a run that `unsaved` holds.
  ComparePage(FileActions& files, const UnsavedWork& unsaved);

  /// It becomes the chosen one. `file` is empty for a run that was made here. A run that is listed already
  /// keeps its line.
  void add(const SnapshotPointer& run, const QString& file);
  void pin(const SnapshotPointer& run);
  void complain(const QString& message);
  /// Null if the history is empty.
  [[nodiscard]] const SnapshotPointer& chosen() const { return chosen_; }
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
  std::vector<ListedRun>::iterator find(const Snapshot& run);
  void forget_old_runs();
  /// Null if there is none.
  [[nodiscard]] SnapshotPointer baseline() const;
  void refresh();
  void show_comparison(std::optional<Comparison> comparison, const QString& otherwise);
  void fill_changes(const Comparison& comparison);

  const UnsavedWork& unsaved_;
  std::vector<ListedRun> runs_;  ///< The newest first.
  SnapshotPointer chosen_;
  SnapshotPointer pinned_;
  std::optional<Comparison> comparison_;
  int runs_so_far_ = 0;
  RunTable* history_;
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
