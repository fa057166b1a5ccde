#pragma once

#include "ui/look/card.h"
#include "ui/model/snapshot.h"

class QLabel;

namespace cltare {

class SplitControl;

/// Takes the controls' place above a recorded job that they don't describe, such as another machine's.
class RecordingPanel : public Card {
  Q_OBJECT

 public:
  RecordingPanel();

  void show_run(const Shown& shown, bool is_foreign);

 Q_SIGNALS:
  void leave_asked();
  void run_chosen(const cltare::SnapshotPointer& run);

 private:
  SplitControl* split_;
  QLabel* label_;
  std::vector<SnapshotPointer> dot_runs_;
};

}  // namespace cltare
