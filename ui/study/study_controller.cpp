#include "ui/study/study_controller.h"

#include <QDeadlineTimer>
#include <QSemaphore>
#include <QTimer>

namespace cltare {

void StudyController::run(const StudyInfo& info, const std::vector<DeviceInfo>& listing) {
  should_stop_ = false;
  Q_EMIT updated(make_study_snapshot({info}), {});
  thread_.start([this, info, listing] {
    Study so_far{info};
    QDeadlineTimer next_update;
    const auto keep = [&](const Study& study) { so_far.trials.push_back(study.trials.back()); };
    const auto show = [&](const StudyProgress& progress) {
      if (!next_update.hasExpired()) return;
      publish(so_far, progress);
      next_update.setRemainingTime(400);
    };
    try {
      so_far = run_study(info, listing, {keep, show, [this] { return should_stop_.load(); }});
    } catch (const std::exception& error) {
      so_far.outcome = Outcome{.error = error_of(error)};
    }
    publish(so_far, {1});
  });
}

void StudyController::publish(const Study& study, const StudyProgress& progress) {
  const auto painted = std::make_shared<QSemaphore>();
  const auto deliver = [this, painted, progress, snapshot = make_study_snapshot(study)] {
    Q_EMIT updated(snapshot, progress);
    QTimer::singleShot(10, this, [painted] { painted->release(); });
  };
  QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
  // Painting takes a core, so the next point waits for it. Not for ever, since the window may be closing.
  if (!study.outcome) std::ignore = painted->tryAcquire(1, 250);
}

}  // namespace cltare
