#pragma once

#include <QObject>
#include <functional>

#include "ui/export/pictures.h"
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
  void export_picture(const Picture& picture);
  void export_all(const Shown& shown);

 Q_SIGNALS:
  void opened(const cltare::SnapshotPointer& run, const QString& path);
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
