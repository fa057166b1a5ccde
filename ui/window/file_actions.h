#pragma once

#include "ui/common/export_buttons.h"
#include "ui/export/page.h"
#include "ui/model/snapshot.h"
#include "ui/model/task_runner.h"

namespace cltare {

/// Saving and exporting: asks for the path, and does the slow part in the background.
class FileActions : public QObject {
  Q_OBJECT

 public:
  explicit FileActions(QWidget& window);

  void save(const SnapshotPointer& run);
  void save(const StudyPointer& study);
  void export_csv(const SnapshotPointer& run);
  void export_csv(const StudyPointer& study);
  void export_perfetto(const SnapshotPointer& run);
  void export_picture(Destination destination, const Picture& picture);
  void export_all(const std::vector<Picture>& pictures);

 Q_SIGNALS:
  void recording_saved(const std::shared_ptr<const void>& recording);
  void done(const QString& message);
  void failed(const QString& message);

 private:
  /// Empty if the user cancels.
  QString ask_where_to_save(const QString& title, const QString& name, const QString& filter);
  /// `recording` is what the file will hold whole, or null.
  void write_in_background(const QString& path, std::function<void()> write,
                           const std::shared_ptr<const void>& recording = {});

  QWidget& window_;
  TaskRunner tasks_{4};  ///< Its threads mostly wait, so the number of cores doesn't matter.
};

}  // namespace cltare
