#pragma once

#include <QWidget>

#include "core/analysis/comparison.h"
#include "ui/export/page.h"
#include "ui/model/snapshot.h"
#include "ui/model/task_runner.h"

class QLabel;
class QListWidget;
class QPushButton;
class QStackedWidget;
class QTreeWidget;

namespace cltare {

class ExportButtons;
class FileActions;
class Notice;
class UnsavedWork;

/// This sitting's runs and opened files, and the chosen one against the baseline.
class ComparePage : public QWidget {
  Q_OBJECT

 public:
  /// It never forgets a run that `unsaved` holds.
  ComparePage(FileActions& files, const UnsavedWork& unsaved);

  /// It becomes the chosen one. `file` is empty for a run that was made here.
  void add(const SnapshotPointer& run, const QString& file);
  void pin(const SnapshotPointer& run);
  void complain(const QString& message);
  /// Null if the history is empty.
  [[nodiscard]] SnapshotPointer chosen() const;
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
  void forget_old_runs();
  void refresh();
  void show_comparison(std::optional<Comparison> comparison, const QString& otherwise);

  const UnsavedWork& unsaved_;
  std::vector<SnapshotPointer> runs_;  ///< As in the list: the newest first.
  SnapshotPointer baseline_;
  std::optional<Comparison> comparison_;
  int runs_so_far_ = 0;
  QListWidget* history_;
  QPushButton* pin_;
  QPushButton* show_;
  QLabel* headline_;
  QLabel* differences_;
  Notice* error_;
  ExportButtons* export_;
  QStackedWidget* charts_;  ///< For programs, and for jobs.
  QTreeWidget* changes_;
  TaskRunner tasks_;
};

}  // namespace cltare
