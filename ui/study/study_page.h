#pragma once

#include <QWidget>

#include "ui/model/window_model.h"

class QComboBox;
class QLabel;
class QProgressBar;
class QPushButton;
class QSpinBox;

namespace cltare {

class ExportButtons;
class FileActions;
class Notice;
class StudyCharts;
class StudyTable;
class UnsavedWork;

/// One study's controls and results.
class StudyPage : public QWidget {
  Q_OBJECT

 public:
  StudyPage(StudyKind kind, WindowModel& model, FileActions& files, UnsavedWork& unsaved);

  /// Above the study's own troubles. Empty text takes it back.
  void complain(const QString& message);
  [[nodiscard]] const ShownStudy& shown() const { return model_.study(kind_); }

 Q_SIGNALS:
  void trial_chosen(const cltare::Recording& recording, cltare::StudyKind kind);

 private:
  /// Throws Failure.
  [[nodiscard]] StudyInfo plan() const;
  [[nodiscard]] std::size_t view_index() const;
  void lay_out();
  void show_devices();
  void show_next_job();
  void show_study();
  void show_notes();
  void show_views();
  void show_controls();

  StudyKind kind_;
  WindowModel& model_;
  QLabel* answer_;
  QLabel* next_job_;
  QLabel* subject_;
  QComboBox* devices_;
  QSpinBox* seconds_;
  QPushButton* run_;
  QPushButton* stop_;
  QProgressBar* progress_;
  Notice* notes_;
  Notice* error_;
  QComboBox* views_;
  ExportButtons* export_chart_;
  QPushButton* export_csv_;
  StudyCharts* charts_;
  StudyTable* table_;
};

}  // namespace cltare
