#pragma once

#include <QWidget>

class QLabel;
class QPlainTextEdit;

namespace cltare {

class FileActions;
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
  QLabel* headline_;
  Notice* notes_;
  Notice* error_;
  QPlainTextEdit* output_;
  ResultsView* results_;
};

}  // namespace cltare
