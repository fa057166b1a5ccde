#pragma once

#include <QTreeWidget>

#include "core/report/program_tables.h"
#include "ui/model/selection.h"

namespace cltare {

/// One of a program's tables of loops, transfers, builds and kernels' variants.
class RowsView : public QTreeWidget {
  Q_OBJECT

 public:
  RowsView();

  void show_rows(const SiteRows& table);

 Q_SIGNALS:
  void line_chosen(const cltare::SiteChoice& line);
};

}  // namespace cltare
