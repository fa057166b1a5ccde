#pragma once

#include "ui/look/card.h"
#include "ui/model/window_model.h"

class QCheckBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace cltare {

class RunButton;

/// What to trace, and how. It remembers all but the environment, which may hold secrets.
class LaunchForm : public Card {
  Q_OBJECT

 public:
  explicit LaunchForm(WindowModel& model);

  /// Whether the fields have changed since they started the program that is shown.
  [[nodiscard]] bool has_changed() const;
  /// Throws Failure (bad_argument).
  [[nodiscard]] Launch launch() const;

 Q_SIGNALS:
  void edited();
  void failed(const QString& message);

 private:
  void lay_out();
  void unfold_what_is_set();
  void start();
  void show_state();
  void show_opened();
  [[nodiscard]] bool names_one_file() const;
  [[nodiscard]] QVariantList fields() const;
  void remember() const;

  WindowModel& model_;
  QVariantList started_with_;
  QLineEdit* program_;
  QLineEdit* arguments_;
  QLineEdit* folder_;
  QLineEdit* environment_;
  QLineEdit* input_;
  QCheckBox* cold_;
  QCheckBox* calls_only_;
  QCheckBox* no_stacks_;
  QCheckBox* no_samples_;
  QPushButton* fold_ = nullptr;
  QLabel* status_;
  RunButton* run_;
};

}  // namespace cltare
