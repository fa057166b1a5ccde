#pragma once

#include <QWidget>

#include "core/report/source_listing.h"
#include "ui/model/snapshot.h"

class QComboBox;
class QPlainTextEdit;
class QPushButton;

namespace cltare {

/// The source around a site or one of its callers, as far as the recording has it, with each line's cost.
class SourcePane : public QWidget {
  Q_OBJECT

 public:
  SourcePane();

  /// They are of the run whose sites are shown next.
  void set_costs(SiteCosts costs) { costs_ = std::move(costs); }
  void show_site(const SnapshotPointer& run, SiteId site);

 Q_SIGNALS:
  void failed(const QString& message);

 private:
  [[nodiscard]] const Frame& frame() const;
  void show_frame();

  SnapshotPointer run_;
  SiteCosts costs_;
  std::vector<SiteId> stack_;  ///< Innermost first.
  QComboBox* frames_;
  QPushButton* open_;
  QPlainTextEdit* text_;
};

}  // namespace cltare
