#pragma once

#include <QObject>
#include <QThreadPool>
#include <atomic>

#include "core/study/run_study.h"
#include "ui/study/study_snapshot.h"

namespace cltare {

/// Runs one study at a time, off the GUI thread.
class StudyController : public QObject {
  Q_OBJECT

 public:
  ~StudyController() override { stop(); }

  /// Only while none is running.
  void run(const StudyInfo& info, const std::vector<DeviceInfo>& listing);
  void stop() { should_stop_ = true; }

 Q_SIGNALS:
  /// The last one of a run has its outcome.
  void updated(const cltare::StudyPointer& study, const cltare::StudyProgress& progress);

 private:
  void publish(const Study& study, const StudyProgress& progress);

  std::atomic<bool> should_stop_ = false;
  QThreadPool thread_;  ///< Last, so that it is waited for first.
};

}  // namespace cltare
