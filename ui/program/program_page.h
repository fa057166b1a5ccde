#pragma once

#include <QWidget>

#include "ui/program/trace_controller.h"

class QLabel;
class QPlainTextEdit;

namespace cltare {

class FileActions;
class LaunchForm;
class Notice;
class ResultsView;

/// Profiles the user's own program.
class ProgramPage : public QWidget {
  Q_OBJECT

 public:
  explicit ProgramPage(FileActions& files);

  [[nodiscard]] const Shown& shown() const { return shown_; }
  /// Throws Failure while a program is running.
  void show_opened(const SnapshotPointer& run);
  void complain(const QString& message);
  /// Whatever else is measured would spoil its times.
  void set_can_run(bool can_run);
  void stop() { controller_.stop(); }
  [[nodiscard]] ResultsView& results() const { return *results_; }

 Q_SIGNALS:
  /// A program began or ended, or a file is shown.
  void changed();
  void finished(const cltare::SnapshotPointer& run);

 private:
  void start();
  void show_run(const Shown& shown);

  Shown shown_;
  bool can_run_ = true;
  QLabel* headline_;
  LaunchForm* form_;
  Notice* notes_;
  Notice* error_;
  QPlainTextEdit* output_;
  ResultsView* results_;
  TraceController controller_;
};

}  // namespace cltare
