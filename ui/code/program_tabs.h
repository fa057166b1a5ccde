#pragma once

#include <QObject>

#include "ui/model/selection.h"

class QTabWidget;

namespace cltare {

class CodeView;
class FlameView;
class RowsView;

/// Adds the tabs that only a traced program has. Each is there only while it has something to show.
class ProgramTabs : public QObject {
  Q_OBJECT

 public:
  /// `iterations` goes beside the table of loops.
  ProgramTabs(QTabWidget& tabs, QWidget* iterations);

  /// `totals` are of the whole run, or of a selection.
  void show_totals(const SnapshotPointer& run, const Totals& totals, bool is_selection);
  void select_line(const SiteChoice& line);
  void turn_to_code();
  /// Null unless its tab is in front.
  [[nodiscard]] const FlameView* flames_in_front() const;

 Q_SIGNALS:
  void line_chosen(const cltare::SiteChoice& line);
  void failed(const QString& message);

 private:
  QTabWidget& tabs_;
  CodeView* code_;
  FlameView* flames_;
  QWidget* flame_page_;
  RowsView* processes_;
  RowsView* variants_;
  RowsView* transfers_;
  RowsView* builds_;
  RowsView* loops_;
};

}  // namespace cltare
