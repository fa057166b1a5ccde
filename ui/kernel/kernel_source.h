#pragma once

#include <QFileSystemWatcher>
#include <QTimer>
#include <map>

#include "core/analysis/kernel_verdict.h"
#include "ui/look/card.h"

class QLabel;
class QPushButton;
class QScrollArea;

namespace cltare {

class CountedSource;
class ExportButtons;

/// A captured kernel's source with its counts, and the file in which the user edits it.
class KernelSource : public Card {
  Q_OBJECT

 public:
  KernelSource();

  /// Null shows none. Another capture ends the editing.
  void show_source(const Inspection* inspection, const KernelVerdict& verdict);
  void show_line(const std::string& file, std::uint32_t line);
  [[nodiscard]] ExportButtons* export_buttons() const { return export_; }
  /// Follows that file from now on. One that doesn't exist gets the captured source first.
  void follow(const QString& path);
  /// Empty if there is none.
  [[nodiscard]] const QString& edited_file() const { return file_; }

 Q_SIGNALS:
  void followed();
  void saved();
  void failed(const QString& message);

 private:
  using Place = std::pair<std::string, std::uint32_t>;

  /// The one that the program read its source from, if it is still there.
  [[nodiscard]] QString own_file() const;
  void edit(const std::string& file, std::uint32_t line);
  void read_again();
  void note_includes(const KernelCounts& counts);
  /// False if it is the edited file itself, or no file here.
  bool watch_include(const std::string& path);
  /// Gives whether one has changed since it was last read.
  bool read_includes_again();

  QLabel* title_;
  QPushButton* edit_;
  ExportButtons* export_;
  CountedSource* lines_;
  QScrollArea* scroller_;
  QLabel* hint_;
  std::optional<CapturedLaunch> launch_;
  std::string captured_;
  std::string last_read_;
  std::map<std::string, std::string> includes_;  ///< By path, as they were last read.
  Place place_;                                  ///< The line that is blamed, or else the kernel's first.
  bool has_counts_ = false;
  QString file_;
  QFileSystemWatcher watcher_;
  QTimer debounce_;  ///< An editor saves in several steps.
};

}  // namespace cltare
