#pragma once

#include <QObject>
#include <functional>

#include "ui/export/page.h"
#include "ui/run/snapshot.h"
#include "ui/study/study_snapshot.h"
#include "ui/window/background.h"

namespace cltare {

/// Opening, saving and exporting: asks for the path, and does the slow part in the background.
class FileActions : public QObject {
  Q_OBJECT

 public:
  FileActions(QWidget& window, Background& background) : window_(window), background_(background) {}

  void ask_and_open();
  void open(const QString& path);
  /// So that a slow file doesn't replace what the user asked for since.
  void drop_pending_open() { ++newest_open_; }
  void save(const SnapshotPointer& run);
  void save(const StudyPointer& study);
  void export_csv(const StudyPointer& study);
  void export_picture(const Picture& picture);
  void export_all(const std::vector<Picture>& pictures);

 Q_SIGNALS:
  void opened(const cltare::SnapshotPointer& run, const QString& path);
  void study_opened(const cltare::StudyPointer& study, const QString& path);
  void saved(const QString& path);

 private:
  /// Empty if the user cancels.
  QString ask_where_to_save(const QString& title, const QString& name, const QString& filter);
  void write_in_background(const QString& path, std::function<void()> write);

  QWidget& window_;
  Background& background_;
  std::uint64_t newest_open_ = 0;
};

}  // namespace cltare
