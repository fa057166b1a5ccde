#pragma once

#include <QWidget>

#include "core/job/job_options.h"

class QCheckBox;
class QComboBox;
class QLineEdit;

namespace cltare {

/// The kernel's dropdown, which can also pick a file, with the fields that only some kernels need.
class KernelPicker : public QWidget {
  Q_OBJECT

 public:
  KernelPicker();

  void set_options(const JobOptions& options);
  void write_to(JobOptions& options) const;

 Q_SIGNALS:
  /// By the user.
  void changed();

 private:
  void choose(const QString& kernel);
  void ask_for_file();

  QString kernel_;  ///< A built-in kernel's name, or a path.
  QComboBox* dropdown_;
  QLineEdit* local_;
  QCheckBox* beside_tuned_;
};

}  // namespace cltare
