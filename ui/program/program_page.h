#pragma once

#include <QWidget>

class QPlainTextEdit;

namespace cltare {

class FileActions;
class LaunchForm;
class Notice;
class ResultsView;
class WindowModel;

/// Profiles the user's own program.
class ProgramPage : public QWidget {
 public:
  ProgramPage(WindowModel& model, FileActions& files);

  void complain(const QString& message);
  [[nodiscard]] ResultsView& results() const { return *results_; }

 private:
  void show_program();

  WindowModel& model_;
  LaunchForm* form_;
  Notice* error_;
  QPlainTextEdit* output_;
  ResultsView* results_;
};

}  // namespace cltare
