#pragma once

#include <QObject>
#include <QThreadPool>
#include <atomic>
#include <functional>
#include <mutex>
#include <queue>

namespace cltare {

/// Runs slow work off the GUI thread, in order if it has one thread. Each task supersedes those before it, so
/// the newest wins. Destruction cancels the tasks and waits for them, so declare a runner after the members
/// that they use.
class TaskRunner : public QObject {
  Q_OBJECT

 public:
  /// A dropped task does not begin, and neither its posts nor its failure arrive.
  enum class IfSuperseded : std::uint8_t { drop, keep };

  /// A running task's link to its runner, for use on any thread.
  struct Task {
    TaskRunner* runner;
    std::uint64_t number;
    IfSuperseded if_superseded;

    [[nodiscard]] bool is_superseded() const { return number != runner->newest_; }
    [[nodiscard]] bool is_dropped() const { return if_superseded == IfSuperseded::drop && is_superseded(); }
    [[nodiscard]] bool should_stop() const { return number <= runner->stopped_up_to_; }
    /// Calls `deliver` on the GUI thread, unless the task has been dropped by then.
    void post(std::function<void()> deliver) const;
  };

  explicit TaskRunner(int threads = 1);
  ~TaskRunner() override;

  void start(std::function<void(const Task&)> work, IfSuperseded if_superseded = IfSuperseded::drop);
  /// Asks all tasks so far to end early. What they post still arrives.
  void stop() { stopped_up_to_ = newest_.load(); }
  /// Stops and supersedes all tasks so far.
  void cancel() { stopped_up_to_ = ++newest_; }
  /// Blocks until all tasks have ended.
  void wait();

 Q_SIGNALS:
  /// A task threw.
  void failed(const QString& message);
  void posted(QPrivateSignal);

 private:
  void deliver_next_post();

  // Posts wait here and not in Qt's events, whose locks ThreadSanitizer can't see.
  std::mutex posts_mutex_;
  std::queue<std::pair<Task, std::function<void()>>> posts_;
  std::atomic<std::uint64_t> newest_ = 0;
  std::atomic<std::uint64_t> stopped_up_to_ = 0;
  QThreadPool threads_;
};

using Task = TaskRunner::Task;

}  // namespace cltare
