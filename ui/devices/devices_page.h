#pragma once

#include <QWidget>

#include "ui/model/window_model.h"

class QVBoxLayout;

namespace cltare {

/// Each device's facts, in plain words.
class DevicesPage : public QWidget {
 public:
  explicit DevicesPage(const WindowModel& model);

  /// Those of an opened file. They come first, unless this machine has them all.
  void show_recorded(const std::vector<DeviceInfo>& devices);

 private:
  void fill();

  const WindowModel& model_;
  std::vector<DeviceInfo> recorded_;
  QVBoxLayout* column_;
};

}  // namespace cltare
