#pragma once

#include <QObject>
#include <QThreadPool>
#include <atomic>

#include "core/session/session.h"
#include "ui/run/snapshot.h"

namespace cltare {

/// Runs and analyses plans off the GUI thread. Each request takes a number, and only the newest is heard
/// from.
class RunController : public QObject {
  Q_OBJECT

 public:
  RunController();
  ~RunController() override;

  /// Supersedes whatever runs or waits.
  void run(const Plan& plan);
  void stop();
  /// Stops, and reports nothing more of it.
  void abandon();

  /// Whether a cold run has given a first result.
  [[nodiscard]] bool has_run_cold() const { return cold_run_ != nullptr; }
  [[nodiscard]] bool has_started_cold() const { return has_started_cold_; }

 Q_SIGNALS:
  void updated(const cltare::Shown& shown);

 private:
  void record(const Plan& plan, std::uint64_t request);
  void publish(std::uint64_t request, const SnapshotPointer& snapshot);
  void deliver(std::uint64_t request, const SnapshotPointer& snapshot);

  std::atomic<std::uint64_t> newest_ = 0;
  std::atomic<std::uint64_t> stopped_up_to_ = 0;
  SnapshotPointer cold_run_;
  bool has_started_cold_ = false;
  Session session_;     ///< Used only on the thread below.
  QThreadPool thread_;  ///< Last, so that it is waited for first.
};

}  // namespace cltare
