#pragma once

#include <QDialog>
#include <QThreadPool>
#include <atomic>

#include "core/tuning/tuner.h"

class QLabel;
class QProgressBar;
class QPushButton;

namespace cltare {

/// Tunes the jobs from when it is made, and then shows the result. It is modal, since another measurement
/// would spoil this one.
class TuneDialog : public QDialog {
 public:
  TuneDialog(QWidget* parent, const std::vector<Plan>& jobs, Nanos time);
  ~TuneDialog() override { should_stop_ = true; }

  /// The first time while it runs, this only stops it.
  void reject() override;

 private:
  void show_progress(double share, const QString& text, bool is_over);

  QLabel* text_;
  QProgressBar* progress_;
  QPushButton* button_;
  bool is_over_ = false;
  std::atomic<bool> should_stop_ = false;
  QThreadPool thread_;  ///< Last, so that it is waited for first.
};

}  // namespace cltare
