#pragma once

#include <QScrollArea>

#include "core/model/device.h"

namespace cltare {

/// Each device's facts, in plain words.
class DevicesPage : public QScrollArea {
 public:
  DevicesPage();

  void show_devices(const DeviceList& list);
};

}  // namespace cltare
