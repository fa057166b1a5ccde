#pragma once

#include <QSplitter>

#include "core/report/code_table.h"
#include "ui/model/selection.h"

class QTreeWidget;
class QTreeWidgetItem;

namespace cltare {

class SourcePane;

/// Where a program's time went, by line. The selected line's source is beside the table.
class CodeView : public QSplitter {
  Q_OBJECT

 public:
  CodeView();

  void show_totals(const SnapshotPointer& run, const Totals& totals);
  void select_line(const SiteChoice& line);

 Q_SIGNALS:
  /// By the user.
  void line_chosen(const cltare::SiteChoice& line);
  void failed(const QString& message);

 private:
  void fill_row(QTreeWidgetItem& item, const CodeRow& row) const;
  void show_selected();

  SnapshotPointer run_;
  std::vector<CodeRow> rows_;
  SiteChoice selected_;
  QTreeWidget* table_;
  SourcePane* source_;
};

}  // namespace cltare
