#pragma once

#include <QObject>
#include <QThreadPool>
#include <atomic>

#include "core/session/tracing/trace_program.h"
#include "ui/run/snapshot.h"

namespace cltare {

/// Traces and analyses one program at a time, off the GUI thread.
class TraceController : public QObject {
  Q_OBJECT

 public:
  ~TraceController() override { stop(); }

  /// Only while none is running.
  void run(const Launch& launch);
  /// Asks the program to end, and kills it after half a second.
  void stop() { should_stop_ = true; }

 Q_SIGNALS:
  void updated(const cltare::Shown& shown);
  void wrote(const QString& output);

 private:
  void record(const Launch& launch);
  void publish(const SnapshotPointer& snapshot);

  std::atomic<bool> should_stop_ = false;
  QThreadPool thread_;  ///< Last, so that it is waited for first.
};

}  // namespace cltare
