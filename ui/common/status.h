#pragma once

#include <QLabel>

#include "ui/look/theme.h"

namespace cltare {

/// Where a page's measurement stands, in a few words.
struct Status {
  QString text;
  QPalette::ColorRole colour = role::quiet;

  void show_in(QLabel& label) const {
    label.setText(text);
    label.setForegroundRole(colour);
  }
};

/// The same on every page.
inline Status stale_status() {
  return {"Settings changed. Press Run.", role::accent};
}

}  // namespace cltare
