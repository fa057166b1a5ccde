// Tasks are held and released with latches, so no test here depends on timing.
#include "ui/model/task_runner.h"

#include <gmock/gmock.h>

#include <QCoreApplication>
#include <QThread>
#include <latch>

#include "tests/gui/window_fixture.h"

namespace cltare {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using enum TaskRunner::IfSuperseded;

class Tasks : public WindowTest {
 protected:
  void SetUp() override {
    QObject::connect(runner.get(), &TaskRunner::failed,
                     [this](const QString& message) { heard.push_back("failed: " + message.toStdString()); });
  }

  void tell(const Task& task, const std::string& text) {
    task.post([this, text] { heard.push_back(text); });
  }

  /// Starts a task that runs `before`, waits for `hear_all`, and runs `after`. Returns between the two.
  void start_held(const std::function<void(const Task&)>& before,
                  const std::function<void(const Task&)>& after,
                  TaskRunner::IfSuperseded if_superseded = drop) {
    const auto work = [=, this](const Task& task) {
      if (before) before(task);
      is_held.count_down();
      may_go_on.wait();
      if (after) after(task);
    };
    runner->start(work, if_superseded);
    is_held.wait();
  }

  /// Lets every task end, and then delivers their posts. It supersedes none of them.
  void hear_all() {
    may_go_on.count_down();
    runner->wait();
    QCoreApplication::sendPostedEvents();
  }

  std::vector<std::string> heard;
  std::latch is_held{1};
  std::latch may_go_on{1};
  std::unique_ptr<TaskRunner> runner = std::make_unique<TaskRunner>();
};

TEST_F(Tasks, RunsOffTheGuiThreadAndPostsToItInOrder) {
  const QThread* working = nullptr;
  const QThread* hearing = nullptr;
  runner->start([&](const Task& task) {
    working = QThread::currentThread();
    tell(task, "half");
    tell(task, "all");
    task.post([&] { hearing = QThread::currentThread(); });
  });
  hear_all();
  EXPECT_THAT(heard, ElementsAre("half", "all"));
  EXPECT_NE(working, QThread::currentThread());
  EXPECT_EQ(hearing, QThread::currentThread());
}

TEST_F(Tasks, OnlyTheNewestIsHeardEvenIfAnOlderOneHasPosted) {
  bool was_asked_to_stop = true;
  bool has_second_begun = false;
  start_held([&](const Task& task) { tell(task, "first, early"); },
             [&](const Task& task) {
               was_asked_to_stop = task.should_stop();
               tell(task, "first, late");
               throw std::runtime_error("first");
             });
  runner->start([&](const Task& /*task*/) { has_second_begun = true; });
  runner->start([&](const Task& task) { tell(task, "third"); });
  hear_all();
  EXPECT_THAT(heard, ElementsAre("third"));
  EXPECT_FALSE(has_second_begun);
  EXPECT_FALSE(was_asked_to_stop);
}

TEST_F(Tasks, AKeptTaskRunsAndIsHeardThoughSuperseded) {
  start_held(
      {}, [](const Task& /*task*/) { throw Failure(ErrorCode::write_failed, "The disk is full."); }, keep);
  runner->start([&](const Task& task) { tell(task, task.is_superseded() ? "superseded" : "newest"); }, keep);
  runner->start([&](const Task& task) { tell(task, task.is_superseded() ? "superseded" : "newest"); });
  hear_all();
  EXPECT_THAT(heard, ElementsAre("failed: The disk is full.", "superseded", "newest"));
}

TEST_F(Tasks, AStoppedTaskIsStillHeard) {
  const auto report = [&](const Task& task) { tell(task, task.should_stop() ? "stopped" : "going"); };
  start_held(report, report);
  runner->stop();
  hear_all();
  EXPECT_THAT(heard, ElementsAre("going", "stopped"));
}

TEST_F(Tasks, CancelStopsAndSilencesOnlyTheTasksSoFar) {
  bool was_asked_to_stop = false;
  start_held([&](const Task& task) { tell(task, "cancelled"); },
             [&](const Task& task) { was_asked_to_stop = task.should_stop(); });
  runner->cancel();
  hear_all();
  EXPECT_TRUE(was_asked_to_stop);
  EXPECT_THAT(heard, IsEmpty());

  runner->start([&](const Task& task) { tell(task, task.should_stop() ? "stopped" : "going"); });
  runner->wait();
  QCoreApplication::sendPostedEvents();
  EXPECT_THAT(heard, ElementsAre("going"));
}

TEST_F(Tasks, RunningOutOfMemoryIsAFailureInWords) {
  runner->start([](const Task& /*task*/) { throw std::bad_alloc(); });
  hear_all();
  EXPECT_THAT(heard, ElementsAre("failed: Ran out of memory."));
}

TEST_F(Tasks, DestructionStopsTasksFinishesKeptOnesAndDeliversNothing) {
  bool was_saved = false;
  start_held({}, [](const Task& task) {
    while (!task.should_stop()) QThread::yieldCurrentThread();
  });
  const auto save = [&](const Task& task) {
    was_saved = true;
    tell(task, "saved");
  };
  runner->start(save, keep);
  may_go_on.count_down();
  runner.reset();
  QCoreApplication::sendPostedEvents();
  EXPECT_TRUE(was_saved);
  EXPECT_THAT(heard, IsEmpty());
}

}  // namespace
}  // namespace cltare
