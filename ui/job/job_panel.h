#pragma once

#include "core/job/job_options.h"
#include "core/workload/built_in.h"
#include "ui/look/card.h"

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace cltare {

class ExportButtons;
class KernelPicker;
class RunButton;
class SplitControl;
class SplitSlider;
class WindowModel;
struct Shown;

/// The controls that set up, start and stop a job. It holds the settings, and leaves running to its page.
class JobPanel : public Card {
  Q_OBJECT

 public:
  /// Takes all but the devices and the split from `options`. Run stays off until devices are listed.
  JobPanel(WindowModel& model, const JobOptions& options);

  void focus_run();
  /// Without a signal. Throws Failure if the devices or the split can't be shown, and then keeps its own.
  void set_options(const JobOptions& options);
  /// Makes that file the workload, on devices that can run it.
  void take_capture(const std::string& path);
  [[nodiscard]] JobOptions options() const;
  [[nodiscard]] SplitSlider& slider() const;
  [[nodiscard]] ExportButtons* export_curve() const { return export_curve_; }

  /// How far the run is, or how it ended. `is_stale` says that the settings have changed since.
  void show_state(const Shown& shown, bool is_stale);

 Q_SIGNALS:
  void run_asked();
  void stop_asked();
  void search_asked();
  void tune_asked();
  void look_inside_asked();
  void failed(const QString& message);
  /// By the user, in any control but the slider.
  void changed();

 private:
  void lay_out();
  QWidget* make_more_options();
  void set_fields(const JobOptions& options);
  void choose_workload(int position);
  void show_workload(const std::string& name);
  void show_settings();
  [[nodiscard]] WorkloadFacts workload() const;

  WindowModel& model_;
  JobOptions given_;           ///< For the options that have no field.
  std::string capture_;        ///< The workload, unless it is empty.
  std::string last_workload_;  ///< To go back to, if the user chooses no capture after all.
  bool is_vector_ = false;
  QString other_size_;  ///< The last size of the other kind of workload, since a length is no matrix's side.
  SplitControl* split_;
  QComboBox* workload_;
  QLineEdit* size_;
  QLineEdit* batch_;
  QComboBox* precision_;
  KernelPicker* kernel_;
  QComboBox* transfer_;
  QLineEdit* repeat_;
  QLineEdit* cores_;
  QCheckBox* cold_;
  QLabel* unusual_;  ///< The folded options that are not at their defaults.
  QLabel* status_;
  ExportButtons* export_curve_;
  RunButton* run_;
  QPushButton* search_;
  QPushButton* tune_;
  QPushButton* look_inside_;
};

}  // namespace cltare
