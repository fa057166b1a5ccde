#pragma once

#include <QObject>
#include <functional>

#include "ui/common/export_buttons.h"
#include "ui/export/page.h"
#include "ui/run/snapshot.h"
#include "ui/study/study_snapshot.h"
#include "ui/window/background.h"

namespace cltare {

/// Opening, saving and exporting: asks for the path, and does the slow part in the background.
class FileActions : public QObject {
  Q_OBJECT

 public:
  enum class Purpose : std::uint8_t { show, baseline };

  FileActions(QWidget& window, Background& background) : window_(window), background_(background) {}

  void ask_and_open(Purpose purpose);
  /// A slow one shows its progress, and can be cancelled.
  void open(const QString& path, Purpose purpose = Purpose::show);
  /// So that a slow file doesn't replace what the user asked for since.
  void drop_pending_open() { ++*newest_open_; }

  void save(const SnapshotPointer& run);
  void save(const StudyPointer& study);
  void export_csv(const SnapshotPointer& run);
  void export_csv(const StudyPointer& study);
  void export_perfetto(const SnapshotPointer& run);
  void export_picture(Destination destination, const Picture& picture);
  void export_all(const std::vector<Picture>& pictures);

 Q_SIGNALS:
  void opened(const cltare::SnapshotPointer& run, const QString& path, cltare::FileActions::Purpose purpose);
  void study_opened(const cltare::StudyPointer& study, const QString& path);
  void recording_saved(const std::shared_ptr<const void>& recording);
  void done(const QString& message);

 private:
  /// In a dialog that goes by itself.
  void show_progress(const std::shared_ptr<std::atomic<int>>& percent,
                     const std::function<bool()>& is_wanted);
  /// Empty if the user cancels.
  QString ask_where_to_save(const QString& title, const QString& name, const QString& filter);
  /// `recording` is what the file will hold whole, or null.
  void write_in_background(const QString& path, std::function<void()> write,
                           const std::shared_ptr<const void>& recording = {});

  QWidget& window_;
  Background& background_;
  /// Shared with the reading threads, which outlive this.
  std::shared_ptr<std::atomic<std::uint64_t>> newest_open_ = std::make_shared<std::atomic<std::uint64_t>>();
};

}  // namespace cltare
