#pragma once

#include "ui/common/export_buttons.h"
#include "ui/export/page.h"
#include "ui/model/window_model.h"

namespace cltare {

/// Saving and exporting: asks for the path, and does the slow part in the background.
class FileActions : public QObject {
  Q_OBJECT

 public:
  FileActions(QWidget& window, const WindowModel& model);

  /// A job is saved with all that its page shows. False if the user cancels.
  bool save(const Result& result);
  void save_inspection(const InspectionPointer& inspection);
  void export_csv(const SnapshotPointer& run);
  void export_csv(const StudyPointer& study);
  void export_perfetto(const SnapshotPointer& run);
  void export_picture(Destination destination, const Picture& picture);
  void export_all(const std::vector<Picture>& pictures);

 Q_SIGNALS:
  void recording_saved(const cltare::Result& result, const QString& path);
  void done(const QString& message);
  void failed(const QString& message);

 private:
  /// Empty if the user cancels.
  QString ask_where_to_save(const QString& title, const QString& name, const QString& filter);
  /// `saved` is what the file will hold whole.
  void write_in_background(const QString& path, std::function<void()> write,
                           const std::optional<Result>& saved = {});

  QWidget& window_;
  const WindowModel& model_;
  TaskRunner tasks_{4};  ///< Its threads mostly wait, so the number of cores doesn't matter.
};

}  // namespace cltare
