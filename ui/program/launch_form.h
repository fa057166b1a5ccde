#pragma once

#include <QWidget>

#include "core/session/tracing/trace_program.h"

class QCheckBox;
class QLineEdit;
class QPushButton;

namespace cltare {

/// What to trace, and how. It remembers all but the environment, which may hold secrets.
class LaunchForm : public QWidget {
  Q_OBJECT

 public:
  LaunchForm();

  /// Throws Failure (bad_argument).
  [[nodiscard]] Launch launch() const;
  void remember() const;
  void set_state(bool can_run, bool is_running);

 Q_SIGNALS:
  void run_asked();
  void stop_asked();

 private:
  void lay_out();

  QLineEdit* program_;
  QLineEdit* arguments_;
  QLineEdit* folder_;
  QLineEdit* environment_;
  QCheckBox* cold_;
  QCheckBox* calls_only_;
  QPushButton* run_;
  QPushButton* stop_;
};

}  // namespace cltare
