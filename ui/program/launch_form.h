#pragma once

#include <QWidget>

#include "ui/model/window_model.h"

class QCheckBox;
class QLineEdit;
class QPushButton;

namespace cltare {

/// What to trace, and how. It remembers all but the environment, which may hold secrets.
class LaunchForm : public QWidget {
  Q_OBJECT

 public:
  explicit LaunchForm(WindowModel& model);

 Q_SIGNALS:
  void failed(const QString& message);

 private:
  void lay_out();
  /// Throws Failure (bad_argument).
  [[nodiscard]] Launch launch() const;
  void remember() const;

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
