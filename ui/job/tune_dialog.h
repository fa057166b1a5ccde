#pragma once

#include <QDialog>

#include "ui/model/window_model.h"

namespace cltare {

/// Tunes the jobs from when it is made, and then shows the result.
class TuneDialog : public QDialog {
 public:
  /// Throws Failure while something else is measured.
  TuneDialog(QWidget* parent, WindowModel& model, const std::vector<Plan>& jobs, Nanos time);

  /// The first time while it runs, this only stops it.
  void reject() override;

 private:
  WindowModel& model_;
  bool was_stopped_ = false;
};

}  // namespace cltare
