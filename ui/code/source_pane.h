#pragma once

#include <QWidget>

#include "ui/model/snapshot.h"

class QComboBox;
class QPlainTextEdit;
class QPushButton;

namespace cltare {

/// A site's few lines of source from the recording, or those of one of its callers.
class SourcePane : public QWidget {
  Q_OBJECT

 public:
  SourcePane();

  void show_site(const SnapshotPointer& run, SiteId site);

 Q_SIGNALS:
  void failed(const QString& message);

 private:
  [[nodiscard]] const Frame& frame() const;
  void show_frame();

  SnapshotPointer run_;
  std::vector<SiteId> stack_;  ///< Innermost first.
  QComboBox* frames_;
  QPushButton* open_;
  QPlainTextEdit* text_;
};

}  // namespace cltare
