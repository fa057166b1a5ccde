#include "ui/model/task_runner.h"

#include "core/model/error.h"
#include "ui/common/plain_text.h"

namespace cltare {

void TaskRunner::Task::post(std::function<void()> deliver) const {
  auto deliver_if_wanted = [task = *this, deliver = std::move(deliver)] {
    if (!task.is_dropped()) deliver();
  };
  QMetaObject::invokeMethod(runner, std::move(deliver_if_wanted), Qt::QueuedConnection);
}

void TaskRunner::start(std::function<void(const Task&)> work, IfSuperseded if_superseded) {
  threads_.start([this, task = Task{this, ++newest_, if_superseded}, work = std::move(work)] {
    try {
      if (!task.is_dropped()) work(task);
    } catch (const std::exception& error) {
      task.post([this, message = to_qt(error_of(error).message)] { Q_EMIT failed(message); });
    }
  });
}

}  // namespace cltare
