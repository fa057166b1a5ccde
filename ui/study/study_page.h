#pragma once

#include <QWidget>

#include "core/study/run_study.h"
#include "ui/common/export_buttons.h"
#include "ui/study/study_snapshot.h"

class QComboBox;
class QLabel;
class QProgressBar;
class QPushButton;
class QSpinBox;

namespace cltare {

class Notice;
class StudyCharts;
class StudyTable;

/// One study's controls and results.
class StudyPage : public QWidget {
  Q_OBJECT

 public:
  explicit StudyPage(StudyKind kind);

  void set_devices(const std::vector<DeviceInfo>& devices);
  /// The Job page's settings, of which a study takes some.
  void set_job(const JobOptions& job);
  /// What is running, if anything, which this page then waits for.
  enum class Busy : std::uint8_t { no, with_other, with_study };
  void set_busy(Busy busy);
  /// Throws Failure.
  [[nodiscard]] StudyInfo plan() const;

  /// `progress` is none unless it is running.
  void show_study(const StudyPointer& study, const std::optional<StudyProgress>& progress);
  /// Above the study's own troubles. Empty text takes it back.
  void complain(const QString& message);

  /// Null unless one has ended or was opened.
  [[nodiscard]] StudyPointer finished_study() const { return is_running_ ? nullptr : study_; }
  [[nodiscard]] std::size_t view_index() const;

 Q_SIGNALS:
  void run_asked();
  void stop_asked();
  void chart_asked(cltare::Destination destination);
  void csv_asked();
  void trial_chosen(const cltare::Trace& trace);

 private:
  void lay_out();
  void show_next_job();
  void show_notes();
  void show_views();
  void show_progress(const std::optional<StudyProgress>& progress);

  StudyKind kind_;
  JobOptions job_;
  std::vector<DeviceInfo> listing_;
  StudyPointer study_;
  bool is_running_ = false;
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
