#pragma once

#include <QObject>
#include <functional>

#include "ui/run/snapshot.h"
#include "ui/study/study_snapshot.h"
#include "ui/window/background.h"

namespace cltare {

/// Reads and analyses recordings in the background.
class FileOpener : public QObject {
  Q_OBJECT

 public:
  enum class Purpose : std::uint8_t { show, baseline };

  FileOpener(QWidget& window, Background& background) : window_(window), background_(background) {}

  void ask_and_open(Purpose purpose);
  /// A slow one shows its progress, and can be cancelled.
  void open(const QString& path, Purpose purpose = Purpose::show);
  /// So that a slow file doesn't replace what the user asked for since.
  void drop_pending_open() { ++*newest_open_; }

 Q_SIGNALS:
  void opened(const cltare::SnapshotPointer& run, const QString& path, cltare::FileOpener::Purpose purpose);
  void study_opened(const cltare::StudyPointer& study, const QString& path);

 private:
  /// In a dialog that goes by itself.
  void show_progress(const std::shared_ptr<std::atomic<int>>& percent,
                     const std::function<bool()>& is_wanted);

  QWidget& window_;
  Background& background_;
  /// Shared with the reading threads, which outlive this.
  std::shared_ptr<std::atomic<std::uint64_t>> newest_open_ = std::make_shared<std::atomic<std::uint64_t>>();
};

}  // namespace cltare
