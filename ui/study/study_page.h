#pragma once

#include <QWidget>

#include "ui/common/status.h"
#include "ui/model/window_model.h"

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace cltare {

class ExportButtons;
class FigureRow;
class FileActions;
class Notice;
class RunButton;
class StudyCharts;
class StudyTable;
class UnsavedWork;
class Veil;

/// One study's controls and results.
class StudyPage : public QWidget {
  Q_OBJECT

 public:
  StudyPage(StudyKind kind, WindowModel& model, FileActions& files, UnsavedWork& unsaved);

  /// Above the study's own troubles. Empty text takes it back.
  void show_error(const QString& message);
  [[nodiscard]] const ShownStudy& shown() const { return model_.study(kind_); }
  /// Among the result's views.
  [[nodiscard]] std::size_t view_index() const;

 Q_SIGNALS:
  void trial_chosen(const cltare::Recording& recording);

 private:
  /// All that a run depends on.
  using Settings = std::pair<JobOptions, QString>;

  [[nodiscard]] Settings settings() const;
  /// Throws Failure.
  [[nodiscard]] StudyInfo plan() const;
  void lay_out();
  void show_devices();
  void show_next_job();
  [[nodiscard]] Status status() const;
  void show_study();
  void show_answer();
  void show_views();
  void show_controls();

  StudyKind kind_;
  WindowModel& model_;
  std::optional<Settings> started_with_;  ///< None unless the study that is shown was run here.
  bool was_running_ = false;
  FigureRow* figures_;
  QLabel* answer_;
  QLabel* next_job_;
  QLabel* subject_;
  QComboBox* devices_;
  QLineEdit* seconds_;
  RunButton* run_;
  QLabel* status_;
  QPushButton* answer_fold_;
  Notice* error_;
  QComboBox* views_;
  ExportButtons* export_chart_;
  QPushButton* export_csv_;
  StudyCharts* charts_;
  StudyTable* table_;
  Veil* veil_ = nullptr;
};

}  // namespace cltare
