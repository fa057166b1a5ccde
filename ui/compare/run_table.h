#pragma once

#include <QTreeWidget>

#include "ui/model/snapshot.h"

namespace cltare {

struct ListedRun {
  SnapshotPointer run;
  int number = 0;
  QString file;  ///< Empty for a run that was made here.
};

/// A line for each run, with a column for each thing in which runs of one kind differ.
class RunTable : public QTreeWidget {
 public:
  RunTable();

  /// Without a signal. `before` and `after` may be null.
  void show_runs(const std::vector<ListedRun>& runs, const SnapshotPointer& before,
                 const SnapshotPointer& after, bool is_pinned);
};

/// Makes a tree a plain table, whose columns fit their contents.
void style_as_table(QTreeWidget& tree);

}  // namespace cltare
