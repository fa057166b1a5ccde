#pragma once

#include <QWidget>

#include "core/job/job_options.h"
#include "core/workload/workload.h"

class QCheckBox;
class QComboBox;
class QLineEdit;
class QProgressBar;
class QPushButton;
class QSpinBox;

namespace cltare {

class KernelPicker;
class SplitControl;
class WindowModel;

/// All that sets up, starts and stops a job.
class JobPanel : public QWidget {
  Q_OBJECT

 public:
  /// Takes all but the devices and the split from `options`. Run stays off until devices are listed.
  JobPanel(WindowModel& model, const JobOptions& options);

  void focus_run();
  /// Throws Failure, and changes nothing, if the devices or the split can't be shown.
  void choose_devices(const JobOptions& options);
  /// Sets the fields that say what is computed, and how.
  void show_job(const Plan& plan);
  [[nodiscard]] JobOptions options() const;

  void show_progress();

 Q_SIGNALS:
  void run_asked();
  void tune_asked();
  void split_moved();

 private:
  void lay_out();
  void show_rows();
  void show_workload();
  [[nodiscard]] WorkloadFacts workload() const;

  WindowModel& model_;
  JobOptions given_;  ///< For the options that have no field.
  bool is_vector_ = false;
  QString other_size_;  ///< The last size of the other kind of workload, since a length is no matrix's side.
  SplitControl* split_;
  QComboBox* workload_;
  QLineEdit* size_;
  QSpinBox* batch_;
  QComboBox* precision_;
  KernelPicker* kernel_;
  QComboBox* transfer_;
  QSpinBox* repeat_;
  QSpinBox* cores_;
  QCheckBox* cold_;
  QPushButton* run_;
  QPushButton* stop_;
  QPushButton* tune_;
  QProgressBar* progress_;
};

}  // namespace cltare
