#pragma once

#include "ui/model/window_model.h"

class QProgressDialog;

namespace cltare {

/// Reads and analyses recordings in the background.
class FileOpener : public QObject {
  Q_OBJECT

 public:
  enum class Purpose : std::uint8_t { show, baseline };

  explicit FileOpener(QWidget& window);

  void ask_and_open(Purpose purpose);
  /// A slow one shows its progress, and can be cancelled.
  void open(const QString& path, Purpose purpose = Purpose::show);
  /// So that a slow file doesn't replace what the user asked for since.
  void cancel();

 Q_SIGNALS:
  void opened(const cltare::Shown& page, const QString& path, cltare::FileOpener::Purpose purpose);
  void study_opened(const cltare::StudyPointer& study, const QString& path);
  void kernel_opened(const cltare::InspectionPointer& inspection, const QString& path);
  void failed(const QString& message);

 private:
  void close_progress();
  void read(const Task& task, const QString& path, Purpose purpose);

  QWidget& window_;
  QProgressDialog* progress_ = nullptr;
  TaskRunner tasks_{4};  ///< A read that is stuck must not hold up the next file.
};

}  // namespace cltare
