#pragma once

#include <QWidget>
#include <vector>

#include "core/job/job_options.h"

class QComboBox;
class QLabel;
class QPushButton;
class QSlider;

namespace cltare {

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

  /// Moves the slider to what an auto split chose, unless the user has moved it or changed devices since.
  void show_chosen_split(const Plan& plan);
  /// For the count of rows. None while the size is not valid.
  void set_job(std::optional<Plan> job);

 Q_SIGNALS:
  /// By the user, with the mouse or the keys.
  void moved();
  void auto_asked();

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  [[nodiscard]] std::vector<DeviceInfo> chosen() const;
  void show_choice(const std::vector<DeviceInfo>& devices, double percent);
  void keep_devices_apart(QComboBox* changed);
  void refresh();

  std::vector<DeviceInfo> devices_;
  QString earlier_first_;  ///< The ids before the last change, for swapping.
  QString earlier_second_;
  double percent_ = 50;  ///< Of the first device. It can be finer than the slider's steps.
  bool awaits_auto_ = false;
  std::optional<Plan> job_;
  QComboBox* first_;
  QComboBox* second_;
  QSlider* slider_;
  QPushButton* auto_;
  QLabel* first_share_;
  QLabel* second_share_;
  QLabel* note_;
};

}  // namespace cltare
