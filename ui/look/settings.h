#pragma once

#include <QSettings>

namespace cltare {

inline QSettings open_settings() {
  return {QSettings::IniFormat, QSettings::UserScope, "cltare", "cltare"};
}

}  // namespace cltare
