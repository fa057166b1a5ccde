#pragma once

#include <QFileSystemWatcher>
#include <QTimer>

#include "core/model/inspection.h"
#include "ui/look/card.h"

class QLabel;
class QPlainTextEdit;
class QPushButton;

namespace cltare {

/// A captured kernel's source, and the file in which the user edits it.
class KernelSource : public Card {
  Q_OBJECT

 public:
  KernelSource();

  /// Null shows none. Another capture ends the editing.
  void show_source(const Inspection* inspection);
  /// Follows that file from now on. One that doesn't exist gets the captured source first.
  void follow(const QString& path);
  /// Empty if there is none.
  [[nodiscard]] const QString& edited_file() const { return file_; }

 Q_SIGNALS:
  void saved();
  void failed(const QString& message);

 private:
  void edit();
  void show_text(const std::string& source);
  void read_again();

  QLabel* title_;
  QPushButton* edit_;
  QPlainTextEdit* text_;
  QLabel* hint_;
  std::optional<CapturedLaunch> launch_;
  std::string captured_;
  std::string last_read_;
  QString file_;
  QFileSystemWatcher watcher_;
  QTimer calm_;  ///< An editor saves in several steps.
};

}  // namespace cltare
