#pragma once

#include <QWidget>

#include "ui/model/task_runner.h"

class QPlainTextEdit;

namespace cltare {

class FileActions;
class LaunchForm;
class Notice;
class ResultsView;
class RunHistory;
class WindowModel;

/// Profiles the user's own program.
class ProgramPage : public QWidget {
  Q_OBJECT

 public:
  ProgramPage(WindowModel& model, FileActions& files, RunHistory& history);

  void show_error(const QString& message);
  [[nodiscard]] ResultsView& results() const { return *results_; }

 Q_SIGNALS:
  /// For the run of that number, against the one before it.
  void comparison_asked(int run);

 private:
  void show_program();
  void compare_with_run_before();

  WindowModel& model_;
  RunHistory& history_;
  int own_run_ = 0;  ///< Its number in the history, if it was measured just now.
  bool owes_comparison_ = false;
  LaunchForm* form_;
  Notice* error_;
  QPlainTextEdit* output_;
  ResultsView* results_;
  TaskRunner tasks_;
};

}  // namespace cltare
