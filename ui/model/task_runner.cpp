#include "ui/model/task_runner.h"

#include "core/model/error.h"
#include "ui/common/plain_text.h"

namespace cltare {
namespace {

/// Qt's own locks order each hand-over between threads, but ThreadSanitizer can't see those. It sees this, so
/// both sides of a hand-over call it.
void mark_handover() {
  static constinit std::atomic<unsigned> handovers = 0;
  ++handovers;
}

/// For `work` that another thread will run.
std::function<void()> handed_over(auto work) {
  std::function<void()> marked = [work = std::move(work)] {
    mark_handover();
    work();
    mark_handover();
  };
  mark_handover();
  return marked;
}

}  // namespace

TaskRunner::TaskRunner(int threads) {
  threads_.setMaxThreadCount(threads);
  connect(this, &TaskRunner::posted, this, &TaskRunner::deliver_next_post, Qt::QueuedConnection);
}

TaskRunner::~TaskRunner() {
  cancel();
  wait();
}

void TaskRunner::Task::post(std::function<void()> deliver) const {
  const std::scoped_lock lock(runner->posts_mutex_);
  runner->posts_.emplace(*this, std::move(deliver));
  Q_EMIT runner->posted(QPrivateSignal());
}

void TaskRunner::deliver_next_post() {
  std::unique_lock lock(posts_mutex_);
  const auto [task, deliver] = std::move(posts_.front());
  posts_.pop();
  lock.unlock();
  if (!task.is_dropped()) deliver();
}

void TaskRunner::start(std::function<void(const Task&)> work, IfSuperseded if_superseded) {
  threads_.start(handed_over([this, task = Task{this, ++newest_, if_superseded}, work = std::move(work)] {
    try {
      if (!task.is_dropped()) work(task);
    } catch (const std::exception& error) {
      task.post([this, message = to_qt(error_of(error).message)] { Q_EMIT failed(message); });
    }
  }));
}

void TaskRunner::wait() {
  threads_.waitForDone();
  mark_handover();
}

}  // namespace cltare
