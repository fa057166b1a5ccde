#pragma once

#include <QScrollArea>

#include "core/model/device.h"

namespace cltare {

/// Each device's facts, in plain words.
class DevicesPage : public QScrollArea {
 public:
  DevicesPage();

  void show_devices(const DeviceList& list);
  /// Those of an opened file. They come first, unless this machine has them all.
  void show_recorded(const std::vector<DeviceInfo>& devices);

 private:
  void fill();

  DeviceList list_;
  std::vector<DeviceInfo> recorded_;
};

}  // namespace cltare
