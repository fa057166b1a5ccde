#pragma once

#include <QWidget>
#include <vector>

#include "core/job/job_options.h"

class QComboBox;
class QLabel;

namespace cltare {

class SplitSlider;

/// Two device dropdowns, and between them the slider that shares the rows.
class SplitControl : public QWidget {
  Q_OBJECT

 public:
  SplitControl();

  /// Fills the dropdowns with the default devices chosen.
  void set_devices(std::vector<DeviceInfo> devices);
  /// Takes the devices and the split. Throws Failure, and changes nothing, if they can't be shown.
  void choose(const JobOptions& options);
  void write_to(JobOptions& options) const;
  [[nodiscard]] std::vector<DeviceInfo> chosen() const;

  /// For the count of rows. None while the size is not valid.
  void set_job(std::optional<Plan> job);
  /// Shows a recorded job on one or two devices, which can't be chosen anew.
  void show_recorded(const Plan& job);
  [[nodiscard]] SplitSlider& slider() const { return *slider_; }

 Q_SIGNALS:
  void devices_changed();

 private:
  void show_choice(const std::vector<DeviceInfo>& devices, double percent);
  void keep_devices_apart(QComboBox* changed);
  void show_shares();

  std::vector<DeviceInfo> devices_;
  QString earlier_first_;  ///< The ids before the last change, for swapping.
  QString earlier_second_;
  double earlier_percent_ = 50;  ///< Kept while there is only one device.
  std::optional<Plan> job_;
  QComboBox* first_;
  QComboBox* second_;
  SplitSlider* slider_;
  QLabel* first_share_;
  QLabel* second_share_;
};

}  // namespace cltare
