#pragma once

#include <QTreeWidget>

#include "ui/model/run_history.h"

namespace cltare {

/// A line for each run, with a column for each thing in which runs of one kind differ.
class RunTable : public QTreeWidget {
 public:
  RunTable();

  /// Without a signal. `before` and `after` are runs' numbers.
  void show_runs(const RunHistory& history, int before, int after);
};

}  // namespace cltare
